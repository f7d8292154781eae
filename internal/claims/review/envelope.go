package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// transcript follows the JSON that the command lines of claude, codex and gemini wrap an answer in.
// Only what the agent itself says is read: a file that one of its tools printed may hold anything.
type transcript struct {
	// isOpen is set from a turn's first event to its last, and session is whose turn it is.
	isOpen  bool
	session string
	said    []string
	// trouble is the last error of the turn. It may yet recover from that.
	trouble string
	// answered is set once a turn has ended with an answer.
	answered bool
}

// isEvent reports whether an object is part of an envelope.
func isEvent(o object) bool {
	family, _, isDotted := strings.Cut(o.string("type"), ".")
	switch {
	case isDotted:
		return slices.Contains([]string{"thread", "turn", "item"}, family)
	case family == "result":
		return o.has("subtype") || o.has("is_error")
	case family == "system", family == "assistant", family == "user", family == "stream_event":
		return o.has("session_id")
	case family == "error":
		return o.has("message") && len(o.keys) == 2
	}
	return isGemini(o)
}

func isGemini(o object) bool {
	return !o.has("type") && (o.has("response") || o.has("error")) && (o.has("stats") || o.has("session_id"))
}

// follow takes the next event, and adds the answer if that ends a turn.
func (t *transcript) follow(event object, answer *Answer) error {
	if session := cmp.Or(event.string("session_id"), event.string("thread_id")); session != "" && session != t.session {
		if t.isOpen && !event.isSet("parent_tool_use_id") {
			return t.unfinished()
		}
		if !t.isOpen {
			t.session = session
		}
	}
	switch kind := event.string("type"); kind {
	case "": // gemini -o json
		for _, key := range []string{"error", "warnings"} { // it warns when it stops a turn early
			if event.isSet(key) {
				return failed(string(event.keys[key]))
			}
		}
		return t.end(event.string("response"), answer)

	case "system":
		t.isOpen = t.isOpen || event.string("subtype") == "init"
	case "assistant":
		t.isOpen = true
		t.said = append(t.said, claudeText(event))
	case "result":
		if why := claudeFailure(event); why != "" {
			return failed(why)
		}
		if !event.isSet("structured_output") {
			return t.end(event.string("result"), answer)
		}
		t.said = append(t.said, event.string("result"))
		return t.end(string(event.keys["structured_output"]), answer)

	case "thread.started", "turn.started", "item.completed":
		t.isOpen = true
		if item := newObject(event.keys["item"]); item.string("type") == "agent_message" {
			t.said = append(t.said, item.string("text"))
		}
	case "error":
		t.trouble = event.string("message")
	case "turn.failed":
		return failed(newObject(event.keys["error"]).string("message"))
	case "turn.completed":
		last := ""
		if len(t.said) > 0 {
			last = t.said[len(t.said)-1]
		}
		return t.end(last, answer)
	}
	return nil
}

// claudeText is what a message says. That of a subagent is a tool's output.
func claudeText(event object) string {
	var message struct{ Content []struct{ Type, Text string } }
	_ = json.Unmarshal(event.keys["message"], &message)
	var texts []string
	for _, block := range message.Content {
		if block.Type == "text" && !event.isSet("parent_tool_use_id") {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// claudeFailure says why a result is not that of a finished turn, or "".
// Its subtype is "success" even after an API error.
func claudeFailure(result object) string {
	subtype, ended, stopped := result.string("subtype"), result.string("terminal_reason"), result.string("stop_reason")
	switch {
	case result.isSet("is_error"), subtype != "success":
		return cmp.Or(result.string("result"), string(result.keys["errors"]), subtype, "an error")
	case ended != "" && ended != "completed":
		return ended
	case !slices.Contains([]string{"", "end_turn", "stop_sequence", "tool_use"}, stopped):
		return stopped
	}
	return ""
}

// end reads a turn whose last words must be an answer. Findings in what the agent said before count too.
func (t *transcript) end(last string, answer *Answer) error {
	found, err := answer.read([]byte(last), nil)
	if err == nil && !found {
		err = fmt.Errorf(`the agent's last message has no JSON object with "findings": %.200q`, last)
	}
	seen := map[string]bool{compact(last): true}
	for _, text := range t.said {
		if err == nil && !seen[compact(text)] && verdictText().MatchString(text) {
			seen[compact(text)] = true
			_, err = answer.read([]byte(text), nil)
		}
	}
	*t = transcript{answered: true}
	return err
}

// compact is the same for two texts that differ only in the layout of their JSON.
func compact(text string) string {
	var short bytes.Buffer
	if json.Compact(&short, []byte(text)) != nil {
		return strings.TrimSpace(text)
	}
	return short.String()
}

func (t *transcript) unfinished() error {
	if t.trouble != "" {
		return failed(t.trouble)
	}
	return errors.New("the agent's turn did not finish")
}

func failed(why string) error { return fmt.Errorf("the agent's turn failed: %.200q", why) }
