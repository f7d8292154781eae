package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/peers"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// What a job's text shows of it. In the snapshot git would give it other answers than in the checkout.
var (
	// mentionsIndex is wider than what shell.Facts.Index is sure of, and finds it in a script of any language.
	mentionsIndex = words.Pattern(`--(cached|staged)\b|\b(lint|nano)-staged\b|` +
		`\bgit\b.* (diff|diff-index) .*\bHEAD\b|\bgit status\b`)
	readsBranch = words.Pattern(`--(abbrev-ref|symbolic-full-name)(=\w+)?\W+(HEAD|@)|--show-current|` +
		`\b(symbolic-ref|name-rev)\b|` +
		`(?m:\bgit branch( +(--no-color|--list|-v+))*\s*([|)\x60]|$))|` +
		`\bgit status\b.* (-s?b|--branch)\b|\bOn branch\b|\.git/HEAD\b|` +
		`@\{(u|upstream|push)\}|branch-name-lint|validate-branch-name`)
	readsRefs = words.Pattern(`(?i)\bread\s.*(local|remote)_?(ref|sha|oid)|` +
		`\bgit[ -]lfs pre-push|\bPRE_COMMIT_(REMOTE_|LOCAL_BRANCH)`)
	readsArgs   = words.Pattern(`\$\{?[12@*]`)
	stagesFiles = words.Pattern(`\bgit (add|update-index)\b|\b(pretty-quick|nano-staged)\b`)
	// editsMessage writes to the file of a commit message.
	editsMessage = words.Pattern(`(?i)>\s*"?\$\{?(1|\w*(msg|message)\w*)\b|--in-place|\b(sed|perl) -\w*i|` +
		`writeFileSync|\b(gitmoji|devmoji|prepare-commit-msg)\b`)
	// bareEdit is a call of commitlint that finds the message in .git by itself.
	bareEdit  = words.Pattern(`(?m)(commitlint\b.* (?:--edit|-e))( -|\s*$)`)
	firstArg  = words.Pattern(`"\$[1@]"|"\$\{1\}"|\$\{1\}|\$1\b`)
	editFile  = words.Pattern(`(\./)?\.git/COMMIT_EDITMSG`)
	onlyReads = words.Pattern(`^(\S*/)?(eslint|oxlint|stylelint|markdownlint(-cli2)?|tsc|vue-tsc|` +
		`cspell|secretlint|shellcheck|yamllint|flake8|mypy|pylint|pytest|go (vet|test)|cargo (test|check))( |$)|` +
		`\s--check( |$)`)
)

// indexBlind are programs that do not ask git what is staged, unless a flag tells them to.
var indexBlind = strings.Fields(`go gofmt golangci-lint cargo make tsc vue-tsc eslint oxlint stylelint prettier biome
	jest vitest mocha ruff black mypy pyright pytest grep find`)

// launchers stand before the program or script that they run.
var launchers = strings.Fields("npm npx pnpm yarn uv sh bash run exec")

// mayReadIndex reports whether a job may ask git what is staged. Told that nothing is, it would pass.
// So a job that gets no list of files does, unless all that it calls is known not to.
func (t *tree) mayReadIndex(job *peers.Job, reach string) bool {
	if mentionsIndex().MatchString(reach) {
		return true
	}
	outline, err := shell.Outline(reach)
	scripts := t.scriptsIn(job.Dir)
	isUnknown := func(call shell.Call) bool {
		isLauncher := func(word string) bool { return slices.Contains(launchers, word) }
		operands := slices.DeleteFunc(shell.Operands(call.Words), isLauncher)
		if len(operands) == 0 || shell.IsBuiltin(call.Words[0]) {
			return false
		}
		program := operands[0]
		isFollowed := scripts[program] != "" || path.Ext(program) == ".sh" && t.has(job.Dir, program)
		return !isFollowed && !slices.Contains(indexBlind, program)
	}
	return !shell.TakesFiles(job.Run) && (err != nil || slices.ContainsFunc(outline.Calls, isUnknown))
}

// usesArguments reports whether a command reads git's arguments, as opposed to some that it sets.
func usesArguments(command string) bool {
	isArgument := func(name string) bool { return name == "1" || name == "2" }
	return slices.ContainsFunc(shell.Inspect(command).Variables, isArgument) && !strings.Contains(command, "()")
}

// absentScript returns a script of the checkout that a job runs and no snapshot has, or "".
func (t *tree) absentScript(job *peers.Job) string {
	outline, _ := shell.Outline(job.Run)
	for _, call := range outline.Calls {
		script := call.Words[0]
		if len(call.Words) > 1 && slices.Contains([]string{"node", "sh", "bash", "python", "python3", "ruby"}, script) {
			script = call.Words[1]
		}
		file := path.Join(job.Dir, script)
		isInTree := strings.Contains(script, "/") && !absolute().MatchString(script) &&
			!strings.Contains(script, shell.Expansion)
		if isInTree && !hasFolder(path.Dir(file), installed) && !t.has(".", file) && !strings.Contains(job.Run, "cd ") {
			return file
		}
	}
	return ""
}

// passMessage gives a commit-msg job the file that git would give it, and reports whether it takes one.
func passMessage(job *peers.Job) bool {
	const file = `"$PREFLIGHT_MESSAGE"`
	job.Run = bareEdit().ReplaceAllString(job.Run, `$1 "$$1"$2`)
	if found := editFile().FindString(job.Run); found != "" {
		job.Run = shell.WithParameter(job.Run, found, "$1")
	}
	inline := firstArg().ReplaceAllLiteralString(job.Run, file)
	calls, isPlain := shell.Sequence(job.Run)
	if isPlain && len(calls) == 1 && !strings.ContainsAny(strings.ReplaceAll(inline, file, ""), `'"$`) {
		job.Run = inline
	} else if readsArgs().MatchString(job.Run) {
		job.Prepend("set -- " + file)
	}
	return strings.Contains(job.Run, file)
}
