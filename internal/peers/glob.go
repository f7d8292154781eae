package peers

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/words"
)

// dialect is a library's way to read a glob.
type dialect int

const (
	gobwas    dialect = iota // lefthook's default: a * matches slashes too
	globstar                 // lefthook's doublestar
	picomatch                // lint-staged's: as globstar, with groups such as @(a|b)
)

const maxGlob = 2000

var numberRange = words.Pattern(`^\{(\d{1,2})\.\.(\d{1,2})\}`)

type globReader struct {
	dialect dialect
	text    string
	at      int
}

func readGlob(d dialect, glob string) ([]pattern, error) {
	if len(glob) > maxGlob {
		return nil, errPattern
	}
	g := &globReader{dialect: d, text: glob}
	return g.sequence("")
}

func readGlobs(d dialect, globs []string) ([]pattern, error) {
	var all []pattern
	for _, glob := range slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return glob == "" }) {
		patterns, err := readGlob(d, glob)
		if err != nil {
			return nil, err
		}
		all = append(all, patterns...)
	}
	return all, nil
}

// sequence reads up to one of the characters in ends.
func (g *globReader) sequence(ends string) ([]pattern, error) {
	all := []pattern{nil}
	for g.at < len(g.text) && !strings.Contains(ends, g.text[g.at:g.at+1]) {
		next, err := g.item()
		if err == nil {
			all, err = product(all, next)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (g *globReader) item() ([]pattern, error) {
	rest := g.text[g.at:]
	c, size := utf8.DecodeRuneInString(rest)
	extended := g.dialect == picomatch
	switch {
	case extended && c == '(':
		return g.alternatives('|', ')')
	case extended && strings.HasPrefix(rest[size:], "(") && strings.ContainsRune("@+?*", c):
		// A repeated group is read as one turn: nobody means a.jsjs by *.+(js|ts).
		g.at++
		all, err := g.alternatives('|', ')')
		if c == '?' || c == '*' {
			all = append([]pattern{nil}, all...)
		}
		return all, err
	case extended && (c == '|' || strings.HasPrefix(rest, "!(")):
		return nil, errPattern
	case extended && numberRange().MatchString(rest):
		return g.numbers(numberRange().FindStringSubmatch(rest)), nil
	case c == '{':
		return g.alternatives(',', '}')
	case c == '[':
		return g.class()
	case c == '*':
		return []pattern{{g.stars()}}, nil
	case c == '?':
		g.at++
		return []pattern{{anyChar}}, nil
	case c == '\\' && len(rest) > 1:
		g.at++
		c, size = utf8.DecodeRuneInString(rest[1:])
	}
	g.at += size
	return []pattern{{char(c)}}, nil
}

func (g *globReader) alternatives(separator, end byte) ([]pattern, error) {
	var all []pattern
	for g.at < len(g.text) && g.text[g.at] != end {
		g.at++
		next, err := g.sequence(string([]byte{separator, end}))
		if err != nil {
			return nil, err
		}
		all = append(all, next...)
	}
	if g.at == len(g.text) {
		return nil, errPattern
	}
	g.at++
	return all, nil
}

func (g *globReader) numbers(match []string) []pattern {
	g.at += len(match[0])
	from, _ := strconv.Atoi(match[1])
	to, _ := strconv.Atoi(match[2])
	var all []pattern
	for n := min(from, to); n <= max(from, to); n++ {
		all = append(all, literal(strconv.Itoa(n)))
	}
	return all
}

func (g *globReader) class() ([]pattern, error) {
	members, _, closed := strings.Cut(g.text[g.at+1:], "]")
	// The libraries disagree on which of ! and ^ negates.
	isDisputed := g.dialect == picomatch && strings.HasPrefix(members, "!") ||
		g.dialect == gobwas && strings.HasPrefix(members, "^")
	if !closed || isDisputed || strings.Trim(members, "!^") == "" || strings.ContainsAny(members, `[\/`) {
		return nil, errPattern
	}
	g.at += len(members) + 2
	return []pattern{{classOf(members)}}, nil
}

func (g *globReader) stars() piece {
	before := g.text[:g.at]
	after := strings.TrimLeft(g.text[g.at:], "*")
	count := len(g.text) - len(before) - len(after)
	if g.dialect == picomatch && count > 1 && strings.HasPrefix(after, "(") {
		count-- // the last star belongs to the group
	}
	g.at += count
	startsName := before == "" || strings.ContainsAny(before[len(before)-1:], "/{,(|")
	switch {
	case g.dialect == gobwas:
		return anyText
	case count != 2 || !startsName:
		return inName
	case strings.HasPrefix(after, "/"):
		g.at++
		return anyDepth
	case after == "" || strings.ContainsAny(after[:1], "},)|"):
		return anyText
	}
	return inName
}
