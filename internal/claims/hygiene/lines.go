package hygiene

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/stock"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// The limits of a scan. Source code past one of them is a finding.
const (
	maxFileSize = 32 << 20
	// maxNotebookSize leaves room for outputs, which are not scanned.
	maxNotebookSize = 128 << 20
	maxHits         = scan.MaxHits
)

// maxQuoted is how much of a line a finding shows.
const maxQuoted = 160

// search is one check's look at a change.
type search struct {
	change     Change
	check      preflight.Check
	settings   config.Check
	find       scan.Finder
	candidates []*candidate
	scanned    int
	outcome    Outcome
}

// candidate is a file with hits that may be new.
type candidate struct {
	entry git.Entry
	// keys and lines cover all its hits.
	keys  keySet
	lines []occurrence
	// open holds, by line, the hits that nothing has accounted for yet.
	open map[int]hit
}

type hit struct {
	text string
	// waiver names what sets the hit aside, if anything does.
	waiver string
}

func newSearch(change Change, check preflight.Check, settings config.Check) *search {
	s := &search{change: change, check: check, settings: settings}
	if check == preflight.Todo {
		s.find = scan.Markers(settings.Markers)
		return s
	}
	var patterns []scan.Pattern
	for _, pattern := range settings.Patterns {
		// As in every other glob, a folder stands for what is in it.
		below := scan.Pattern{Glob: pattern.Glob + "/**", Regexp: pattern.Regexp}
		patterns = append(patterns, scan.Pattern(pattern), below)
	}
	s.find = scan.Debug(patterns)
	return s
}

func scanFile(file *source, attributes attributeReaders, searches []*search) error {
	path := file.entry.Path
	for _, s := range searches {
		if s.change.Cleared[clearance{s.check, file.entry}] {
			s.scanned++
			continue
		}
		reason, err := s.leftOut(file, attributes)
		switch {
		case err != nil:
			return err
		case reason != "":
			s.outcome.note(preflight.Finding{File: path, Message: "left out: " + reason})
		case file.unreadable:
			s.unscanned(path, "it cannot be read as text")
			s.outcome.hint("to have a file scanned, save it as UTF-8")
		case file.tooLarge():
			s.unscanned(path, "it "+overLimit(file.size, file.limit()))
		default:
			s.scan(file)
		}
	}
	return nil
}

func (s *search) unscanned(path, why string) {
	s.outcome.find(preflight.Finding{File: path, Message: "not scanned: " + why})
	s.outcome.hint("to leave a file out, mark it linguist-generated in .gitattributes, " +
		"or add it to exclude under [checks." + string(s.check) + "]")
}

func (s *search) scan(file *source) {
	s.scanned++
	hits := s.find(file.entry.Path, file.text)
	if len(hits) == 0 {
		if s.change.Cleared != nil {
			s.change.Cleared[clearance{s.check, file.entry}] = true
		}
		return
	}
	found := &candidate{entry: file.entry, keys: keySet{}, open: map[int]hit{}}
	// Any line of such a file may hold a part of the key.
	hasKey := len(stock.Keys(file.whole)) > 0
	pending, number := hits[:min(len(hits), maxHits)], 0
	for line := range bytes.Lines(file.text) {
		number++
		if len(pending) == 0 || pending[0].Line != number {
			continue
		}
		h := pending[0]
		pending = pending[1:]
		key, _ := keyOf(line)
		line = bytes.TrimSpace(line)
		waiver := ""
		if h.Waived {
			waiver = "preflight:allow"
		} else if slices.ContainsFunc(s.settings.Allow, func(allow *regexp.Regexp) bool { return allow.Match(line) }) {
			waiver = "an allow pattern"
		}
		found.keys[key] = struct{}{}
		text := "the line is not shown, since the file holds a private key"
		if !hasKey {
			text = quote(line, h.What)
		}
		found.open[number] = hit{text, waiver}
	}
	found.lines = occurrences(file.text, hits, found.keys)
	if len(hits) > maxHits {
		s.unscanned(file.entry.Path, fmt.Sprintf("it has more than the limit of %d matching lines", maxHits))
		return
	}
	s.candidates = append(s.candidates, found)
}

// quote returns the part of a line that shows the hit.
func quote(line []byte, what string) string {
	prefix := ""
	if at := bytes.Index(line, []byte(what)); at > maxQuoted-len(what) {
		prefix, line = "...", line[max(0, at-maxQuoted/4):]
	}
	return prefix + words.Clip(string(bytes.ToValidUTF8(line[:min(len(line), 2*maxQuoted)], nil)), maxQuoted)
}

func (s *search) conclude() Outcome {
	unscanned, waived := s.outcome.Count, 0
	for _, file := range s.candidates {
		for _, line := range file.lines {
			h, open := file.open[line.line]
			finding := preflight.Finding{File: file.entry.Path, Line: line.line, Message: h.text}
			switch {
			case !open:
			case h.waiver != "":
				waived++
				finding.Message = "waived by " + h.waiver + ": " + h.text
				s.outcome.note(finding)
				if waived <= MaxFindings {
					s.outcome.Waived = append(s.outcome.Waived, finding)
				}
			default:
				s.outcome.find(finding)
			}
		}
	}
	noun := "new marker"
	if s.check == preflight.Debug {
		noun = "new debug statement"
	}
	switch added := s.outcome.Count - unscanned; {
	case added > 0:
		s.outcome.Summary = words.Count(added, noun)
		s.outcome.hint("to keep one, put preflight:allow in a comment on its line")
	case unscanned > 0:
		s.outcome.Summary = words.Count(unscanned, "file") + " not scanned"
	default:
		s.outcome.Summary = words.Count(s.scanned, "file") + " scanned"
	}
	if waived > 0 {
		s.outcome.Summary += fmt.Sprintf(", %d waived", waived)
	}
	return s.outcome
}
