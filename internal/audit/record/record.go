// Package record puts the audit's text into files that may hold other people's, and keeps theirs.
package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/audit/edit"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const (
	begin = "<!-- preflight audit: begin. It rewrites this block; write your own text above or below. -->"
	end   = "<!-- preflight audit: end "
)

var (
	marks   = words.Pattern(`(?m)^ {0,3}<!-- preflight audit: (begin|end)\b ?(\w*).*$`)
	padding = words.Pattern(`[\s\\]+|-{2,}`)
)

// report is a file, cut at our block.
type report struct {
	document *markdown.Document
	text     string
	// from and to enclose the block with its marks. They are the end of the text if there is none.
	from, to     int
	body, digest string
}

func readReport(data []byte) (*report, error) {
	document, err := markdown.Decode(data)
	if err != nil {
		return nil, err
	}
	r := &report{document: document, text: document.Text()}
	found := marks().FindAllStringSubmatchIndex(r.text, -1)
	word := func(i int) string { return r.text[found[i][2]:found[i][3]] }
	switch {
	case len(found) == 0:
		r.from, r.to = len(r.text), len(r.text)
	case len(found) != 2 || word(0) != "begin" || word(1) != "end":
		return nil, errors.New("its marks \"preflight audit: begin\" and \"end\" are not one pair")
	default:
		r.from, r.to = found[0][0], found[1][1]
		r.body, r.digest = r.text[found[0][1]:found[1][0]], r.text[found[1][4]:found[1][5]]
	}
	return r, nil
}

// digest does not copy the body, which may be three times the size of the documents.
func digest(body []byte) string {
	body = bytes.TrimSpace(body)
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%d:", len(body))
	sum.Write(body)
	sum.Write([]byte("\n"))
	return hex.EncodeToString(sum.Sum(nil))[:12]
}

// Frame is what stands around a block that is as we wrote it, and that block's digest.
type Frame struct{ before, after, digest string }

// FrameOf cuts a report without parsing it, so that a large one is never held twice.
// It fails for a block that was edited or saved in another way, which is for [Report].
func FrameOf(data []byte) (Frame, bool) {
	if len(data) == 0 {
		return Frame{after: "\n"}, true
	}
	before, rest, _ := bytes.Cut(data, []byte(begin+"\n\n"))
	body, rest, _ := bytes.Cut(rest, []byte("\n"+end))
	sum, after, _ := bytes.Cut(rest, []byte(" -->"))
	f := Frame{string(before), string(after), string(sum)}
	alone := !strings.Contains(f.before+f.after, "<!-- preflight audit:")
	return f, alone && (f.before == "" || strings.HasSuffix(f.before, "\n")) && f.digest == digest(body)
}

// Fill returns the report with a new body, and that body. The report is nil if it is as it was.
func (f Frame) Fill(write func(*bytes.Buffer)) (report, body []byte) {
	out := bytes.NewBufferString(f.before + begin + "\n\n")
	from := out.Len()
	write(out)
	to, sum := out.Len(), digest(out.Bytes()[from:])
	out.WriteString("\n" + end + sum + " -->" + f.after)
	if sum == f.digest {
		return nil, out.Bytes()[from:to]
	}
	return out.Bytes(), out.Bytes()[from:to]
}

// Report returns a file with this body in our block. Lines that someone wrote into the
// block move below it; earlier is the body that we may have written last.
func Report(data []byte, body, earlier string) ([]byte, error) {
	r, err := readReport(data)
	if err != nil {
		return nil, err
	}
	block := begin + "\n\n" + body + "\n" + end + digest([]byte(body)) + " -->"
	switch {
	case r.from == r.to:
		block = gapAfter(r.text) + block + "\n"
	case digest([]byte(r.body)) != r.digest:
		if kept := foreign(r.body, body+earlier); kept != "" {
			block += "\n\n" + kept
		}
	}
	if block == r.text[r.from:r.to] {
		return data, nil
	}
	return edit.Apply(r.document, []edit.Splice{{From: r.from, To: r.to, Markup: block}})
}

// foreign returns the lines of a text that ours lacks, whatever a formatter did to their spacing.
func foreign(text, ours string) string {
	known := map[string]bool{"": true}
	for line := range strings.Lines(ours) {
		known[padding().ReplaceAllString(line, "")] = true
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		switch bare := padding().ReplaceAllString(line, ""); {
		case !known[bare]:
			kept.WriteString(line)
		case kept.Len() > 0 && !strings.HasSuffix(kept.String(), "\n\n"):
			kept.WriteString("\n")
		}
	}
	return strings.TrimRight(kept.String(), "\n")
}

// gapAfter returns what it takes to start a block after a text.
func gapAfter(text string) string {
	switch {
	case text == "", strings.HasSuffix(text, "\n\n"):
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	}
	return "\n\n"
}

// OnlyOurReport reports whether two versions of the report differ in nothing but our block.
func OnlyOurReport(old, changed []byte) bool {
	outside := func(data []byte) (string, bool) {
		r, err := readReport(data)
		if err != nil {
			return "", false
		}
		return strings.TrimSpace(r.text[:r.from]) + strings.TrimSpace(r.text[r.to:]), true
	}
	before, _ := outside(old)
	after, ok := outside(changed)
	return ok && before == after
}

const (
	logTitle  = "# Product decisions\n\nEach verdict of `preflight audit` (stage 02-verify-plan), the oldest first.\n\n"
	logHeader = "| Timestamp | Statement | Verdict | Notes |\n|---|---|---|---|\n"
)

var (
	// likeOurs is the header of a table that our rows fit.
	likeOurs = words.Pattern(`(?i)^\|[ *]*(?:time|date|when)[^|]*\|[^|]*(?:id|statement)[^|]*\|[^|]*(?:verdict|decision)[^|]*\|[^|]*\|\s*$`)
	ourRow   = words.Pattern(`^\| \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ \| (?:S\d+\.\d+|[SF]-\w+|all) \| \w+ \| .* \|\n$`)
)

func decode(data []byte) (*markdown.Document, string, error) {
	document, err := markdown.Decode(data)
	if err != nil {
		return nil, "", err
	}
	return document, document.Text(), nil
}

// Count says how often the log has a row.
func Count(log []byte, row string) (int, error) {
	_, text, err := decode(log)
	return strings.Count(text, row), err
}

// Append returns the log with rows added at its end: to its last table if they fit it, or else to a new one.
func Append(log []byte, rows []string) ([]byte, error) {
	document, text, err := decode(log)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	first := len(lines)
	for first > 0 && strings.HasPrefix(lines[first-1], "|") {
		first--
	}
	lead := ""
	switch {
	case text == "":
		lead = logTitle + logHeader
	case first == len(lines) || !likeOurs().MatchString(lines[first]):
		lead = gapAfter(text) + logHeader
	case !strings.HasSuffix(text, "\n"):
		lead = "\n"
	}
	added := lead + strings.Join(rows, "\n") + "\n"
	return edit.Apply(document, []edit.Splice{{From: len(text), To: len(text), Markup: added}})
}

// HasOurRows reports whether an audit has written to a log.
func HasOurRows(log []byte) bool {
	_, text, _ := decode(log)
	return slices.ContainsFunc(slices.Collect(strings.Lines(text)), ourRow().MatchString)
}

// OnlyOurRows reports whether a log is an older one with nothing but our rows added.
func OnlyOurRows(old, changed []byte) bool {
	_, before, _ := decode(old)
	_, after, err := decode(changed)
	added, ok := strings.CutPrefix(after, before)
	frame := slices.Collect(strings.Lines(logTitle + logHeader))
	for line := range strings.Lines(added) {
		ok = ok && (slices.Contains(frame, line) || ourRow().MatchString(line))
	}
	return ok && err == nil
}

var (
	adrName = words.Pattern(`(?i)^((?:adr|dr|decision)[-_ ]?|)(\d{1,6})(?:([-_ ]).*)?\.(?:md|markdown|rst|adoc|txt)$`)
	dated   = words.Pattern(`^(?:19|20)\d\d[-_]?\d\d[-_]?\d\d`)
)

// NextADR names the ADR that follows those with these file names, in the style of the last one.
func NextADR(names []string, title string) (label, name string) {
	prefix, last, width, separator := "ADR-", -1, 3, "-"
	for _, name := range names {
		match := adrName().FindStringSubmatch(name)
		if match == nil || dated().MatchString(name) {
			continue
		}
		if number, _ := strconv.Atoi(match[2]); number > last {
			prefix, last, width, separator = match[1], number, len(match[2]), "-"
			if match[3] == "_" {
				separator = "_"
			}
		}
	}
	number := fmt.Sprintf("%0*d", width, max(last, 0)+1)
	const longest = 60
	slug := claimid.Slug(title)
	if len(slug) > longest {
		slug = strings.ToValidUTF8(slug[:longest], "")
		if cut := strings.LastIndexByte(slug, '-'); cut > longest/2 {
			slug = slug[:cut]
		}
	}
	name = prefix + number + separator + strings.ReplaceAll(slug, "-", separator)
	return "ADR-" + number, strings.TrimSuffix(name, separator) + ".md"
}
