package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/preflight/preflight/internal/words"
)

// value is a place in a valid JSON document. Its methods take what a script
// may have meant, and keep the first thing that they cannot read in fault.
type value struct {
	raw   json.RawMessage
	path  string
	fault *error
}

func (v value) refuse(want string) {
	if v.raw == nil {
		v.fail("is missing")
	} else {
		v.fail("is " + words.Clip(v.compact(), 40) + ", not " + want)
	}
}

func (v value) compact() string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, v.raw)
	return strings.ToValidUTF8(compact.String(), "\uFFFD")
}

func (v value) fail(why string) {
	if *v.fault == nil {
		*v.fault = fmt.Errorf("%s %s", strings.TrimPrefix(v.path, "the document."), why)
	}
}

func (v value) starts(with byte) bool { return len(v.raw) > 0 && v.raw[0] == with }

// text returns a string as it is, and anything else but null as JSON.
func (v value) text() string {
	var text string
	if v.raw == nil || json.Unmarshal(v.raw, &text) == nil {
		return text
	}
	return v.compact()
}

// word is text without stray spaces. It is "" for "null" too, which jq --arg makes of a null.
func (v value) word() string {
	if word := strings.TrimSpace(v.text()); !strings.EqualFold(word, "null") {
		return word
	}
	return ""
}

// fields returns a lookup of an object's members, by their names in any letter case.
func (v value) fields() func(name string) value {
	parsed, _ := hujson.Parse(v.raw)
	object, isObject := parsed.Value.(*hujson.Object)
	if !isObject {
		object = &hujson.Object{}
	}
	if !isObject && v.word() != "" {
		v.refuse("an object")
	}
	return func(name string) value {
		found := value{path: v.path + "." + name, fault: v.fault}
		for _, member := range object.Members {
			if !strings.EqualFold(strings.TrimSpace(member.Name.Value.(hujson.Literal).String()), name) {
				continue
			}
			raw := v.raw[member.Value.StartOffset:member.Value.EndOffset]
			// Readers differ in which of two members they believe.
			if found.raw != nil && !bytes.Equal(found.raw, raw) {
				found.fail("is given twice")
			}
			found.raw = raw
		}
		return found
	}
}

func (v value) list() []value {
	var raws []json.RawMessage
	if v.word() != "" && json.Unmarshal(v.raw, &raws) != nil {
		v.refuse("a list")
	}
	var items []value
	for i, raw := range raws {
		items = append(items, value{raw, fmt.Sprintf("%s[%d]", v.path, i), v.fault})
	}
	return items
}

func (v value) flag() *bool {
	switch word := strings.ToLower(v.word()); word {
	case "true", "false":
		return new(word == "true")
	case "":
	default:
		v.refuse("true, false or null")
	}
	return nil
}

func (v value) number(absent int) int {
	if v.word() == "" {
		return absent
	}
	n, err := strconv.ParseFloat(v.word(), 64)
	if err != nil || n != math.Trunc(n) || n < 0 || n > math.MaxInt32 {
		v.refuse("a whole number, 0 or more")
		return absent
	}
	return int(n)
}

// time takes no time without a zone: read in the wrong one, an old review would be new.
func (v value) time() *time.Time {
	word := strings.Replace(strings.ToUpper(v.word()), " ", "T", 1)
	if word == "" {
		return nil
	}
	for _, zone := range []string{"Z07:00", "Z0700", " Z07:00", " Z0700", " UTC"} {
		if t, err := time.Parse("2006-01-02T15:04:05"+zone, word); err == nil && writable(t) && writable(t.UTC()) {
			return &t
		}
	}
	v.refuse("a time with a zone, such as 2026-01-31T09:30:00Z")
	return nil
}

func writable(t time.Time) bool {
	_, err := t.MarshalJSON()
	return err == nil
}
