package stock

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/jsonc"
)

func parseJSON(text []byte) (fault, repeated *Fault) {
	fault = jsonFault(text)
	switch {
	case fault == nil:
		return nil, repeatedJSONKey(text)
	case len(bytes.TrimSpace(text)) > 0 && parseJSONLines(text) == nil:
		fault.Message = "it holds several values; if that is meant, name it .jsonl"
	case json.Valid(jsonc.ToJSON(text)) && utf8.Valid(text):
		fault.Message = "it allows no comment and no trailing comma"
	}
	return fault, nil
}

func parseJSONC(text []byte) (fault, repeated *Fault) {
	text = jsonc.ToJSON(text)
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	if fault := jsonFault(text); fault != nil {
		return fault, nil
	}
	return nil, repeatedJSONKey(text)
}

func parseJSONLines(text []byte) *Fault {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if fault := jsonFault(line); fault != nil {
			return &Fault{number, fault.Message}
		}
	}
	return nil
}

func jsonFault(text []byte) *Fault {
	if !utf8.Valid(text) {
		number := 1
		for line := range bytes.Lines(text) {
			if !utf8.Valid(line) {
				break
			}
			number++
		}
		return &Fault{number, "it is not UTF-8"}
	}
	if json.Valid(text) {
		return nil
	}
	err := json.Unmarshal(text, &struct{}{})
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		return &Fault{lineAt(text, int(syntaxErr.Offset)-1), err.Error()}
	}
	return &Fault{0, err.Error()}
}

// repeatedJSONKey takes valid JSON. It does not use the decoder's tokens, which are ten times slower.
func repeatedJSONKey(text []byte) *Fault {
	var open []map[string]bool
	var last []byte
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			open = append(open, map[string]bool{})
		case '}':
			open = open[:len(open)-1]
		case '"':
			start := i
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			last = text[start : i+1]
		case ':':
			key, seen := jsonString(last), open[len(open)-1]
			if seen[key] && !isCommentKey(key) {
				return repeatedKey(lineAt(text, i), key)
			}
			seen[key] = true
		}
	}
	return nil
}

func jsonString(quoted []byte) string {
	text := string(quoted[1 : len(quoted)-1])
	if strings.Contains(text, `\`) {
		_ = json.Unmarshal(quoted, &text)
	}
	return text
}

// isCommentKey knows the keys that stand in for the comments which JSON lacks.
func isCommentKey(key string) bool {
	return strings.HasPrefix(key, "//") || key == "#" || key == "_comment" || key == "__comment" || key == "$comment"
}
