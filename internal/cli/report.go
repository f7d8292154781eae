package cli

import (
	"context"
	"io"
	"os"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

const (
	formatText = "text"
	formatJSON = "json"
)

// format is an output for programs. It goes to stdout, and holds an error too.
type format struct {
	name  string
	write func(io.Writer, *preflight.Report) error
}

func formats() []format {
	return []format{
		{formatJSON, render.JSON},
		{"markdown", render.Markdown},
		{"sarif", render.SARIF},
		{"junit", render.JUnit},
		{"github", render.GitHub},
	}
}

func formatNames() []string {
	names := []string{formatText}
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// show writes a report in the format that was asked for; text goes to textOut.
func (a *app) show(report *preflight.Report, textOut *os.File) error {
	if a.wantsJSON() {
		return render.JSON(a.stdout, report)
	}
	if report.Error != nil {
		_ = render.Error(a.stderr, report.Error, a.style(a.stderr))
	}
	for _, f := range formats() {
		if f.name == a.format.value {
			return f.write(a.stdout, report)
		}
	}
	if report.Error != nil {
		return nil
	}
	return render.Text(textOut, report, a.style(textOut))
}

// judge runs the gate.
func (a *app) judge(ctx context.Context, repo *git.Repo, options engine.Options, resolve engine.Resolve, textOut *os.File) error {
	options.Own = a.redirections()
	stop := a.observe(&options)
	report := engine.Check(ctx, repo, options, resolve)
	stop()
	return a.conclude(ctx, repo, report, textOut)
}

// conclude shows a report and sets the exit code by its verdict.
func (a *app) conclude(ctx context.Context, repo *git.Repo, report *preflight.Report, textOut *os.File) error {
	if report.Error != nil {
		a.exit = exitError
	} else if report.Verdict() != preflight.VerdictPass {
		a.exit = exitBlocked
	}
	if err := a.show(report, textOut); err != nil {
		return err
	}
	if ctx.Err() == nil {
		engine.Upkeep(repo)
	}
	return nil
}
