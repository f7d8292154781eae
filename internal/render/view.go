package render

import (
	"io"
	"strings"

	"github.com/preflight/preflight/preflight"
)

// Format is a value of --format.
type Format string

// The formats. Text is for a person, and the others are for programs.
const (
	FormatText     Format = "text"
	FormatJSON     Format = "json"
	FormatMarkdown Format = "markdown"
	FormatSARIF    Format = "sarif"
	FormatJUnit    Format = "junit"
	FormatGitHub   Format = "github"
)

// Formats lists the formats, the default first.
func Formats() []Format {
	return []Format{FormatText, FormatJSON, FormatMarkdown, FormatSARIF, FormatJUnit, FormatGitHub}
}

// View is what a command has to show. A format for which it has no function
// of its own is drawn from the report.
type View struct {
	// Verdict gives the command its exit code.
	Verdict  preflight.Verdict
	Report   *preflight.Report
	Text     func(io.Writer, Style) error
	JSON     func(io.Writer) error
	Markdown func(io.Writer) error
}

// ViewOf shows a report as it is.
func ViewOf(report *preflight.Report) View {
	return View{Verdict: report.Verdict(), Report: report}
}

// PassIf is the verdict of a command that asks one question.
func PassIf(yes bool) preflight.Verdict {
	if yes {
		return preflight.VerdictPass
	}
	return preflight.VerdictFail
}

// Write writes the view in one format. Text leaves a report's error to [Error].
func (v View) Write(w io.Writer, format Format, style Style) error {
	switch format {
	case FormatJSON:
		if v.JSON != nil {
			return v.JSON(w)
		}
		return JSON(w, v.Report)
	case FormatMarkdown:
		if v.Markdown != nil {
			return v.Markdown(w)
		}
		return Markdown(w, v.Report)
	case FormatSARIF:
		return SARIF(w, v.Report)
	case FormatJUnit:
		return JUnit(w, v.Report)
	case FormatGitHub:
		return GitHub(w, v.Report)
	}
	if v.Text != nil {
		return v.Text(w, style)
	}
	if v.Report.Error != nil {
		return nil
	}
	return Text(w, v.Report, style)
}

// Lines is the text of a command that only has a few things to say. It is left out when quiet.
func Lines(lines ...string) func(io.Writer, Style) error {
	return func(w io.Writer, style Style) error {
		if style.Quiet {
			return nil
		}
		_, err := io.WriteString(w, SafeLines(strings.Join(lines, "\n")+"\n"))
		return err
	}
}

// NewView is the view of a command that has no report: a value for JSON, and its text.
func NewView[T any](verdict preflight.Verdict, value T, text func(io.Writer, Style) error) View {
	return View{Verdict: verdict, Text: text, JSON: func(w io.Writer) error { return JSONLine(w, value) }}
}
