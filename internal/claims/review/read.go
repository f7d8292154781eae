package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

var (
	// opensJSON is the start of an object with a key, or of a list of such objects on one line.
	opensJSON = words.Pattern(`\A(\{\s*|\[\{)"`)
	// verdictText looks like a finding or a violation, even inside a JSON string.
	verdictText = words.Pattern(`(?i)"severity\\*"\s*:\s*\\*"|"verdict\\*"\s*:\s*\\*"\s*violated`)
	// plainVerdict is one that is not inside a string.
	plainVerdict = words.Pattern(`(?i)"severity"\s*:\s*"|"verdict"\s*:\s*"\s*violated`)
	// answerKey is a key of an answer or of an envelope, however it is quoted. A bare error is most likely code.
	answerKey = words.Pattern(`(?i)(["']error|(["']|[{,]\s*)` +
		`(findings|criteria|runs|severity|verdict|session_id))\\*["']?\s*:`)
	// listsRemarks opens a list of what look like findings.
	listsRemarks = words.Pattern(`(?is)\A\[\s*\{.*"(message|description|level|priority|issue)"\s*:`)
	// refusal is a verdict in words.
	refusal = words.Pattern(`(?i)\A"(fail|reject|block|not.approved|request.changes|changes.requested|needs.)`)

	errStray = errors.New(`it holds findings outside the "findings" of an object that starts a line`)
)

// object is a JSON object: its text, and its values by their keys in lower case.
type object struct {
	text []byte
	keys map[string]json.RawMessage
}

func newObject(text []byte) object {
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(text, &keys) // any other value has no keys
	o := object{text, map[string]json.RawMessage{}}
	for key, value := range keys {
		o.keys[strings.ToLower(key)] = value
	}
	return o
}

func (o object) has(key string) bool { return o.keys[key] != nil }

// string is "" for a value of any other type.
func (o object) string(key string) (text string) {
	_ = json.Unmarshal(o.keys[key], &text)
	return text
}

// isSet is false for a value that is absent, null, false or empty.
func (o object) isSet(key string) bool {
	switch string(o.keys[key]) {
	case "", "null", "false", `""`, "[]":
		return false
	}
	return true
}

// objection names a key outside the protocol that finds fault, or is "".
func (o object) objection() string {
	for _, key := range slices.Sorted(maps.Keys(o.keys)) {
		switch value := o.keys[key]; key {
		case "findings", "criteria":
		case "verdict", "status", "result", "decision":
			if refusal().Match(value) {
				return key
			}
		case "pass", "passed", "approved", "ok":
			if string(value) == "false" {
				return key
			}
		default:
			if listsRemarks().Match(value) {
				return key
			}
		}
	}
	return ""
}

// isAnswer is false for the request too, so that cat is no reviewer.
func (o object) isAnswer() bool {
	return o.has("findings") || o.has("runs") || o.has("criteria") && !o.has("prompt")
}

// read adds the answers in a text, and reports whether it had any. With a
// transcript to follow them in, the envelopes of coding agents are opened too.
func (a *Answer) read(text []byte, agent *transcript) (found bool, err error) {
	var around prose
	for text = bytes.TrimSpace(text); len(text) > 0; text = bytes.TrimSpace(text) {
		objects, length, fault := nextObjects(text)
		if objects == nil {
			around.add(text[:length], fault)
		}
		text = text[length:]
		for _, o := range objects {
			inEnvelope := agent != nil && !o.isAnswer() && isEvent(o)
			if !inEnvelope && !o.isAnswer() {
				around.add(o.text, nil)
				continue
			}
			if err := around.end(); err != nil {
				return false, err
			}
			if inEnvelope {
				err = agent.follow(o, a)
			} else {
				found, err = true, a.add(o)
			}
			if err != nil {
				return false, err
			}
		}
	}
	around.isLast = true
	return found, around.end()
}

// nextObjects reads the JSON that starts a text. If there is none, the length is that of whole
// lines to pass over. They reach to where the JSON broke, so that no byte is decoded more than twice.
func nextObjects(text []byte) (objects []object, length int, fault error) {
	endOfLine := func() int {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return len(line)
	}
	if !opensJSON().Match(text) {
		return nil, endOfLine(), nil
	}
	var value json.RawMessage
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(&value); err != nil {
		broke := len(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			broke = min(broke, int(syntax.Offset))
		}
		return nil, max(endOfLine(), bytes.LastIndexByte(text[:broke], '\n')), err
	}
	elements := []json.RawMessage{value}
	if value[0] == '[' {
		elements = nil
		fault = json.Unmarshal(value, &elements)
	}
	for _, element := range elements {
		objects = append(objects, newObject(element))
	}
	if value[0] == '[' && !isEvent(objects[0]) {
		return nil, len(value), nil
	}
	return objects, len(value), fault
}

// prose is the text between two answers. It is passed over only if it cannot be what is left of a third.
type prose struct {
	text []byte
	// braced is its end, from the first line that starts with a brace and is no JSON.
	braced []byte
	// fault is that of the first such line that starts as JSON does.
	fault  error
	isLast bool
}

func (p *prose) add(lines []byte, fault error) {
	p.text = append(append(p.text, lines...), '\n')
	if p.braced != nil || fault != nil || lines[0] == '{' && !json.Valid(lines) {
		p.braced = append(append(p.braced, lines...), '\n')
	}
	if p.fault == nil {
		p.fault = fault
	}
}

// end checks the prose so far, and starts anew.
func (p *prose) end() error {
	isOpen := bytes.Count(p.braced, []byte("{")) > bytes.Count(p.braced, []byte("}"))
	isBroken := answerKey().Match(p.braced) || isOpen && (p.fault != nil || p.isLast)
	switch {
	case isBroken && p.fault != nil:
		return fmt.Errorf("its JSON is malformed: %w", p.fault)
	case isBroken:
		return fmt.Errorf("its JSON is malformed: %.40q", p.braced)
	case verdictText().Match(p.text):
		return errStray
	}
	*p = prose{}
	return nil
}
