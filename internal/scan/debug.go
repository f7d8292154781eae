package scan

import "github.com/preflight/preflight/internal/lex"

// Debug returns a Finder for debug calls in code: each language's own, and those of extra.
func Debug(extra []Pattern) Finder {
	return func(path string, text []byte) []Hit {
		s := newSource(path, text)
		return s.collect(append(s.callSearches(s.calls(debugCalls)), s.patternSearches(path, extra)...))
	}
}

func (s *source) callSearches(calls []call) []search {
	var searches []search
	for _, c := range calls {
		if s.shadows(c) {
			continue
		}
		searches = append(searches, func(from int) (int, string) {
			for i := s.index(from, c.name); i >= 0; i = s.index(i+len(c.name), c.name) {
				if what := s.matchCall(c, i); what != "" {
					return i, what
				}
			}
			return -1, ""
		})
	}
	return searches
}

// shadows reports whether the file declares its own function of c's name.
func (s *source) shadows(c call) bool {
	if c.shadow == "" {
		return false
	}
	declaration := c.shadow + c.name + "("
	for i := s.index(0, declaration); i >= 0; i = s.index(i+1, declaration) {
		if s.inCode(i) {
			return true
		}
	}
	return false
}

// matchCall returns the name of the call whose first word is at start, or "".
func (s *source) matchCall(c call, start int) string {
	what, end := c.name, start+len(c.name)
	if !s.wholeWord(start, end) || s.at(end) == '$' || !s.inCode(start) {
		return ""
	}
	if c.members != "" {
		dot := s.next(end)
		if s.has(dot, "?.") || s.has(dot, "!.") || s.has(dot, "&.") {
			dot++
		}
		if s.at(dot) != '.' {
			return ""
		}
		end = s.next(dot + 1)
		member := s.wordAt(end)
		if !lex.Listed(member, c.members) {
			return ""
		}
		what, end = what+"."+member, end+len(member)
	}
	if s.isDeclaration(start) || !c.method && !s.standsAlone(start, c.via) || !c.form(s, start, end) {
		return ""
	}
	return what
}

func (s *source) isDeclaration(start int) bool {
	p := s.previous(start)
	if s.at(p) == '&' {
		p = s.previous(p) // PHP's "function &name"
	}
	const keywords = "def defp defmacro defmacrop defdelegate func function fun fn class new void macro_rules"
	return s.sameLine(p, start) && lex.Listed(s.wordEndingAt(p), keywords)
}

// standsAlone reports whether the name at start is not a variable, a symbol
// or a member of anything but one of via.
func (s *source) standsAlone(start int, via string) bool {
	before := s.at(start - 1)
	switch {
	case before == '$' || before == '#', before == '@' && !s.speaks("php"):
		return false
	case before == '\\':
		return !isWordByte(s.at(start - 2)) // PHP's global namespace, or another
	case before == ':' && s.at(start-2) != ':' && s.speaks("ruby elixir lua"):
		return false
	}
	p := s.previous(start)
	switch {
	case p < 0 || !s.inCode(p):
		return true
	case s.has(p-1, "::"), s.has(p-1, "->") && s.speaks("php c"):
		p--
	case s.at(p) != '.' || s.at(p-1) == '.':
		return true
	case s.speaks("php") && s.at(start+len(s.wordAt(start))) == '(':
		return true // the dot joins strings
	}
	owner := s.wordEndingAt(s.previous(p))
	if owner == "" && oneOf(s.at(p-1), "?!") {
		owner = s.wordEndingAt(p - 2)
	}
	if owner != "" && isDigit(owner[0]) && !s.sameLine(p, start) {
		return true // the dot ends a number on the line above
	}
	return lex.Listed(owner, via) || s.speaks("rust") && owner == ""
}
