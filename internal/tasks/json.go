package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// maxNesting is how far below the top a list of tasks is looked for.
const maxNesting = 4

// jsonValues reads the values that follow each other in a text.
func jsonValues(text []byte) (values []node, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		value, err := nextNode(decoder, 0)
		syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF):
			return values, nil
		case isSyntax:
			line := 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
			return nil, fmt.Errorf("line %d is not JSON: %w", line, err)
		case err != nil:
			return nil, fmt.Errorf("its JSON is cut short: %w", err)
		}
		values = append(values, value)
	}
}

// node is a JSON value, and where in the text it starts.
type node struct {
	name   string
	raw    json.RawMessage
	offset int
}

func nextNode(decoder *json.Decoder, start int) (n node, err error) {
	err = decoder.Decode(&n.raw)
	n.offset = start + int(decoder.InputOffset()) - len(n.raw)
	return n, err
}

// opens reports whether the value starts with a bracket, a brace or a quote.
func (n node) opens(sign byte) bool { return len(n.raw) > 0 && n.raw[0] == sign }

// children lists an object's members or a list's items, in their order. The whole text is known to be JSON.
func (n node) children() (children []node) {
	decoder := json.NewDecoder(bytes.NewReader(n.raw))
	for _, _ = decoder.Token(); decoder.More(); {
		var name json.Token
		if n.opens('{') {
			name, _ = decoder.Token()
		}
		child, _ := nextNode(decoder, n.offset)
		child.name, _ = name.(string)
		children = append(children, child)
	}
	return children
}

// members returns an object's members by name. Of two with one name the last counts, as in JavaScript.
func (n node) members() map[string]node {
	members := map[string]node{}
	for _, child := range n.children() {
		members[child.name] = child
	}
	return members
}

// text returns a string or a number, and "" for anything else.
func (n node) text() string {
	var text string
	var number json.Number
	if json.Unmarshal(n.raw, &text) != nil && json.Unmarshal(n.raw, &number) == nil {
		return number.String()
	}
	return text
}

// oneLine writes any value as one line of text.
func (n node) oneLine() string {
	var decoded any
	_ = json.Unmarshal(n.raw, &decoded)
	return strings.Join(scalarsIn(decoded), "; ")
}

func scalarsIn(value any) (texts []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			texts = append(texts, scalarsIn(item)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, scalarsIn(value[name])...)
		}
	default:
		texts = []string{strings.Join(strings.Fields(fmt.Sprint(value)), " ")}
	}
	return texts
}
