package tasks

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// role is what a label introduces. Of the three that name a command, the first that a task has counts.
type role uint8

const (
	otherRole role = iota
	verifyRole
	verificationRole
	testsRole
	statusRole
	reasonRole
	// remarkRole goes on from the field before it.
	remarkRole
)

// ourReason is the label that we write.
const ourReason = "Block reason"

func roleOf(label string) role {
	name, _, _ := strings.Cut(strings.ToLower(label), "(")
	switch strings.Join(strings.Fields(name), " ") {
	case "verify", "verify command", "verify with", "verify by", "verification command", "验证",
		"also verify", "then verify":
		return verifyRole
	case "verification", "verification commands", "validate", "validation":
		return verificationRole
	case "tests", "test", "test command":
		return testsRole
	case "status", "状态":
		return statusRole
	case "block reason", "blocked reason", "blocked", "blocked by", "blocked on",
		"blocked because", "blocker", "reason":
		return reasonRole
	case "expected", "expect", "expected output", "expected result":
		return remarkRole
	}
	return otherRole
}

func (r role) namesCommand() bool { return r == verifyRole || r == verificationRole || r == testsRole }

// field is a label and its value.
type field struct {
	role role
	name string
	// label is the label with its marks; empty for a heading or a cell.
	label markdown.Span
	line  int
	// value has a span for each line; none if nothing follows the label.
	value []markdown.Span
	// first and last say whether it opens and ends its line.
	first, last bool
	// after are the blocks that follow it, up to the next heading, and depth is how deeply its own is nested.
	after []entry
	depth int
}

func (f *field) known() bool { return f.role != otherRole }

func (f *field) markup() string { return joinLines(f.value) }

func joinLines(lines []markdown.Span) string {
	texts := make([]string, len(lines))
	for i, span := range lines {
		texts[i] = span.Markup
	}
	return strings.Join(texts, " ")
}

func (f *field) add(span markdown.Span) {
	text := strings.TrimLeft(span.Markup, " \t")
	span = from(span, len(span.Markup)-len(text))
	span.Markup = strings.TrimRight(text, " \t\\")
	if span.Markup != "" {
		f.value = append(f.value, span)
	}
}

// maskCode blanks what is inside code spans, and keeps all offsets.
func maskCode(markup string) string {
	if !strings.Contains(markup, "`") {
		return markup
	}
	masked, open := []byte(markup), 0
	for at := 0; at < len(markup); {
		run := len(markup[at:]) - len(strings.TrimLeft(markup[at:], "`"))
		switch {
		case run == 0 && open > 0:
			masked[at] = '`'
		case run == 0 && markup[at] == '\\':
			at++
		case open == 0:
			open = run
		case open == run:
			open = 0
		}
		at += max(run, 1)
	}
	return string(masked)
}

const labelName = `(\pL[\pL\d /()-]{0,30}?)`

// A label opens its line, or follows a bar or a dot, or is bold. Only a bold one that is alone may lack its colon.
var (
	firstLabel = words.Pattern(`^(?:\[[ xX]\]|[^\pL\d*_~\x60"'\[(])*([*_]{0,3}[^\pL\d*_~\x60"'\[(]*` + labelName +
		`[*_]{0,3}\s*[:：](?:\s?[*_]{2,3}(?:\s|$)|[*_]{0,3}))`)
	loneLabel  = words.Pattern(`^(\*\*` + labelName + `\*\*)(?:$|\s+[—–-]\s)`)
	laterLabel = words.Pattern(`(?:\s[·|•]\s+|<br\s*/?>\s*)([*_]{0,3}` + labelName + `[*_]{0,3}\s*[:：][*_]{0,3})|` +
		`[\s,;·|•—–-]+(\*\*` + labelName + `(?:\*\*\s*[:：]|[:：]\*\*))`)
)

// fieldsOn cuts a line at its labels. It finds none unless the line starts with one.
func fieldsOn(span markdown.Span) []*field {
	if !strings.ContainsAny(span.Markup, ":：*") {
		return nil
	}
	text := maskCode(span.Markup)
	at := firstLabel().FindStringSubmatchIndex(text)
	if at == nil {
		at = loneLabel().FindStringSubmatchIndex(text)
	}
	var fields []*field
	for at != nil {
		name, start := text[at[4]:at[5]], at[1]
		f := &field{
			role: roleOf(name), name: name, label: part(span, at[2], at[3]), line: span.Line, first: fields == nil,
		}
		span, text = from(span, start), text[start:]
		at = nil
		if strings.ContainsAny(text, ":：") {
			at = laterLabel().FindStringSubmatchIndex(text)
		}
		// In "**Status**: **blocked**: why", the bold word is the value.
		if at != nil && at[0] == 0 && f.role == statusRole {
			at = nil
		}
		f.last = at == nil
		if f.last {
			f.add(span)
		} else {
			f.add(part(span, 0, at[0]))
			if at[2] < 0 { // the second form of laterLabel matched
				at = slices.Delete(at, 2, 6)
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// fieldsIn finds the fields of a paragraph. A value may be wrapped over several lines.
func fieldsIn(lines []markdown.Span) []*field {
	var fields []*field
	var open *field
	for _, span := range lines {
		if open != nil && open.role.namesCommand() && endsInCode(open.value) {
			open.add(span)
			continue
		}
		found := fieldsOn(span)
		switch {
		case open != nil && len(found) == 1 && open.role.namesCommand() && found[0].continues(open):
			open.add(span)
		case len(found) > 0:
			fields = append(fields, found...)
			open = found[len(found)-1]
		case open != nil && open.goesOn(span):
			open.add(span)
		default:
			open = nil
		}
	}
	return fields
}

// endsInCode reports whether a code span is still open after some lines.
func endsInCode(lines []markdown.Span) bool {
	const maxLines = 20
	return len(lines) < maxLines && strings.HasSuffix(maskCode(joinLines(lines)+" "), "`")
}

// continues reports whether what looks like a label, as "then:" does, is a part of the field before.
func (f *field) continues(before *field) bool {
	plain := !strings.ContainsAny(f.label.Markup, "*_")
	isNextStep := !f.known() && plain && caseOf(f.name) == lower && strings.Contains(f.markup(), "`")
	return isNextStep || f.role == remarkRole && len(before.value) > 0
}

// goesOn reports whether a line is more of the value, and not a new sentence.
func (f *field) goesOn(line markdown.Span) bool {
	first, _ := utf8.DecodeRuneInString(line.Markup)
	indented := f.first && line.Column > f.label.Column
	return f.name != ourReason && (len(f.value) == 0 || !unicode.IsUpper(first) || indented)
}

// fieldsOfTable reads a table of two columns, with a label in the first.
func fieldsOfTable(rows [][]markdown.Line) []*field {
	var fields []*field
	for _, row := range rows[1:] {
		if len(row) != 2 {
			break
		}
		if r := roleOf(strings.TrimRight(row[0].Text, ": ")); r == statusRole || r.namesCommand() {
			f := &field{role: r, name: row[0].Text, line: row[0].Number}
			value := row[1].Source
			if r != statusRole {
				value.Markup = strings.ReplaceAll(value.Markup, `\|`, "|")
			}
			f.add(value)
			fields = append(fields, f)
		}
	}
	return fields
}
