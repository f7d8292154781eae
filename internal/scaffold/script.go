package scaffold

import (
	"cmp"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// The reasons for which a project's own command is no criterion.
const (
	cannotFail  = "it cannot fail"
	alwaysFails = "it always fails"
	rewrites    = "it rewrites files"
	neverEnds   = "it waits for changes"
)

var (
	rewriting = words.Pattern(`(^|\s)--(fix|write|apply|update|updateSnapshot|update-snapshots?|in-place)` +
		`(\s|$|=true)|` +
		`\b(prettier|gofmt|gofumpt|goimports|shfmt)\b[^&|;\n]* -w\b|\b(jest|vitest|ava)\b[^&|;\n]* -u\b|` +
		`\b(sed|clang-format)\b[^&|;\n]* -i\b|\bgo (fmt|mod tidy)\b`)
	// formatter rewrites files unless it is told only to check.
	formatter = words.Pattern(`(^|[\s@/])(black|isort|ruff format|cargo fmt)(\s[^&|;\n]*|$)`)
	watching  = words.Pattern(`(^|\s)--watch(All)?(\s|$|=true)|\bnodemon\b|\bvitest (watch|dev)\b|` +
		`\b(tsc|mocha|rollup|webpack)\b[^&|;\n]* -w\b|\bcypress open\b`)
)

// sideEffect says why a command may not run in a gate, or "".
func sideEffect(command string) string {
	for _, call := range formatter().FindAllString(command, -1) {
		if !strings.Contains(call, "--check") && !strings.Contains(call, "--diff") {
			return rewrites
		}
	}
	switch {
	case rewriting().MatchString(command):
		return rewrites
	case watching().MatchString(command):
		return neverEnds
	}
	return ""
}

// tracer follows a Make target or a package's script into those that it runs.
type tracer struct {
	seen map[string]bool
	// effect is the first side effect that it met.
	effect string
	// steps reads one target or script.
	steps func(t *tracer, name string) shell.Ending
}

// flawOf says why a target or a script is no criterion, or "".
func flawOf(name string, steps func(*tracer, string) shell.Ending) string {
	t := &tracer{seen: map[string]bool{}, steps: steps}
	ending := t.visit(name)
	return cmp.Or(t.effect, map[shell.Ending]string{shell.Succeeds: cannotFail, shell.Fails: alwaysFails}[ending])
}

// visit says how a run of each name in turn may end.
func (t *tracer) visit(names ...string) shell.Ending {
	all := shell.Succeeds
	for _, name := range names {
		ending := shell.Either
		if !t.seen[name] {
			t.seen[name] = true
			ending = t.steps(t, name)
		}
		all = all.And(ending)
	}
	return all
}
