package scan

import "strings"

type debugFinder struct{ extra []Pattern }

// Debug returns a Finder for debug calls: the built-in ones, and extra.
func Debug(extra []Pattern) Finder { return debugFinder{extra} }

func (f debugFinder) Find(path string, text []byte) []Hit {
	s := newSource(path, text)
	calls := map[string]string{"go": "println spew.Dump", "javascript": "console.log console.debug console.trace console.dir debugger", "python": "breakpoint pprint pdb.set_trace"}
	searches := s.patternSearches(path, f.extra)
	for _, word := range strings.Fields(calls[s.language()]) {
		searches = append(searches, func(from int) (int, string) {
			for i := s.index(from, word); i >= 0; i = s.index(i+1, word) {
				if s.wholeWord(i, i+len(word)) && s.at(i-1) != '.' && s.inCode(i) {
					return i, word
				}
			}
			return -1, ""
		})
	}
	return s.collect(searches)
}
