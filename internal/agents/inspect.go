package agents

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// Setup is how our hooks stand in one tool's settings.
type Setup struct {
	// Title is the tool's name, and File its settings.
	Title, File string
	Problems    []Problem
}

// Problem keeps the stop hook from running, or if it is minor from doing all its work.
type Problem struct {
	Message, Fix string
	Minor        bool
}

// Inspect looks at the tools whose settings in the working tree speak of our hooks.
func Inspect(repo *git.Repo) (setups []Setup) {
	for _, a := range table {
		file, err := a.readSettings(repo.Root)
		hasOurs := bytes.Contains(file.text, []byte("preflight")) && bytes.Contains(file.text, []byte(" hook "))
		if err == nil && !hasOurs {
			continue
		}
		var settings *hujson.Value
		if err == nil {
			settings, err = parseSettings(file.text)
		}
		setup := Setup{Title: a.title, File: a.settings}
		if err != nil {
			// Of a file that cannot be opened we do not know that it has our hooks.
			fix := "correct the file, and then run " + a.installCommand()
			setup.Problems = []Problem{{"it cannot be read: " + err.Error(), fix, len(file.text) == 0}}
		} else {
			setup.Problems = a.problems(repo, settings)
		}
		setups = append(setups, setup)
	}
	return setups
}

func (a *Agent) installCommand() string { return "preflight install --agent " + a.name }

var agentFlag = words.Pattern(`--agent[\s=]+["']?([\w-]*)`)

func (a *Agent) problems(repo *git.Repo, settings *hujson.Value) (found []Problem) {
	if turnsHooksOff(settings) {
		found = append(found, Problem{Message: "it sets disableAllHooks", Fix: "remove that setting"})
	}
	for _, hook := range Hooks() {
		path := a.find(settings, hook)
		if path == nil {
			message := fmt.Sprintf("its %s event does not call preflight hook %s", a.events[hook], hook)
			found = append(found, Problem{message, a.installCommand(), hook == Prompt})
			continue
		}
		entry := path[len(path)-1]
		command := commandOf(entry)
		if named, _ := Named(agentFlag().FindStringSubmatch(command)[1]); named != a {
			message := fmt.Sprintf("its %s hook answers in another tool's protocol, or none", hook)
			found = append(found, Problem{Message: message, Fix: "write --agent " + a.name + " there"})
		}
		if program := missingProgram(repo, command); program != "" {
			message := "it calls " + program + ", which is not found"
			found = append(found, Problem{Message: message, Fix: "put preflight on PATH, or correct the command"})
		}
		if limit := a.timeoutOf(entry); hook == Stop && limit <= time.Minute {
			message := "the stop hook has only " + words.Duration(limit) + " for all criteria"
			fix := fmt.Sprintf("set its timeout to %d", installedTimeout/a.timeoutUnit)
			found = append(found, Problem{message, fix, true})
		}
	}
	return found
}

func commandOf(entry *hujson.Value) string {
	return cmp.Or(literal(entry, "command").String(), literal(entry, "bash").String())
}

// missingProgram names the preflight that a command calls, if it is not there. One behind a variable is taken on trust.
func missingProgram(repo *git.Repo, command string) string {
	script, _ := shell.Outline(command)
	for _, call := range script.Calls {
		program := call.Words[0]
		if !strings.HasSuffix(strings.TrimSuffix(program, ".exe"), "preflight") || strings.ContainsAny(program, "$~") {
			continue
		}
		if _, found := repo.Env.LookPath(program, repo.Root); !found {
			return program
		}
	}
	return ""
}
