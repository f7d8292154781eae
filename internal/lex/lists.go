package lex

import "strings"

// A list is a string of words with single spaces between them. Unlike a slice or a map, it costs nothing at start-up.

// Listed reports whether a word is in a list.
func Listed[T string | []byte](word T, list string) bool {
	if len(word) == 0 {
		return false
	}
	for start, end := 0, len(word); end <= len(list); start, end = start+1, end+1 {
		if list[start] != word[0] || start > 0 && list[start-1] != ' ' {
			continue
		}
		if (end == len(list) || list[end] == ' ') && list[start:end] == string(word) {
			return !strings.Contains(list[start:end], " ")
		}
	}
	return false
}

// HasListedPrefix reports whether a word starts with any in a list.
func HasListedPrefix(word, list string) bool { return hasListed(word, list, strings.HasPrefix) }

// HasListedSuffix reports whether a word ends with any in a list.
func HasListedSuffix(word, list string) bool { return hasListed(word, list, strings.HasSuffix) }

func hasListed(word, list string, has func(word, part string) bool) bool {
	for part := range strings.SplitSeq(list, " ") {
		if has(word, part) {
			return true
		}
	}
	return false
}
