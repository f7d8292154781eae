package lex

import (
	"path"
	"slices"
	"strings"
)

// Language is the lexical syntax of one family of files.
type Language struct {
	// Name is the language's lower-case name, such as "javascript".
	Name   string
	exts   string
	lines  []string
	blocks []block
	quotes []string
	stops  [256]bool
}

type block struct{ open, close string }

// Detect returns the language of a file, or nil if it is not known.
func Detect(file string, _ []byte) *Language {
	slashes, stars, hash := []string{"//"}, []block{{"/*", "*/"}}, []string{"#"}
	for _, lang := range []Language{
		{Name: "go", exts: ".go", lines: slashes, blocks: stars, quotes: []string{`"`, "'", "`"}},
		{Name: "javascript", exts: ".js .jsx .ts .tsx .mjs .cjs", lines: slashes, blocks: stars, quotes: []string{`"`, "'", "`"}},
		{Name: "python", exts: ".py", lines: hash, quotes: []string{`"""`, "'''", `"`, "'"}},
	} {
		if slices.Contains(strings.Fields(lang.exts), strings.ToLower(path.Ext(file))) {
			for _, c := range []byte("/#\"'`") {
				lang.stops[c] = true
			}
			return &lang
		}
	}
	return nil
}
