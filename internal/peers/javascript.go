package peers

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// functionTag marks a value that a function returns. The function's list of files is {files} in it.
const functionTag = "!function"

const maxNesting = 32

var (
	errComputed = errors.New("it is computed, and init runs no JavaScript")

	jsSpace  = words.Pattern(`^(?:\s+|//.*|/\*(?s:.*?)\*/)*`)
	jsName   = words.Pattern(`^[\pL_$][\pL\d_$]*`)
	jsString = words.Pattern(`^(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`)")
	jsEscape = words.Pattern(`(?:\\u[[:xdigit:]]{4})+|\\(?:x[[:xdigit:]]{2}|.)`)
	// jsInert is a statement with no bearing on the value.
	jsInert = words.Pattern(`^(?:;|['"]use strict['"]|import\s+type\s[^;'"]*['"][^'"]*['"]|` +
		`import\s*\{[\s,]*(?:(?:type\s+\w+|defineConfig)[\s,]*)+\}\s*from\s*['"]lint-staged(?:/config)?['"])`)
	jsDeclare = words.Pattern(`^(?:const|let|var)\s+([\w$]+)\s*(?::[^=]*)?=`)
	jsExport  = words.Pattern(`^(?:export\s+default\b|module\.exports\s*=)`)
	jsCast    = words.Pattern(`^(?:satisfies|as)\s+[\w.]+`)
	jsArrow   = words.Pattern(`^(?:async\s*)?(?:\(\s*([\w$]*)\s*(?::[\w\s\[\]]*)?\)|([\w$]+))\s*=>`)
	jsJoin    = words.Pattern(`\$\{\s*([\w$]+)\.join\(\s*(?:' '|" ")\s*\)\s*\}`)
)

// javaScript reads the part of the language that only spells out a value.
type javaScript struct {
	rest      string
	constants map[string]*yaml.Node
	// parameter is that of the function being read.
	parameter string
	depth     int
}

// readJavaScript returns what a module exports, if nothing has to run to know that.
func readJavaScript(text string) (exported *yaml.Node, err error) {
	js := &javaScript{rest: text, constants: map[string]*yaml.Node{}}
	for js.skipSpace(); js.rest != "" && err == nil; js.skipSpace() {
		if declared := js.take(jsDeclare().FindStringSubmatch); declared != nil {
			js.constants[declared[1]], err = js.value()
		} else if js.take(jsExport().FindStringSubmatch) != nil {
			exported, err = js.value()
		} else if js.take(jsInert().FindStringSubmatch) == nil {
			err = errComputed
		}
	}
	if exported == nil || err != nil {
		return nil, errComputed
	}
	return exported, nil
}

func (js *javaScript) skipSpace() { js.rest = js.rest[len(jsSpace().FindString(js.rest)):] }

func (js *javaScript) take(find func(string) []string) []string {
	js.skipSpace()
	match := find(js.rest)
	if match != nil {
		js.rest = js.rest[len(match[0]):]
	}
	return match
}

func (js *javaScript) accept(token string) (found bool) {
	js.skipSpace()
	js.rest, found = strings.CutPrefix(js.rest, token)
	return found
}

func (js *javaScript) value() (node *yaml.Node, err error) {
	js.depth++
	defer func() {
		js.depth--
		js.take(jsCast().FindStringSubmatch)
	}()
	if js.depth > maxNesting {
		return nil, errComputed
	}
	if arrow := js.take(jsArrow().FindStringSubmatch); arrow != nil {
		js.parameter = arrow[1] + arrow[2]
		node, err = js.value()
		js.parameter = ""
		return &yaml.Node{Kind: yaml.SequenceNode, Tag: functionTag, Content: []*yaml.Node{node}}, err
	}
	switch {
	case js.accept("{"):
		return js.collection(yaml.MappingNode, "}")
	case js.accept("["):
		return js.collection(yaml.SequenceNode, "]")
	case js.accept("("), js.accept("defineConfig("):
		node, err = js.value()
		if !js.accept(")") {
			return nil, errComputed
		}
		return node, err
	}
	name := js.take(jsName().FindStringSubmatch)
	if name != nil && js.constants[name[0]] != nil && name[0] != js.parameter {
		return js.constants[name[0]], nil
	} else if name != nil {
		return nil, errComputed
	}
	return js.string()
}

func (js *javaScript) collection(kind yaml.Kind, end string) (*yaml.Node, error) {
	node := &yaml.Node{Kind: kind}
	for !js.accept(end) {
		if kind == yaml.MappingNode {
			key, err := js.key()
			if err != nil || !js.accept(":") {
				return nil, errComputed
			}
			node.Content = append(node.Content, key)
		}
		item, err := js.value()
		if err != nil || !js.accept(",") && !strings.HasPrefix(js.rest, end) {
			return nil, errComputed
		}
		node.Content = append(node.Content, item)
	}
	return node, nil
}

func (js *javaScript) key() (*yaml.Node, error) {
	if name := js.take(jsName().FindStringSubmatch); name != nil {
		return scalar(name[0]), nil
	}
	return js.string()
}

func (js *javaScript) string() (*yaml.Node, error) {
	match := js.take(jsString().FindStringSubmatch)
	if match == nil {
		return nil, errComputed
	}
	text := match[0][1 : len(match[0])-1]
	if match[0][0] == '`' {
		for _, join := range jsJoin().FindAllStringSubmatch(text, -1) {
			if join[1] == js.parameter {
				text = strings.ReplaceAll(text, join[0], shell.FilesMark)
			}
		}
		if strings.Contains(text, "${") {
			return nil, errComputed
		}
	}
	return scalar(jsEscape().ReplaceAllStringFunc(text, func(escape string) string {
		var decoded string
		if json.Unmarshal([]byte(`"`+escape+`"`), &decoded) == nil {
			return decoded
		}
		if c, _, _, err := strconv.UnquoteChar(escape, 0); err == nil && escape != `\a` {
			return string(c)
		}
		return escape[1:]
	})), nil
}

func scalar(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}
