package testcode

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
)

// TrailerKey starts the line of a commit message that accepts a change to a test.
const TrailerKey = "Changes-test"

// Trailer is one "Changes-test: NAME: reason".
type Trailer struct {
	// Commit is empty for a message that is not committed yet.
	Commit string
	// Text is all that follows the key. A name may hold a colon too, so only a test can tell where it ends.
	Text string
}

// Trailers are in the order in which they were written.
type Trailers []Trailer

// Acceptance is a trailer as it reads for one test.
type Acceptance struct{ Commit, Name, Reason string }

// ReadTrailers reads the messages of the commits that the tips have and the excluded commits do not.
func ReadTrailers(ctx context.Context, repo *git.Repo, tips, excluded []string) (Trailers, error) {
	if len(tips) == 0 {
		return nil, nil
	}
	excluded = slices.DeleteFunc(slices.Clone(excluded), func(commit string) bool { return commit == "" })
	messages, err := repo.Messages(ctx, tips, excluded)
	var trailers Trailers
	for _, message := range messages {
		trailers = append(trailers, ParseTrailers(message.Commit, message.Text)...)
	}
	return trailers, err
}

// ParseTrailers reads one message. Unlike git, it looks in every paragraph and
// allows an indent, because a squash merge leaves trailers like that.
func ParseTrailers(commit, message string) Trailers {
	var trailers Trailers
	const closed = -1
	openIndent := closed
	for line := range strings.Lines(string(textfile.Decode([]byte(message)))) {
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		key, value, hasColon := strings.Cut(text, ":")
		switch {
		case hasColon && strings.EqualFold(strings.TrimSpace(key), TrailerKey):
			trailers = append(trailers, Trailer{commit, strings.TrimSpace(value)})
			openIndent = indent
		case text != "" && openIndent != closed && indent > openIndent:
			last := &trailers[len(trailers)-1]
			last.Text = strings.TrimSpace(last.Text + " " + text)
		default:
			openIndent = closed
		}
	}
	return trailers
}

// Accepts returns the newest trailer that names a test and gives a reason. The test's name comes in
// the parts that are known of it, outermost first: file or package, suite, test. See [Names].
func (t Trailers) Accepts(test ...string) (Acceptance, bool) {
	for _, trailer := range slices.Backward(t) {
		for _, reading := range slices.Backward(trailer.readings()) {
			if Names(reading.Name, test...) {
				return reading, true
			}
		}
	}
	return Acceptance{}, false
}

// Faults has a sentence on each trailer that lacks a name or a reason.
func (t Trailers) Faults() (faults []string) {
	const problem = "the trailer %.300q accepts nothing: it needs a name, a colon and a reason of your own"
	for _, trailer := range t {
		if len(trailer.readings()) == 0 {
			faults = append(faults, fmt.Sprintf(problem, trailer.Text))
		}
	}
	return faults
}

// endsInPlaceholder reports whether the reason is still the word that our hints have in its place.
func endsInPlaceholder(text string) bool {
	last := text[strings.LastIndex(text, ":")+1:]
	isSign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.EqualFold(strings.TrimFunc(last, isSign), "reason")
}

// readings lists the ways to split the trailer, shortest name first.
func (t Trailer) readings() []Acceptance {
	const maxColonsInName = 16
	if endsInPlaceholder(t.Text) {
		return nil
	}
	var readings []Acceptance
	parts := strings.SplitN(t.Text, ": ", maxColonsInName+2)
	for i := 1; i < len(parts); i++ {
		name := strings.TrimSpace(strings.Join(parts[:i], ": "))
		reason := strings.TrimSpace(strings.Join(parts[i:], ": "))
		if name != "" && reason != "" {
			readings = append(readings, Acceptance{t.Commit, name, reason})
		}
	}
	return readings
}
