package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/words"
)

// document is a parsed file and the first fault found in it. Readers go on
// after a fault with zero values, which keeps the schema code linear.
type document struct {
	meta  toml.MetaData
	order map[string]int
	err   *Error

	// file and folder are empty, and includer is nil, unless the file is an included one.
	file, folder string
	includer     *document
	// unread is set if the files that this one includes are not at hand.
	unread bool
}

// first returns the document that keeps the fault.
func (d *document) first() *document { return cmp.Or(d.includer, d) }

func (d *document) record(fault *Error) { d.first().err = cmp.Or(d.first().err, fault) }

// value is one key of the document and what it holds.
type value struct {
	doc *document
	key toml.Key
	raw toml.Primitive
}

// fields maps each key that a table may have to the function that reads it.
type fields map[string]func(value)

func (v value) name() string { return v.key[len(v.key)-1] }

func (v value) fail(problem, hint string) {
	v.failWith(v.key.String()+" "+problem, hint)
}

func (v value) failWith(message, hint string) {
	if v.doc.first().err == nil {
		v.doc.record(&Error{File: v.doc.file, Line: v.line(), Message: message, Hint: hint})
	}
}

// refuser makes the decoder report a position, which it does only for an error.
type refuser struct{}

func (*refuser) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func (v value) line() int {
	var parseErr toml.ParseError
	if errors.As(v.doc.meta.PrimitiveDecode(v.raw, &refuser{}), &parseErr) && parseErr.Position.Line > 0 {
		return parseErr.Position.Line
	}
	// A table that is only implied, as a is by [a.b], has no line of its own.
	if v.isTable() {
		if entries := v.entries(); len(entries) > 0 {
			return entries[0].line()
		}
	}
	return 1
}

func (v value) isTable() bool {
	kind := v.doc.meta.Type(v.key...)
	return kind == "Hash" || kind == ""
}

func (v value) isString() bool { return v.doc.meta.Type(v.key...) == "String" }

func (v value) isList() bool { return v.doc.meta.Type(v.key...) == "Array" }

// entries lists a table's keys in the order of the file.
func (v value) entries() []value {
	var table map[string]toml.Primitive
	if !v.isTable() || v.doc.meta.PrimitiveDecode(v.raw, &table) != nil {
		v.fail("must be a table", fmt.Sprintf("write its keys under [%s]", v.key))
		return nil
	}
	entries := make([]value, 0, len(table))
	rank := make(map[string]int, len(table))
	for name, raw := range table {
		entry := value{v.doc, append(slices.Clip(v.key), name), raw}
		entries = append(entries, entry)
		rank[name] = v.doc.order[entry.key.String()]
	}
	slices.SortFunc(entries, func(a, b value) int { return rank[a.name()] - rank[b.name()] })
	return entries
}

// read hands each key of a table to its reader. Letter case does not matter.
func (v value) read(known fields) {
	seen := map[string]bool{}
	for _, entry := range v.entries() {
		name := strings.ToLower(entry.name())
		reader, ok := known[name]
		switch {
		case !ok:
			entry.failWith("unknown key "+entry.key.String(), words.Suggest(name, slices.Sorted(maps.Keys(known))))
		case seen[name]:
			entry.fail("is set twice, in different letter case", "remove one of the two")
		default:
			reader(entry)
		}
		seen[name] = true
	}
}

func (v value) string() string {
	var text string
	if !v.isString() || v.doc.meta.PrimitiveDecode(v.raw, &text) != nil {
		v.fail("must be a string", fmt.Sprintf(`put it in quotes: %s = "..."`, toml.Key{v.name()}))
	}
	v.refuseNUL(text)
	return text
}

func (v value) refuseNUL(texts ...string) {
	if strings.ContainsRune(strings.Join(texts, ""), 0) {
		v.fail("holds a NUL character", "remove it")
	}
}

// strings reads a list, for which a single string may stand.
func (v value) strings() []string {
	if v.isString() {
		return []string{v.string()}
	}
	list := []string{}
	if !v.isList() || v.doc.meta.PrimitiveDecode(v.raw, &list) != nil {
		v.fail("must be a list of strings", fmt.Sprintf(`write %s = ["..."]`, toml.Key{v.name()}))
	}
	v.refuseNUL(list...)
	return list
}

// names reads a list of at least one text, none of them empty.
func (v value) names(problem, hint string) []string {
	names := v.strings()
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	if len(names) == 0 || slices.Contains(names, "") {
		v.fail(problem, hint)
	}
	return names
}

func (v value) bool() bool {
	var flag bool
	if v.doc.meta.PrimitiveDecode(v.raw, &flag) != nil {
		v.fail("must be true or false", fmt.Sprintf("write %s = true, without quotes", v.name()))
	}
	return flag
}

func (v value) duration() time.Duration {
	var duration time.Duration
	if v.isString() {
		duration, _ = words.ParseDuration(v.string())
	}
	if duration <= 0 {
		v.fail("must be a length of time above zero",
			"give it a unit, in quotes: "+v.name()+` = "90s", "2m", "1h" or "7d"`)
	}
	return duration
}

func (v value) regexps() []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, text := range v.strings() {
		expression, err := regexp.Compile(text)
		switch {
		case err != nil:
			v.fail("holds a malformed regular expression: "+err.Error(),
				`use RE2 syntax in single quotes, as in 'print\('`)
		case text == "":
			v.fail("holds an empty regular expression, which matches every line", "remove it")
		default:
			compiled = append(compiled, expression)
		}
	}
	return compiled
}

func (v value) choice(text string, into encoding.TextUnmarshaler, choices ...string) {
	if into.UnmarshalText([]byte(text)) != nil {
		v.fail(fmt.Sprintf("cannot be %q", text), words.Suggest(text, choices))
	}
}
