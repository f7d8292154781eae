package agents

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// maxEvent is generous, since an event holds the whole prompt or the agent's last message.
const maxEvent = 64 << 20

// event is what we read of the JSON that a tool passes on standard input.
type event struct {
	SessionID string `json:"session_id"`
	Cwd       string `json:"cwd"`

	// Only Copilot CLI has these, of the tools that read Claude Code's settings.
	CamelSessionID string          `json:"sessionId"`
	StopReason     string          `json:"stop_reason"`
	Timestamp      json.RawMessage `json:"timestamp"`

	// Only Cursor has these.
	ConversationID string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
	Status         string   `json:"status"`
	LoopCount      *int     `json:"loop_count"`
}

func readEvent(input io.Reader) (event, error) {
	var e event
	data, err := io.ReadAll(io.LimitReader(input, maxEvent+1))
	switch {
	case err != nil:
	case len(data) > maxEvent:
		err = errors.New("it is larger than " + words.Size(maxEvent))
	default:
		err = json.Unmarshal(textfile.Decode(data), &e)
	}
	if err != nil {
		return event{}, fmt.Errorf("cannot read the agent's JSON on standard input: %w", err)
	}
	return e, nil
}

func (e event) conversation() string { return cmp.Or(e.ConversationID, e.SessionID, e.CamelSessionID) }

// cutShort reports whether the turn ended without the agent saying that it has finished.
func (e event) cutShort() bool { return e.Status == "aborted" || e.Status == "error" }

// sender finds the tool that made a call. Cursor and Copilot CLI also run the hooks in Claude Code's settings.
func (e event) sender(named *Agent, env proc.Env) *Agent {
	switch {
	case named != claude:
		return named
	case e.ConversationID != "":
		return cursor
	case e.Timestamp != nil && (e.StopReason != "" || env.Get(copilot.projectVariable) != ""):
		return copilot
	}
	return claude
}

// folders returns where the agent is, and its project. start is where the hook was started.
func (e event) folders(agent *Agent, env proc.Env, start string) (here, project string) {
	if agent.projectVariable != "" {
		project = env.Get(agent.projectVariable)
	}
	// Cursor starts a project's hook in that project, which may be one of several.
	roots := e.WorkspaceRoots
	if len(roots) > 1 && slices.Contains(roots, start) {
		return start, start
	}
	if len(roots) > 0 {
		project = cmp.Or(project, roots[0])
	}
	here = cmp.Or(e.Cwd, project, start)
	return here, cmp.Or(project, here)
}

// userEnv takes the folders of Codex's own programs off PATH, so that criteria run, and are reused,
// as they are by hand.
func (a *Agent) userEnv(env proc.Env) proc.Env {
	if a != codex {
		return env
	}
	folders := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), func(folder string) bool {
		return filepath.Base(folder) == "codex-path" || strings.HasPrefix(filepath.Base(folder), "codex-arg0")
	})
	return env.With("PATH", strings.Join(folders, string(filepath.ListSeparator)))
}

// answer is what we say to a tool. Its zero value lets the agent stop, in silence.
type answer struct {
	// refusal is for the agent, and keeps it working.
	refusal string
	// message is for the person.
	message string
}

// reply has the fields of all the tools. Codex rejects one that it does not know, so none is written empty.
type reply struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`

	FollowupMessage string `json:"followup_message,omitempty"`
	Continue        bool   `json:"continue,omitempty"`

	Type    string `json:"type,omitempty"`
	Message string `json:"message,omitempty"`
}

// write gives an answer in the tool's own form.
func (a *Agent) write(stdout, stderr io.Writer, hook Hook, said answer) error {
	out := reply{Reason: said.refusal}
	if said.refusal != "" {
		out.Decision = "block"
	}
	switch {
	case a == cursor:
		out = reply{FollowupMessage: said.refusal, Continue: hook == Prompt}
		// A stop hook's answer has no field for the person. Cursor shows this in its Hooks output.
		if said.message != "" {
			_, _ = fmt.Fprintln(stderr, said.message)
		}
	case a != copilot:
		out.SystemMessage = said.message
	case said.refusal == "" && said.message != "":
		out = reply{Type: "progress", Message: said.message}
	}
	return render.JSONLine(stdout, out)
}
