// Package agents serves the hooks of coding agents: it judges the working tree
// when an agent says that it has finished, and installs that hook in each tool's settings.
package agents

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Hook is a moment in an agent's turn.
type Hook string

const (
	// Prompt is when the person has sent a message, before the agent acts on it.
	Prompt Hook = "prompt"
	// Stop is when the agent says that it has finished.
	Stop Hook = "stop"
)

// Hooks lists the hooks in the order of a turn.
func Hooks() []Hook { return []Hook{Prompt, Stop} }

// Agent says how one tool is set up, and how it is answered.
type Agent struct {
	name, title string
	// settings is the project's file, from the root.
	settings string
	// events holds the tool's name for each hook.
	events map[Hook]string
	// flat is set if an event lists its commands directly, in a file that has a version.
	// Otherwise it lists groups of them.
	flat bool
	// timeoutUnit is the unit of a timeout in the settings, and defaultTimeout applies without one.
	timeoutUnit, defaultTimeout time.Duration
	// projectVariable names the project's folder, if the tool lets the agent leave it.
	projectVariable string
	// nextStep is what the person has to do before the tool runs a new hook.
	nextStep string
}

var (
	claude = &Agent{
		name: "claude", title: "Claude Code", settings: ".claude/settings.json",
		events:      map[Hook]string{Prompt: "UserPromptSubmit", Stop: "Stop"},
		timeoutUnit: time.Second, defaultTimeout: 10 * time.Minute,
		projectVariable: "CLAUDE_PROJECT_DIR",
	}
	codex = &Agent{
		name: "codex", title: "Codex", settings: ".codex/hooks.json",
		events:      map[Hook]string{Prompt: "UserPromptSubmit", Stop: "Stop"},
		timeoutUnit: time.Second, defaultTimeout: 10 * time.Minute,
		nextStep: "Codex runs them once you trust this folder, and have approved them with /hooks.",
	}
	gemini = &Agent{
		name: "gemini", title: "Gemini CLI", settings: ".gemini/settings.json",
		events:      map[Hook]string{Prompt: "BeforeAgent", Stop: "AfterAgent"},
		timeoutUnit: time.Millisecond, defaultTimeout: time.Minute,
	}
	copilot = &Agent{
		name: "copilot", title: "Copilot CLI", settings: ".github/hooks/preflight.json", flat: true,
		events:      map[Hook]string{Prompt: "userPromptSubmitted", Stop: "agentStop"},
		timeoutUnit: time.Second, defaultTimeout: 30 * time.Second,
		projectVariable: "COPILOT_PROJECT_DIR",
	}
	// Cursor does not publish its default timeout, so we assume the shortest of the others.
	cursor = &Agent{
		name: "cursor", title: "Cursor", settings: ".cursor/hooks.json", flat: true,
		events:      map[Hook]string{Prompt: "beforeSubmitPrompt", Stop: "stop"},
		timeoutUnit: time.Second, defaultTimeout: 30 * time.Second,
		projectVariable: "CURSOR_PROJECT_DIR",
	}

	table = []*Agent{claude, codex, gemini, copilot, cursor}
)

// Names lists the values of --agent.
func Names() []string {
	names := make([]string, len(table))
	for i, agent := range table {
		names[i] = agent.name
	}
	return names
}

// Named finds an agent, in any letter case.
func Named(name string) (*Agent, error) {
	if i := slices.Index(Names(), strings.ToLower(name)); i >= 0 {
		return table[i], nil
	}
	return nil, &preflight.Error{Message: fmt.Sprintf("unknown agent %q", name), Hint: words.Suggest(name, Names())}
}
