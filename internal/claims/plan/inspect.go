package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/words"
)

// Runnable returns a task's command as sh is to run it. One in bash's syntax
// is handed to bash: to a plain sh, "x &> log" starts x and succeeds.
func Runnable(command string) string {
	command = shell.WithPipefail(command)
	if script, _ := shell.Outline(command); script.Bash {
		return tasks.InShell(command, true)
	}
	return command
}

// Needs lists the programs that a command calls without first checking that they exist.
// Masked are those whose absence would not fail it, as in "! x", and that it cannot have built or installed.
func Needs(command string) (all, masked []string) {
	script, _ := shell.Outline(command)
	var sought []string
	// After another program a path may have been built, and after these anything may have been installed.
	built, installed := false, strings.Contains(command, "PATH=")
	for _, call := range script.Calls {
		name := call.Words[0]
		switch {
		case shell.IsLookup(name):
			sought = append(sought, call.Words[1:]...)
		case name == "", call.Function, shell.IsBuiltin(name), strings.ContainsAny(name, `$~*\`):
		case slices.Contains(sought, name):
		case call.Masked && !installed && (!built || !strings.Contains(name, "/")):
			all, masked = append(all, name), append(masked, name)
		default:
			all = append(all, name)
		}
		built = built || name != "sh" && name != "bash"
		installed = installed || name == "." || name == "source" || slices.Contains(call.Words, "install")
	}
	return all, masked
}

var (
	networkTool = words.Pattern(`^(?:curl|wget|https?|xh|nc|ncat|ping|ssh|scp|dig|nslookup|telnet|grpcurl|gh|aws|` +
		`gcloud|az|kubectl|helm)$`)
	serviceTool = words.Pattern(`^(?:docker|docker-compose|podman|psql|pg_isready|mysql|mongosh|redis-cli|systemctl|` +
		`pgrep|ps|lsof|date)$`)
	outside = words.Pattern(`^(?:/|~|\.\./|\w+://)|\$\{_\}`)
	// wholeSuite matches the words of a test run, without its flags, where they select nothing.
	wholeSuite = words.Pattern(`^(?:(?:npx|bunx|pnpm exec|uv run|poetry run|bundle exec|python3?) )?(?:` +
		`(?:npm|pnpm|yarn|bun|deno)(?: run)? test|go test(?: \./\.\.\.)|(?:pytest|unittest)(?: \.| tests?/?)?|jest|` +
		`vitest(?: run)?|mocha|rspec|phpunit|tox|ctest|` +
		`(?:cargo|make|just|mvnw?|gradlew?|dotnet|mix|rake|rails|swift|flutter|dart) test|cargo nextest run)$`)
	filterFlag = words.Pattern(`^(?:-[ktgeRp]$|-(?:run|Dtest)\b|` +
		`--(?:filter|grep|tests?|test-name-pattern|testNamePattern|testPathPattern|package|only|tag|example)\b)`)
)

// SelfContained reports whether nothing that a command or its scripts name lies outside the tree.
func SelfContained(command, scripts shell.Facts) bool {
	isExternal := func(name string) bool {
		return networkTool().MatchString(path.Base(name)) || serviceTool().MatchString(path.Base(name))
	}
	isOutside := func(word string) bool { return word != "/dev/null" && outside().MatchString(word) }
	programs := slices.Concat(command.Programs, scripts.Programs)
	return !slices.ContainsFunc(programs, isExternal) && !slices.ContainsFunc(command.Words, isOutside)
}

// Doubt says why a command that can fail may still prove little, or "" if we see no reason.
func Doubt(command string) string {
	script, _ := shell.Outline(command)
	calls := slices.DeleteFunc(script.Calls, callsOneOf("cd", "echo", "printf", "set", "env", "timeout", "true"))
	usesNetwork := func(call shell.Call) bool { return networkTool().MatchString(path.Base(call.Words[0])) }
	if i := slices.IndexFunc(calls, usesNetwork); i >= 0 {
		return "its command calls the network with " + calls[i].Words[0] + ", so the result is not the tree's alone"
	}
	only := func(programs ...string) bool {
		return len(calls) > 0 && len(slices.DeleteFunc(slices.Clone(calls), callsOneOf(programs...))) == 0
	}
	switch {
	case only("cat", "head", "tail", "less", "more", "wc"):
		return "a bare " + calls[0].Words[0] + " shows only that a file is there; test its content with grep -q"
	case only("find") && !slices.Contains(calls[0].Words, "+") && !calls[0].Masked:
		return "find passes even if it finds nothing; add | grep -q ."
	case only("touch", "mkdir"), shell.OnlyWrites(command):
		return "its command only makes a file, and checks nothing"
	}
	isAssertion := callsOneOf("test", "[", "grep", "rg", "diff", "cmp")
	suites := slices.DeleteFunc(slices.Clone(calls), func(call shell.Call) bool { return !isWholeSuite(call.Words) })
	switch {
	case len(suites) == 0:
	case suites[0].Piped && shell.WithPipefail(command) == command:
		return "the exit code of its tests is lost in a pipe"
	case len(suites) == len(calls) ||
		isWholeSuite(calls[len(calls)-1].Words) && !slices.ContainsFunc(calls, isAssertion):
		return "its command runs a whole test suite, which may pass without this task; name the task's own tests"
	}
	return ""
}

func callsOneOf(programs ...string) func(shell.Call) bool {
	return func(call shell.Call) bool { return slices.Contains(programs, call.Words[0]) }
}

func isWholeSuite(call []string) bool {
	operands := append([]string{path.Base(call[0])}, shell.Operands(call[1:])...)
	return wholeSuite().MatchString(strings.Join(operands, " ")) && !slices.ContainsFunc(call, filterFlag().MatchString)
}
