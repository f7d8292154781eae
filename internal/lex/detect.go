package lex

import (
	"bytes"
	"path"
	"strings"
	"sync"
)

// maxShebang is the most of a "#!" line that Linux reads.
const maxShebang = 256

// registry indexes the languages on first use, so that nothing is built until a file is scanned.
var registry struct {
	once                         sync.Once
	byExt, byFile, byInterpreter map[string]*Language
}

func index() {
	r := &registry
	r.byExt, r.byFile, r.byInterpreter = map[string]*Language{}, map[string]*Language{}, map[string]*Language{}
	languages := table()
	for i := range languages {
		lang := &languages[i]
		lang.findStarts()
		for ext := range strings.FieldsSeq(lang.exts) {
			r.byExt[ext] = lang
		}
		for name := range strings.FieldsSeq(lang.interpreters) {
			r.byInterpreter[name] = lang
		}
		for name := range strings.FieldsSeq(lang.files) {
			r.byFile[name] = lang
		}
	}
}

func (lang *Language) findStarts() {
	starts := lang.specialAt + lang.line
	for _, b := range lang.blocks {
		starts += b.open[:1]
	}
	for _, q := range lang.quotes {
		starts += q.open[:1]
	}
	for _, c := range []byte(starts) {
		lang.starts[c] = true
	}
	lang.starts['\n'] = true // where a here-document's body begins
}

// byExtension returns the language that an embedded block is written in.
func byExtension(ext string) *Language { return registry.byExt[ext] }

// Detect returns the language of a file from its slash-separated path, in any
// letter case, or else from its "#!" line. It returns nil if neither is known.
func Detect(file string, text []byte) *Language {
	registry.once.Do(index)
	name := strings.ToLower(path.Base(file))
	if lang := registry.byFile[name]; lang != nil {
		return lang
	}
	ext := strings.TrimPrefix(path.Ext(name), ".")
	if inner := path.Ext(strings.TrimSuffix(name, "."+ext)); inner != "" && registry.byExt[inner[1:]+"."+ext] != nil {
		return registry.byExt[inner[1:]+"."+ext]
	}
	lang := registry.byExt[ext]
	if ext == "ts" && bytes.HasPrefix(text, []byte("<?xml")) {
		return registry.byExt["xml"] // Qt's translations
	}
	if lang != nil && lang.islands != nil {
		template := *lang
		template.host = hostOf(strings.TrimSuffix(name, "."+ext), text)
		return &template
	}
	if lang != nil && ext != "txt" {
		return lang
	}
	if i := strings.IndexAny(name, ".-_"); i > 0 && registry.byFile[name[:i+1]+"*"] != nil {
		return registry.byFile[name[:i+1]+"*"]
	}
	if lang != nil {
		return lang
	}
	if bytes.HasPrefix(text, []byte("<?php")) {
		return registry.byExt["php"]
	}
	program := interpreter(text)
	if ext == "ipynb" && Listed(program, "r julia") {
		program = "python" // which has their comments and strings
	}
	return registry.byInterpreter[program]
}

// hostOf returns the language that a template makes: by the rest of its name, as
// in app.yml.j2, or else HTML if it has tags. It returns nil if neither tells.
func hostOf(name string, text []byte) *Language {
	host := Detect(name, text)
	switch {
	case host != nil && host.islands == nil:
		return host
	case path.Ext(name) == "" && (bytes.Contains(text, []byte("</")) || bytes.Contains(text, []byte("<!"))):
		return byExtension("html")
	}
	return nil
}

// interpreter returns the program that a "#!" line runs, without its version.
func interpreter(text []byte) string {
	line, found := bytes.CutPrefix(text[:min(len(text), maxShebang)], []byte("#!"))
	if !found {
		return ""
	}
	line, _, _ = bytes.Cut(line, []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		name := path.Base(word)
		if name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return strings.TrimRight(name, "0123456789.")
		}
	}
	return ""
}
