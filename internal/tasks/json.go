package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxNesting is how far below the top a list of tasks is looked for.
const maxNesting = 4

// jsonValues reads the values that follow each other in a text. Only the first one's offsets are those of the text.
func jsonValues(text []byte) (values []node, err error) {
	// The decoder finds where each ends, and refuses the comments that hujson would take.
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		start := decoder.InputOffset()
		err := decoder.Decode(new(json.RawMessage))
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
		value, err := hujson.Parse(text[start:decoder.InputOffset()])
		if err != nil {
			return nil, err
		}
		values = append(values, nodeOf("", value))
	}
}

// node is a JSON value. Its zero value is a member that is missing.
type node struct {
	name   string
	kind   hujson.Kind
	offset int
	// literal is a string with its quotes, a number or a word. An object and a list have children instead.
	literal  hujson.Literal
	children []node
}

func nodeOf(name string, value hujson.Value) node {
	n := node{name: name, kind: value.Value.Kind(), offset: value.StartOffset}
	switch value := value.Value.(type) {
	case hujson.Literal:
		n.literal = value
	case *hujson.Object:
		for _, member := range value.Members {
			n.children = append(n.children, nodeOf(member.Name.Value.(hujson.Literal).String(), member.Value))
		}
	case *hujson.Array:
		for _, element := range value.Elements {
			n.children = append(n.children, nodeOf("", element))
		}
	}
	return n
}

// member takes the last of two with one name, as JavaScript does.
func (n node) member(name string) node {
	for _, child := range slices.Backward(n.children) {
		if child.name == name {
			return child
		}
	}
	return node{}
}

func (n node) has(name string) bool { return n.member(name).kind != 0 }

// text returns a string or a number, and "" for anything else.
func (n node) text() string {
	if n.kind != '"' && n.kind != '0' {
		return ""
	}
	return n.literal.String()
}

// oneLine writes any value as one line of text.
func (n node) oneLine() string {
	switch n.kind {
	case '0':
		return fmt.Sprint(n.literal.Float())
	case '"', 't', 'f':
		return strings.Join(strings.Fields(n.literal.String()), " ")
	}
	var texts []string
	for _, child := range n.children {
		if text := child.oneLine(); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "; ")
}
