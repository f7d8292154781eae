package consistency

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// setting is a default, as one passage gives it.
type setting struct {
	place
	name, written string
	// key is the same for SAVE_TIMEOUT, --save-timeout and "the save timeout".
	key   string
	value value
}

// value is an amount, or else a word.
type value struct {
	english.Amount
	word string
}

var (
	// The name, then perhaps a few words about it, then the value.
	defaultsTo = words.Pattern(`(?i)^.{0,80}?(?:\bdefault(?:(?:(?:s|ing)? to| is| of| value is)\b| ?[:=])|` +
		`(?:\(|, )default ) ?(\S.*)`)
	isSetTo = words.Pattern(`(?i)^(?: defaults to| is(?: set to)?| ?=) (\S.*)`)
	// isAmount follows a constant that is given a number outright.
	isAmount   = words.Pattern(`^(?: is(?: set to)?| ?[=:]) (\d\S*(?: \w+)?)\.?$`)
	assignment = words.Pattern(`(?m)^\s*"?([A-Za-z][\w.-]*)"? ?[=:] ?([^#\n]*[^#\s,])`)
	// plainSetting gives the few words that name a setting, in its first or its second group.
	plainSetting = words.Pattern(`^(?:(?:The d|D)efault ((?:[a-z]+ ){0,2}[a-z]+) is|` +
		`The ((?:[a-z]+ ){0,2}[a-z]+) defaults to) `)
	isName = words.Pattern(`^(?:--)?[A-Za-z][\w.-]*$`)
)

func (p *plan) checkDefaults(r *report) {
	for _, folder := range p.folders {
		nodes := filter(folder, (*node).claims)
		var all []setting
		for _, n := range nodes {
			all = append(all, n.settings()...)
		}
		all = append(all, samples(folder, all)...)
		all = append(all, settingsInWords(nodes, all)...)
		for _, same := range groups(all, func(s setting) string { return s.key }) {
			// The document of settings has the last word.
			first := same[max(slices.IndexFunc(same, func(s setting) bool { return s.role() == spec.Settings }), 0)]
			for _, s := range same {
				if s.Document == first.Document {
					continue
				}
				r.Read++
				// A document that gives both values speaks of two settings with one name.
				explained := slices.ContainsFunc(same[:min(len(same), crowd)], func(o setting) bool {
					return o.Document == first.Document && !o.value.differs(s.value)
				})
				if !explained {
					p.noteReported(s.node, first.node)
					r.add(fault{
						cause: s.Document.Folder + " " + s.key, severity: High, places: []place{s.place, first.place},
						lead:    fmt.Sprintf("%s defaults to %s in %s, but ", first.name, first.written, first.file()),
						subject: s.file() + " says " + s.written, question: areApart(s.place, first.place),
					})
				}
			}
		}
	}
}

// samples reads the fenced blocks of a document of settings that gives its defaults in no other way.
func samples(nodes []*node, known []setting) (all []setting) {
	if slices.ContainsFunc(known, func(s setting) bool { return s.role() == spec.Settings }) {
		return nil
	}
	for _, n := range nodes {
		if n.Form == spec.Code && n.zone == body && n.role() == spec.Settings && variantOf(place{n, ""}) == "" {
			for _, match := range assignment().FindAllStringSubmatch(n.text, -1) {
				all = appendSetting(all, place{n, strings.TrimSpace(match[0])}, match[1], match[2])
			}
		}
	}
	return all
}

// settings reads a row with a Default column, or the sentences that give a name in code its default or number.
func (n *node) settings() (all []setting) {
	if cell := n.field("default"); n.Form == spec.Row && cell != "" {
		return appendSetting(nil, whole(n), spec.CellText(n.Cells[0]), cell)
	}
	if !english.ContainsAny(strings.ToLower(n.text), "default", "_") {
		return nil
	}
	names := filter(n.code(), isName().MatchString)
	for _, name := range names {
		at := n.around(name)
		before, rest, _ := strings.Cut(at.quote, name)
		match := defaultsTo().FindStringSubmatch(rest)
		if match == nil && before == "" && constant().MatchString(name) && variantOf(at) == "" {
			match = isAmount().FindStringSubmatch(rest)
		}
		if match == nil {
			continue
		}
		// The default belongs to the last name before it.
		between := rest[:len(rest)-len(match[1])]
		if !slices.ContainsFunc(names, func(other string) bool { return strings.Contains(between, other) }) {
			all = appendSetting(all, at, name, match[1])
		}
	}
	return all
}

// settingsInWords finds "The default theme is dark", and "The save timeout is 1 minute" if there is a save_timeout.
func settingsInWords(nodes []*node, known []setting) (all []setting) {
	names := map[string]string{}
	for _, s := range known {
		if len(english.Parts(s.name)) > 1 {
			names[s.key] = s.name
		}
	}
	for _, n := range nodes {
		for _, sentence := range n.sentences() {
			said, isDefault := sentence, strings.Contains(sentence, "efault")
			if n.defines != nil && strings.HasSuffix(n.defines[0].Title, sentence[strings.Index(sentence, " ")+1:]) {
				said = n.defines[0].Title
			}
			verb := max(strings.Index(said, " is "), strings.Index(said, " defaults to "))
			if verb < 0 || verb > 60 || len(names) == 0 && !isDefault {
				continue
			}
			key, _ := keyOf(said[:verb])
			name := names[key]
			if plain := plainSetting().FindStringSubmatch(said); name == "" && plain != nil {
				name = "The " + plain[1] + plain[2]
			}
			if match := isSetTo().FindStringSubmatch(said[verb:]); match != nil && name != "" {
				// After "is", only an amount is surely a value.
				isValue := func(s setting) bool { return s.value.word == "" || isDefault }
				value := strings.Replace(match[1], " by default", "", 1)
				all = append(all, filter(appendSetting(nil, place{n, sentence}, name, value), isValue)...)
			}
		}
	}
	return all
}

// keyOf also returns the unit that a name ends in, as UPLOAD_LIMIT_MB does.
func keyOf(name string) (key, unit string) {
	var stems []string
	parts := english.Parts(name)
	for i, part := range parts {
		if i > 0 && i == len(parts)-1 && english.IsUnit(part.Lower) {
			unit = part.Lower
		} else if isWord(part) && part.Stem != "default" && part.Stem != "enabl" || english.IsDigit(part.Text[0]) {
			stems = append(stems, part.Stem)
		}
	}
	return strings.Join(stems, " "), unit
}

// appendSetting leaves out a value that is more than an amount or a word, since that is a description.
func appendSetting(all []setting, at place, name, text string) []setting {
	key, unit := keyOf(name)
	tokens := english.Tokens(text, nil)
	// Outside a feature folder, "enabled" or "name" may be a field of anything.
	isCommon := len(english.Parts(name)) == 1 && at.Document.Folder == "" &&
		name != strings.ToUpper(name) && name[0] != '-'
	isEmpty := strings.HasPrefix(text, `""`) || strings.HasPrefix(text, "''")
	switch {
	case key == "" || isCommon:
		return all
	case isEmpty:
		return append(all, setting{place: at, name: name, key: key, written: `""`, value: value{word: `""`}})
	case len(tokens) == 0 || blank().MatchString(text):
		return all
	}
	s := setting{place: at, name: name, key: key, written: tokens[0].Text}
	amount, length := english.AmountAt(tokens)
	goesOn := len(tokens) > 1 && !tokens[1].Apart && tokens[1].Text != "|" && text[0] != '"' && text[0] != '\''
	switch word := tokens[0].Lower; {
	case length == 2:
		s.value.Amount, s.written = amount, text[:strings.Index(text[1:], tokens[1].Text)+1+len(tokens[1].Text)]
	case length == 1:
		s.value.Amount, _ = english.AmountAt(english.Tokens(word+" "+unit, nil))
	case goesOn, word == "absent", word == "unset", word == "required", !english.IsWordRune(rune(word[0])):
		return all
	case slices.Contains([]string{"true", "on", "yes", "enabled"}, word):
		s.value.word = "true"
	case slices.Contains([]string{"false", "off", "no", "disabled"}, word):
		s.value.word = "false"
	default:
		s.value.word = word
	}
	return append(all, s)
}

// differs is false where it cannot tell: between a word and an amount, or a bare number and one with a unit.
func (v value) differs(other value) bool {
	if v.word != "" && other.word != "" {
		// Policy.All is All.
		return !strings.HasSuffix("."+v.word, "."+other.word) && !strings.HasSuffix(other.word, "."+v.word)
	}
	return v.word == other.word && v.Rough().Unit == other.Rough().Unit && !v.Rough().Near(other.Rough())
}
