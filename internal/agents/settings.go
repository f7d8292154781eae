package agents

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/preflight/preflight/internal/words"
)

// installedTimeout is the time that a new stop hook is given.
const installedTimeout = 10 * time.Minute

// ourCommand finds a call of ours, also after the person has given it a path or more flags.
var ourCommand = words.Pattern(`preflight(?:\.exe)?["']?\s(?:.*\s)?hook\s+(prompt|stop)\s(?:.*\s)?--agent[\s=]`)

// entry is a hook as the tool's settings list it.
func (a *Agent) entry(hook Hook) string {
	// If preflight is missing or too old, the shell's exit code would make some tools refuse every prompt or stop.
	fields := fmt.Sprintf(`"type": "command", "command": "preflight hook %s --agent %s || exit 1"`, hook, a.name)
	if hook == Stop {
		key := "timeout"
		if a == copilot {
			key = "timeoutSec"
		}
		fields += fmt.Sprintf(`, %q: %d`, key, installedTimeout/a.timeoutUnit)
	}
	if hook == Stop && a == cursor {
		fields += `, "loop_limit": null` // we count, and Cursor's own limit would drop a refusal in silence
	}
	if a.flat {
		return "{" + fields + "}"
	}
	return `{"hooks": [{` + fields + `}]}`
}

// timeoutOf is how long the tool waits for an entry, which may be nil.
func (a *Agent) timeoutOf(entry *hujson.Value) time.Duration {
	if count := cmp.Or(literal(entry, "timeoutSec").Float(), literal(entry, "timeout").Float()); count > 0 {
		return time.Duration(min(count*float64(a.timeoutUnit), float64(24*time.Hour)))
	}
	return a.defaultTimeout
}

// find returns the values from the root down to our entry for a hook, or nil.
func (a *Agent) find(root *hujson.Value, hook Hook) []*hujson.Value {
	hooks := member(root, "hooks")
	event := member(hooks, a.events[hook])
	for _, listed := range items(event) {
		if calls(listed.value, hook) {
			return []*hujson.Value{root, hooks, event, listed.value}
		}
		group := member(listed.value, "hooks")
		for _, grouped := range items(group) {
			if calls(grouped.value, hook) {
				return []*hujson.Value{root, hooks, event, listed.value, group, grouped.value}
			}
		}
	}
	return nil
}

func calls(entry *hujson.Value, hook Hook) bool {
	match := ourCommand().FindStringSubmatch(commandOf(entry))
	return match != nil && Hook(match[1]) == hook
}

func parseSettings(text []byte) (*hujson.Value, error) {
	// The parser wants a line break after a last comment.
	root, err := hujson.Parse(append(bytes.Clone(text), '\n'))
	if err != nil {
		return nil, errors.New("it is not JSON: " + strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	return &root, nil
}

// withHooks returns settings that call each of our hooks. It only adds bytes.
func (a *Agent) withHooks(text []byte) ([]byte, error) {
	if len(bytes.Trim(text, blanks)) == 0 {
		text = []byte("{}\n")
	}
	for _, hook := range Hooks() {
		for {
			root, err := parseSettings(text)
			if err != nil {
				return nil, err
			}
			if a.find(root, hook) != nil {
				break
			}
			if text, err = a.addNext(text, root, hook); err != nil {
				return nil, err
			}
		}
	}
	return text, nil
}

// addNext adds the outermost part that a hook lacks.
func (a *Agent) addNext(text []byte, root *hujson.Value, hook Hook) ([]byte, error) {
	name, entry := a.events[hook], a.entry(hook)
	hooks := member(root, "hooks")
	switch event := member(hooks, name); {
	case a.flat && member(root, "version") == nil:
		return withItem(text, root, root, "version", "1"), nil
	case hooks == nil:
		return withItem(text, root, root, "hooks", fmt.Sprintf(`{%q: [%s]}`, name, entry)), nil
	case hooks.Value.Kind() != '{':
		return nil, errors.New(`its "hooks" is not an object`)
	case event == nil:
		return withItem(text, root, hooks, name, "["+entry+"]"), nil
	case event.Value.Kind() != '[':
		return nil, fmt.Errorf("its %q is not a list", name)
	default:
		return withItem(text, root, event, "", entry), nil
	}
}

// withoutHooks takes our entries out, and the lists and objects that held nothing else.
func (a *Agent) withoutHooks(text []byte) ([]byte, error) {
	for _, hook := range Hooks() {
		for {
			root, err := parseSettings(text)
			if err != nil {
				return nil, err
			}
			path := a.find(root, hook)
			if path == nil {
				break
			}
			// A file with a version has to keep its "hooks".
			outermost := 1
			if a.flat {
				outermost = 2
			}
			gone := len(path) - 1
			for gone > outermost && holdsOnly(text, path[gone-1], path[gone]) {
				gone--
			}
			text = withoutItem(text, path[gone-1], path[gone])
		}
	}
	return text, nil
}

// holdsOnly reports whether a container has no other item, and no comment.
func holdsOnly(text []byte, container, value *hujson.Value) bool {
	list := items(container)
	around := string(text[container.StartOffset+1:list[0].start]) + string(text[value.EndOffset:container.EndOffset-1])
	return len(list) == 1 && strings.Trim(around, blanks+",") == ""
}
