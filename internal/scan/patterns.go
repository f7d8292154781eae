package scan

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/internal/lex"
)

// maxWhat bounds how much of a pattern's match a Hit quotes.
const maxWhat = 60

// Pattern is a project's own debug call.
type Pattern struct {
	// Glob is a doublestar glob on the path. An empty one matches every file.
	Glob string
	// Regexp is tried on each line, without its ending. The match counts if
	// it starts in code.
	Regexp *regexp.Regexp
}

func (s *source) patternSearches(path string, patterns []Pattern) []search {
	var searches []search
	for _, p := range patterns {
		if p.Glob != "" && !doublestar.MatchUnvalidated(p.Glob, path) {
			continue
		}
		searches = append(searches, func(from int) (int, string) { return s.findPattern(p.Regexp, from) })
	}
	return searches
}

func (s *source) findPattern(re *regexp.Regexp, from int) (int, string) {
	prefix, _ := re.LiteralPrefix()
	for from < len(s.text) {
		candidate := s.index(from, prefix)
		if candidate < 0 {
			break
		}
		from += bytes.LastIndexByte(s.text[from:candidate], '\n') + 1
		end := s.lineEnd(from)
		line := bytes.TrimSuffix(s.text[from:end], []byte("\r"))
		if start, stop := s.matchInCode(re, from, from+len(line)); start >= 0 {
			what := s.text[start:min(stop, start+maxWhat)]
			return start, strings.TrimRight(strings.ToValidUTF8(string(what), ""), "( \t")
		}
		from = end + 1
	}
	return -1, ""
}

// matchInCode returns the first match in text[from:end] that starts in code.
// Leading blanks do not count as its start: indentation is always code.
func (s *source) matchInCode(re *regexp.Regexp, from, end int) (start, stop int) {
	// Greedy matches that start in strings could be retried without end on a
	// huge line. Past this budget the line is reported instead.
	budget := 4*(end-from) + 1<<16
	for from < end {
		m := re.FindIndex(s.text[from:end])
		if m == nil {
			break
		}
		start, stop = from+m[0], from+m[1]
		for start < stop-1 && isBlank(s.text[start]) {
			start++
		}
		if start == end {
			break
		}
		budget -= m[1]
		if s.inCode(start) || budget < 0 {
			return start, stop
		}
		next := start + 1
		for next < end && s.kind(next) != lex.Code {
			next++
		}
		// Resume one byte early, so that ^ and \b see what precedes the code.
		from = max(next-1, start+1)
	}
	return -1, -1
}
