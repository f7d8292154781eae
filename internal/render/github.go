package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/preflight/preflight/preflight"
)

// GitHub writes the text report, for the job's log, and then a workflow
// command that annotates each thing that blocks or warns.
func GitHub(w io.Writer, report *preflight.Report) error {
	var text, out strings.Builder
	if runFault(report) == nil {
		if err := Text(&text, report, Style{}); err != nil {
			return err
		}
	}
	for line := range strings.Lines(text.String()) {
		// The runner obeys :: at the start of a line, and its older ##[ anywhere in one.
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\::`, 1)
		}
		out.WriteString(strings.ReplaceAll(line, "##[", `##\[`))
	}

	// GitHub shows ten of a kind per step, so no result gets a second before each has had its first.
	list := problems(report)
	slices.SortStableFunc(list, func(a, b problem) int { return a.rank - b.rank })
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, p := range list {
		place := ""
		if p.File != "" {
			place = "file=" + property.Replace(Safe(p.File)) + ","
		}
		if p.File != "" && p.Line > 0 {
			place += fmt.Sprintf("line=%d,", p.Line)
		}
		// The log shows the message alone, so it names the place again.
		if p.id != noticeID {
			p.Message = Placed(p.Finding, p.Message)
		}
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n",
			p.severity(), place, property.Replace(Safe(p.title)), data.Replace(p.text()))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
