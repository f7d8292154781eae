package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/words"
)

// ID names a feature, requirement, journey, task or test case, as in F7.g, UJ-DEV-002, T110 or Requirement 1.2.
type ID string

// longestRange bounds what a range spells out. Of a longer one only the ends count.
const longestRange = 1000

var (
	idStart = words.Pattern(`^(?:[A-Z]+(?:-[A-Z][A-Z\d]*)*-[A-Z]?\d{1,9}|[A-Z]{1,4}\d{1,9})` +
		`(?:[a-z]\b|\.[a-z]\b|(?:\.\d{1,3}[a-z]?\b){1,2})?`)
	// The second group is what stands for the last part alone, as in UJ-027–030 and F7.h/i.
	idJoint = words.Pattern(`^( ?(?:–|\.\.\.?|…) ?| - |[-—+]| ?/ ?|,? and |, | (?:to|through|thru) )` +
		`([A-Z]?\d{1,9}\b|[a-z]\b)?`)
)

// Family returns the letters that an id starts with: F for F7.g, UJ for UJ-DEV-002.
func (id ID) Family() string {
	return string(id[:len(id)-len(strings.TrimLeftFunc(string(id), unicode.IsLetter))])
}

// Series is the same for ids that differ only in their last number: FR-2.8 and FR-003a.
func (id ID) Series() string {
	return strings.TrimRightFunc(string(id.Key()), func(r rune) bool { return r != '-' && !unicode.IsUpper(r) })
}

// Parent returns F7 for F7.g, FR-3 for FR-3a, and any other id as it is.
func (id ID) Parent() ID {
	if dot := strings.LastIndexByte(string(id), '.'); dot >= 0 {
		return id[:dot]
	}
	return ID(strings.TrimRightFunc(string(id), unicode.IsLower))
}

// Key is the same for all spellings of an id, such as UJ-001, UJ-1 and UJ001.
func (id ID) Key() ID {
	if word, number, worded := strings.Cut(string(id), " "); worded {
		id = ID(strings.ToUpper(strings.Replace(word, "Requirement", "REQ", 1)) + number)
	}
	key := make([]byte, 0, len(id))
	for i := range len(id) {
		inNumber := len(key) > 0 && english.IsDigit(key[len(key)-1]) && english.IsDigit(id[i-1])
		switch c := id[i]; {
		case c == '0' && !inNumber && i+1 < len(id) && english.IsDigit(id[i+1]):
		case c == '-' && i > 0 && !english.IsDigit(id[i-1]):
		default:
			key = append(key, c)
		}
	}
	return ID(key)
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// split cuts an id before the part that counts up: its number, or the letter after its dot.
func (id ID) split() (stem, last string) {
	stem = strings.TrimRight(string(id), "0123456789")
	if stem == string(id) {
		stem = stem[:len(stem)-1]
	}
	return stem, string(id[len(stem):])
}

// Mention is one id in a text, with the range or the short list that it starts.
type Mention struct {
	IDs      []ID
	From, To int
	// Widest is how many ids the longest of its ranges has, or 0 if all are written out.
	Widest int
}

// Cited returns the ids in a plain text, with ranges and lists spelled out.
func Cited(text string) []ID {
	var ids []ID
	for _, mention := range Mentions(text) {
		ids = append(ids, mention.IDs...)
	}
	return ids
}

// Mentions returns the ids in a plain text with their places.
func Mentions(text string) []Mention {
	var all []Mention
	for i := 0; i < len(text); i++ {
		if !isUpper(text[i]) || !startsWord(text, i) {
			continue
		}
		if id := idAt(text[i:]); id != "" {
			mention := Mention{IDs: []ID{id}, From: i, To: i + len(id)}
			for mention.extend(text[mention.To:]) {
			}
			all = append(all, mention)
			i = mention.To - 1
		}
	}
	return all
}

// Continues reports whether the text after an id makes it the start of a longer name, as in FR-014-B or TC-7-*.
func Continues(rest string) bool {
	return len(rest) > 1 && rest[0] == '-' && (english.IsWordRune(rune(rest[1])) || rest[1] == '*')
}

// startsWord is false inside a longer name, such as for the F16 of TC-F16-*.
func startsWord(text string, i int) bool {
	before, size := utf8.DecodeLastRuneInString(text[:i])
	if before == '-' && i > size {
		return !isUpper(text[i-2]) && !english.IsDigit(text[i-2])
	}
	return !joins(before)
}

// joins reports whether a character continues a name. Letters without case do not: their scripts use no spaces.
func joins(r rune) bool {
	return r == '_' || unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r)
}

func idAt(text string) ID {
	// Most capitals start a plain word, which is not worth a match.
	rest := strings.TrimLeft(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if rest == "" || rest[0] != '-' && !english.IsDigit(rest[0]) {
		return ""
	}
	id := ID(idStart().FindString(text[:min(len(text), 80)]))
	if next, _ := utf8.DecodeRuneInString(text[len(id):]); joins(next) {
		return ""
	}
	switch id.Family() {
	case "UTF", "UCS", "SHA", "MD", "AES", "RSA", "CRC", "ISO", "IEEE", "RFC", "PEP", "CVE", "CWE", "TLS", "HTTP",
		"X", "UTC", "GMT", "BSD", "GPL", "LGPL", "AGPL", "MPL", "EPL", "GPT", "WCAG", "FIPS", "SOC", "EPSG", "WGS":
		return ""
	case "P", "Q", "V", "H", "L", "S", "K", "EC", "ES", "MP", "CSS", "HTML", "PDF":
		// Without a hyphen these are priorities, quarters, versions, levels and products.
		if rest[0] != '-' {
			return ""
		}
	}
	return id
}

// extend reads one more step of a range or of a short list.
func (m *Mention) extend(rest string) bool {
	joint := idJoint().FindStringSubmatch(rest[:min(len(rest), 24)])
	if joint == nil {
		return false
	}
	stem, last := m.IDs[len(m.IDs)-1].split()
	list, short := strings.ContainsAny(joint[1], "/+,") || joint[1] == " and ", joint[2]
	end, size := idAt(rest[len(joint[1]):]), len(joint[0])
	switch lettered := strings.HasSuffix(stem, short[:min(len(short), 1)]); {
	case end != "" && list && (!strings.HasSuffix(stem, "-"+end.Family()) || len(joint[1]) > 1):
		return false
	case end != "" && !strings.HasSuffix(stem, "-"+end.Family()):
		size = len(joint[1]) + len(end)
	case short == "" || english.IsDigit(last[0]) != english.IsDigit(short[len(short)-1]):
		return false
	case lettered && isUpper(short[0]):
		end = ID(stem + short[1:])
	case isUpper(short[0]) || !shortEnd(joint[1], last, short):
		return false
	default:
		end = ID(stem + short)
	}
	if idAt(string(end)) != end {
		return false
	}
	between, ok := m.IDs[len(m.IDs)-1].upTo(end)
	switch {
	case list:
		m.IDs = append(m.IDs, end)
	case ok:
		m.IDs = append(m.IDs, between...)
		m.Widest = max(m.Widest, 1+len(between))
	case joint[1] == "-" && size == 1+len(end):
		// The second id would not start a word.
		m.IDs = append(m.IDs, end)
	default:
		return false
	}
	m.To += size
	return true
}

// shortEnd tells "UJ-027–030" from "F1 – 30 seconds", "F2 to 5 users" and the date in "BUG-2024-01-05".
func shortEnd(joint, last, short string) bool {
	if last[0] == '0' && len(last) == len(short) && len(last) > 2 {
		return true
	}
	return !strings.Contains(joint, " ") && len(short) >= len(last) && len(short) <= len(last)+2
}

// upTo returns the ids after one, up to and with another of its kind.
func (id ID) upTo(end ID) (between []ID, ok bool) {
	stem, first := id.split()
	endStem, last := end.split()
	if stem != endStem || english.IsDigit(first[0]) != english.IsDigit(last[0]) {
		return nil, false
	}
	if !english.IsDigit(first[0]) {
		for c := first[0] + 1; c <= last[0]; c++ {
			between = append(between, ID(stem+string(rune(c))))
		}
		return between, len(between) > 0
	}
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	for n := from + 1; n < to && to-from <= longestRange; n++ {
		between = append(between, ID(fmt.Sprintf("%s%0*d", stem, len(first), n)))
	}
	return append(between, end), from < to
}

var (
	wordedID = words.Pattern(`(?i)^(user stor(?:y|ies)|stor(?:y|ies)|requirements?|reqs?\.?|` +
		`propert(?:y|ies)|epics?|acs?)` +
		`(?: ?: ?| )#?(` + numbers + `(?:(?:,? and |, ?| & |/)#?` + numbers + `)*)`)
	wordedPart = words.Pattern(numbers)
)

// numbers is 3, 1.2 or a range of such.
const numbers = `(\d{1,3}(?:\.\d{1,3})*)\b(?:(?:-| ?– ?)(\d{1,3}(?:\.\d{1,3})*)\b)?`

// References returns a text's [Mentions], and the ids that it gives in words: "Requirements: 1.2, 1.3" or "AC: 2".
func References(text string) []Mention {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	all := Mentions(text)
	for i := 0; i < len(text); i++ {
		if strings.IndexByte("USRPEAr", text[i]) < 0 || !startsWord(text, i) {
			continue
		}
		if mention := wordedAt(text, i); mention.IDs != nil {
			all = append(all, mention)
			i = mention.To - 1
		}
	}
	slices.SortFunc(all, func(a, b Mention) int { return a.From - b.From })
	return all
}

func wordedAt(text string, at int) Mention {
	match := wordedID().FindStringSubmatch(text[at:min(len(text), at+400)])
	if match == nil {
		return Mention{}
	}
	m := Mention{From: at, To: at + len(match[0])}
	// "Requirements: 2 GB" cites nothing, and neither does "Stories: 5".
	next := english.Tokens(text[m.To:min(len(text), m.To+16)], nil)
	prefix := map[byte]string{'u': "US", 's': "Story ", 'r': "Requirement ", 'p': "Property ", 'e': "Epic ", 'a': "AC "}
	kind, dotted := prefix[match[1][0]|0x20], strings.Contains(match[2], ".")
	counts := !dotted && kind != "AC " && strings.Contains(match[0], ":")
	if counts || len(next) > 0 && !next[0].Apart && english.IsUnit(next[0].Text) {
		return Mention{}
	}
	if kind == "Story " && !dotted {
		kind = "US"
	}
	for _, part := range wordedPart().FindAllStringSubmatch(match[2], -1) {
		first := ID(kind + part[1])
		m.IDs = append(m.IDs, first)
		if part[2] == "" {
			continue
		}
		end := ID(kind + part[2])
		if stem, _ := first.split(); !strings.Contains(part[2], ".") {
			end = ID(stem + part[2])
		}
		between, ok := first.upTo(end)
		if !ok {
			between = []ID{end}
		}
		m.IDs = append(m.IDs, between...)
		m.Widest = max(m.Widest, 1+len(between))
	}
	return m
}
