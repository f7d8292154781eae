package statement

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// paragraph is the markup of a passage's lines, joined by line feeds.
type paragraph struct {
	markup string
	spans  []markdown.Span
	starts []int
	// text is all of it without markup.
	text string
}

// segment is a part of a paragraph that can be replaced without harm to the markup around it.
type segment struct {
	from, to int
	text     string
}

func newParagraph(p *spec.Passage) *paragraph {
	g := &paragraph{spans: p.Source, text: p.Text}
	var b strings.Builder
	for i, span := range g.spans {
		if i > 0 {
			b.WriteByte('\n')
		}
		g.starts = append(g.starts, b.Len())
		b.WriteString(span.Markup)
	}
	g.markup = b.String()
	return g
}

func (g *paragraph) position(offset int) markdown.Position {
	i, _ := slices.BinarySearch(g.starts, offset+1)
	return g.spans[i-1].At(offset - g.starts[i-1])
}

func plain(markup string) string {
	return markdown.Plain(strings.TrimSuffix(strings.ReplaceAll(markup, "\\\n", "\n"), "\\"))
}

// parts divides a paragraph into what is asked as one: a labelled field, or a sentence with those that lean on it.
func (g *paragraph) parts(divided bool) (parts []segment) {
	if !divided {
		return g.regions()
	}
	for _, region := range g.regions() {
		for _, field := range g.fields(region) {
			isField := g.hasLabel(field.from)
			for i, sentence := range g.sentences(field) {
				if last := len(parts) - 1; i > 0 && (isField || leans().MatchString(sentence.text)) {
					parts[last] = segment{parts[last].from, sentence.to, parts[last].text + " " + sentence.text}
				} else {
					parts = append(parts, sentence)
				}
			}
		}
	}
	return parts
}

var leans = words.Pattern(`^(?:Its?|They|Their|Otherwise|Then|However|But|Except|Unless|Instead)\b`)

var checkbox = words.Pattern(`^\[[ xX]\]\s+`)

// regions returns the parts of a paragraph that are neither a checkbox nor the note of a denial.
func (g *paragraph) regions() []segment {
	var all []segment
	add := func(from, to int) {
		part := g.markup[from:to]
		from += len(part) - len(strings.TrimLeft(part, " \t\n"))
		part = strings.Trim(part, " \t\n")
		if len(part) == len(g.markup) {
			all = append(all, segment{from, to, g.text})
		} else if part != "" {
			all = append(all, segment{from, from + len(part), plain(part)})
		}
	}
	at := len(checkbox().FindString(g.markup))
	for _, part := range spec.Undenied(g.markup[at:]) {
		add(at+part[0], at+part[1])
	}
	return all
}

// cut divides a segment at those offsets that lie outside all markup, so that the parts read as the whole does.
func (g *paragraph) cut(whole segment, offsets []int, complete func(text string) bool) []segment {
	const patience = 24
	var parts []segment
	failed := 0
	for _, at := range offsets {
		if at <= whole.from || failed > patience {
			continue
		}
		markup := strings.TrimRight(g.markup[whole.from:at], " \t\n")
		text := plain(markup)
		rest, same := strings.CutPrefix(whole.text, text)
		if !same || text == "" || rest == "" || unclosed(markup) || !complete(text) {
			failed++
			continue
		}
		length := len(strings.TrimRight(strings.TrimSuffix(markup, "\\"), " "))
		parts = append(parts, segment{whole.from, whole.from + length, text})
		whole.from = whole.to - len(strings.TrimLeft(g.markup[at:whole.to], " \t\n"))
		whole.text = strings.TrimSpace(rest)
		failed = 0
	}
	return append(parts, whole)
}

var openingTag = words.Pattern(`(?i)<(?:a|b|i|s|u|em|strong|del|strike|ins|mark|code|kbd|span|sub|sup|small)[\s>]`)

// unclosed finds what reads the same when it is cut: brackets, links by reference, and HTML.
func unclosed(markup string) bool {
	opens := strings.Count(markup, "(") > strings.Count(markup, ")") ||
		strings.Count(markup, "[") > strings.Count(markup, "]")
	return opens ||
		strings.Contains(markup, "<") && len(openingTag().FindAllStringIndex(markup, -1)) > strings.Count(markup, "</")
}

var boldLabel = words.Pattern(`^(?:(?:\*\*|__)[^*\n]{1,60}?(?:[:：] ?(?:\*\*|__)|(?:\*\*|__)(?: \([^()]*\))?[:：])|` +
	`(?:Q|A|Question|Answer|Decision|Status|Assumed|Inferred)\d*: )`)

func (g *paragraph) hasLabel(at int) bool {
	return boldLabel().MatchString(g.markup[at:min(at+120, len(g.markup))])
}

// fields divides a segment before each line that starts with a label.
func (g *paragraph) fields(whole segment) []segment {
	var offsets []int
	for _, start := range g.starts[1:] {
		if whole.from < start && start < whole.to && g.hasLabel(start) {
			offsets = append(offsets, start)
		}
	}
	return g.cut(whole, offsets, func(string) bool { return true })
}

var sentenceEnd = words.Pattern(`[.?!][*_~"”’)]*\s|。`)

// sentences divides a segment where its plain text has a new sentence.
func (g *paragraph) sentences(whole segment) []segment {
	sentences := english.Sentences(whole.text)
	if len(sentences) < 2 {
		return []segment{whole}
	}
	var offsets []int
	for _, end := range sentenceEnd().FindAllStringIndex(g.markup[whole.from:whole.to], -1) {
		offsets = append(offsets, whole.from+end[1])
	}
	return g.cut(whole, offsets, func(text string) bool {
		return slices.ContainsFunc(sentences, func(sentence string) bool { return strings.HasSuffix(text, sentence) })
	})
}
