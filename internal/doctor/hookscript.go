package doctor

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

var (
	otherLanguage = words.Pattern(`^#!.*\b(python[\d.]*|node|ruby|perl|fish|pwsh)\b`)
	stopsOnError  = words.Pattern(`(?m)(^#!.*|\bset\b.*)\s(-[a-z]*e|-o errexit)`)
	harmless      = words.Pattern(`^(true|:|echo|printf|exit 0)( |$)`)
	cannotStage   = words.Pattern(`^(true|:|echo|printf|exit|set|cd|export|test|\[|command -v|dirname|` +
		`\. .*husky\.sh"?)( |$)`)
	readsInput    = words.Pattern(`\blfs pre-push|\$\(cat( -)?\)|\bwhile .*\bread\b`)
	withoutRemote = words.Pattern(`\shook\s+pre-push$`)
)

// scriptFlaw says why a script that names preflight does not block when it fails. With errexit it runs under sh -e.
func scriptFlaw(text string, name hooks.Name, errexit bool) hookFault {
	script, err := shell.Outline(text)
	if err != nil || otherLanguage().MatchString(text) {
		return hookFault{}
	}
	i := slices.IndexFunc(script.Steps, func(step shell.Step) bool {
		onlyNamesIt := harmless().MatchString(step.Text) || strings.HasPrefix(step.Text, "command -v")
		return calls(step.Text, name) && !onlyNamesIt
	})
	if i < 0 {
		line := "preflight hook " + string(name) + ` "$@" || exit`
		return hookFault{Fault, "it names preflight, but does not run it", "add the line: " + line}
	}
	switch call := script.Steps[i]; {
	case call.Unreachable:
		return hookFault{Fault, "it ends before it calls preflight", "move the call above the exit or exec"}
	case ignoresFailure(text, call, errexit):
		return hookFault{Fault, "it calls preflight, but ignores its failure",
			"end the call with || exit, and nothing else"}
	case name != hooks.PrePush:
	case withoutRemote().MatchString(call.Text):
		return hookFault{Fault, "it calls preflight without git's arguments, so every push fails",
			`add "$@" to the call, or "{1}" under lefthook`}
	case !hasOwnInput(text, call) && readsInput().MatchString(hooks.WithoutComments(call.Before)):
		return hookFault{Fault, "another command reads git's input first, so preflight sees no ref to judge",
			"save it with pushed=$(cat), and pipe it to each command"}
	}
	return hookFault{}
}

// orderFlaw finds a command that can make the index differ from what git records.
// A commit takes the index as the hook leaves it, and a merge as the hook finds it.
func orderFlaw(text string, name hooks.Name) hookFault {
	script, err := shell.Outline(text)
	if err != nil || otherLanguage().MatchString(text) {
		return hookFault{}
	}
	steps := slices.DeleteFunc(script.Steps, func(step shell.Step) bool { return cannotStage().MatchString(step.Text) })
	switch {
	case len(steps) == 0:
	case name == hooks.PreCommit && !calls(steps[len(steps)-1].Text, name):
		return hookFault{Warning, "what a later command stages, as lint-staged does, is committed unjudged",
			"call preflight last"}
	case name == hooks.PreMergeCommit && !calls(steps[0].Text, name):
		return hookFault{Warning, "what an earlier command stages is judged, but is not in the merge",
			"call preflight first"}
	}
	return hookFault{}
}

func ignoresFailure(script string, call shell.Step, errexit bool) bool {
	switch {
	case call.Background:
		return true
	case call.Exits:
		return false
	case call.Piped && !strings.Contains(script, "pipefail"), harmless().MatchString(call.Fallback):
		return true
	case call.OnFailure == shell.Handled, call.Next == "", call.Next == "exit", strings.Contains(call.Next, "$?"):
		return false
	}
	errexit = (errexit || stopsOnError().MatchString(call.Before)) && !strings.Contains(call.Before, "set +e")
	return call.OnFailure == shell.Unchecked || !errexit
}

// hasOwnInput reports whether a pipe or a redirection feeds the call.
func hasOwnInput(script string, call shell.Step) bool {
	piped := strings.Contains(script[len(call.Before):call.Offset], "|")
	return piped || strings.Contains(call.Statement, "<") || strings.Contains(call.Before, "exec <")
}
