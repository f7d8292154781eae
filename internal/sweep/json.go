package sweep

import (
	"io"

	"github.com/preflight/preflight/internal/render"

	"github.com/preflight/preflight/internal/claims/plan"
	"github.com/preflight/preflight/preflight"
)

type jsonTask struct {
	Number       string      `json:"number"`
	Title        string      `json:"title"`
	Line         int         `json:"line"`
	Command      *string     `json:"command"`
	StatusBefore plan.Status `json:"status_before"`
	Status       plan.Status `json:"status"`
	Regression   bool        `json:"regression"`
	// ID is that of the task's result.
	ID          string `json:"id"`
	Attention   string `json:"needs_attention"`
	BlockReason string `json:"block_reason"`
	// Files are those that it says it writes, and Missing those that make it a false "done".
	Files   []string `json:"files"`
	Missing []string `json:"missing_files"`
	Tests   []string `json:"tests"`
}

func taskJSON(o *plan.Outcome) jsonTask {
	task := jsonTask{
		Number: o.Number, Title: o.Title, Line: o.Line,
		StatusBefore: o.Status, Status: o.After, Regression: o.Regression,
		ID: o.ID(), BlockReason: o.Reason, Attention: o.Attention(),
		// An empty list is written as [], not as null.
		Files: append([]string{}, o.Files()...), Missing: append([]string{}, o.Missing...),
		Tests: append([]string{}, o.Tests...),
	}
	if o.Command != "" {
		task.Command = &o.Command
	}
	return task
}

// writeJSON writes the report, and the tasks of the plan, as one line.
func writeJSON(w io.Writer, report *preflight.Report, sweep *plan.Sweep) error {
	out := struct {
		render.JSONReport
		Plan     string       `json:"plan"`
		Written  bool         `json:"written"`
		Tasks    []jsonTask   `json:"tasks"`
		Summary  plan.Summary `json:"summary"`
		NextTask *jsonTask    `json:"next_task"`
	}{JSONReport: render.NewJSONReport(report), Plan: sweep.Name, Written: sweep.Written, Summary: sweep.Summary()}
	for i := range sweep.Outcomes {
		out.Tasks = append(out.Tasks, taskJSON(&sweep.Outcomes[i]))
	}
	if next := sweep.Next(); next != nil {
		out.NextTask = new(taskJSON(next))
	}
	return render.JSONLine(w, out)
}
