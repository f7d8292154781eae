package scan

type markerFinder struct{ words []string }

// Markers returns a Finder for words that mark unfinished work in comments.
func Markers(words []string) Finder { return markerFinder{words} }

func (f markerFinder) Find(path string, text []byte) []Hit {
	s := newSource(path, text)
	var searches []search
	for _, word := range f.words {
		searches = append(searches, func(from int) (int, string) {
			for i := s.index(from, word); i >= 0 && word != ""; i = s.index(i+1, word) {
				if s.wholeWord(i, i+len(word)) && s.inComment(i) {
					return i, word
				}
			}
			return -1, ""
		})
	}
	return s.collect(searches)
}
