package peers

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"reflect"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"
)

// table is a file's content before it is given types, which is when files are merged.
type table = map[string]any

// Decode reads a runner's configuration in the format that its name says, or else as YAML.
func Decode(file, source string) (content map[string]any, err error) {
	text := []byte(source)
	switch path.Ext(file) {
	case ".toml":
		err = toml.Unmarshal(text, &content)
	case ".json", ".jsonc":
		err = json.Unmarshal(jsonc.ToJSON(text), &content)
	case ".js", ".cjs", ".mjs":
		err = errors.New("init does not run JavaScript")
		if node, failure := readJavaScript(source); failure == nil {
			err = node.Decode(&content)
		}
	default:
		err = yaml.Unmarshal(text, &content)
	}
	if err != nil {
		return nil, err
	}
	// The formats' lists and tables come in types of their own, and leave here as one.
	var plain table
	err = convert(content, &plain)
	return plain, err
}

// convert gives types to what Decode has read.
func convert(from, to any) error { return nodeOf(from).Decode(to) }

// nodeOf stands in for Node.Encode, which goes through text and fails on a string that starts with a line break.
func nodeOf(from any) *yaml.Node {
	switch value := reflect.ValueOf(from); value.Kind() {
	case reflect.Invalid:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	case reflect.String:
		return scalar(value.String())
	case reflect.Slice:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Seq2() {
			node.Content = append(node.Content, nodeOf(item.Interface()))
		}
		return node
	case reflect.Map:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for key, item := range value.Seq2() {
			node.Content = append(node.Content, scalar(fmt.Sprint(key.Interface())), nodeOf(item.Interface()))
		}
		return node
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(from)}
}

// list is a list, or one item in its place.
type list[T any] []T

func (l *list[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(l))
	}
	*l = make(list[T], 1)
	return node.Decode(&(*l)[0])
}
