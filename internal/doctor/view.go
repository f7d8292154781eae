package doctor

import (
	"fmt"
	"io"

	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

// View shows the findings. Its verdict is a failure if one of them is a fault.
func (f Findings) View() render.View {
	count := map[Status]int{}
	for _, finding := range f {
		count[finding.Status]++
	}
	report := struct {
		Schema   int      `json:"schema"`
		Healthy  bool     `json:"healthy"`
		Findings Findings `json:"findings"`
	}{render.Schema, count[Fault] == 0, f}
	text := func(w io.Writer, style render.Style) error { return f.writeText(w, style, count) }
	return render.NewView(render.PassIf(report.Healthy), report, text)
}

func (f Findings) writeText(w io.Writer, style render.Style, count map[Status]int) error {
	if style.Quiet && count[Fault] == 0 {
		return nil
	}
	marks := map[Status]string{
		OK:      style.Paint(render.Good, "ok   "),
		Warning: style.Paint(render.Wary, "warn "),
		Fault:   style.Paint(render.Bad, "FAULT"),
	}
	var text []byte
	for _, finding := range f {
		if style.Quiet && finding.Status != Fault {
			continue
		}
		text = fmt.Appendf(text, "  %s %s: %s\n", marks[finding.Status], finding.Check, render.Safe(finding.Message))
		if finding.Fix != "" {
			text = fmt.Appendf(text, "        %s %s\n", style.Paint(render.Faint, "fix:"), render.Safe(finding.Fix))
		}
	}
	summary := style.Paint(render.Good, "healthy")
	if count[Fault] > 0 {
		summary = style.Paint(render.Bad, words.Count(count[Fault], "fault"))
	}
	if count[Warning] > 0 && !style.Quiet {
		summary += ", " + words.Count(count[Warning], "warning")
	}
	_, err := fmt.Fprintf(w, "%s%s\n", text, summary)
	return err
}
