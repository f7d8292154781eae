package app

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// colorMode is a value of --color.
type colorMode string

const (
	colorAuto   colorMode = "auto"
	colorAlways colorMode = "always"
	colorNever  colorMode = "never"
)

// Format is the format that the user asked for.
func (a *App) Format() render.Format {
	if a.json {
		return render.FormatJSON
	}
	return cmp.Or(a.format, render.FormatText)
}

// WantsJSON reports whether the output must be one line of JSON and nothing else.
func (a *App) WantsJSON() bool { return a.Format() == render.FormatJSON }

// NeedsReport reports whether the format can only show the report of a run.
func (a *App) NeedsReport() bool { return !a.WantsJSON() && a.Format() != render.FormatText }

// Show writes a view in the format that was asked for, and takes its verdict.
func (a *App) Show(view render.View) error {
	a.Conclude(view.Verdict)
	if view.Report != nil && view.Report.Error != nil && !a.WantsJSON() {
		_ = render.Error(a.Stderr, view.Report.Error, a.Style(a.Stderr))
	}
	out := a.Stdout
	if a.Format() == render.FormatText {
		out = a.TextOut
	}
	return view.Write(out, a.Format(), a.Style(out))
}

// ShowOrFail shows what a function returned, or else hands on its error.
func (a *App) ShowOrFail(view render.View, err error) error {
	if err != nil {
		return err
	}
	return a.Show(view)
}

// ShowAnswer is [App.ShowOrFail] for output that is the very thing asked for, which --quiet does not hide.
func (a *App) ShowAnswer(view render.View, err error) error {
	a.Quiet = false
	return a.ShowOrFail(view, err)
}

// ShowError shows why a command could not do its work.
func (a *App) ShowError(err error) {
	_ = a.Show(render.ViewOf(&preflight.Report{Error: engine.Explain(err)}))
}

// IsTerminal reports whether a person is at the other end of a stream.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Style says how text is shown on a stream.
func (a *App) Style(out *os.File) render.Style {
	dir, _ := os.Getwd()
	takesColor := IsTerminal(out) && a.Env.Get("NO_COLOR") == "" && a.Env.Get("TERM") != "dumb"
	return render.Style{
		Color:   a.color == colorAlways || a.color == colorAuto && takesColor,
		Quiet:   a.Quiet,
		Verbose: a.Verbose && !a.Quiet,
		Dir:     fsutil.Real(dir),
	}
}

// Say prints a line for a person; its arguments stay text.
func (a *App) Say(format string, args ...any) {
	if a.Quiet || a.WantsJSON() {
		return
	}
	text := strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")
	_, _ = fmt.Fprintln(a.Stdout, render.SafeLines(text))
}

// Warn prints a warning for a person on standard error, so that --quiet does not hide it.
func (a *App) Warn(message string) {
	if !a.WantsJSON() {
		_, _ = fmt.Fprintln(a.Stderr, "preflight: warning: "+render.Safe(message))
	}
}

// Observe shows what the engine is running, until the returned function is called.
func (a *App) Observe(options *engine.Options) (stop func()) {
	if a.Quiet || a.WantsJSON() {
		return func() {}
	}
	live := render.NewLive(a.Stderr, a.Style(a.Stderr), render.ScreenOf(a.Stderr, a.Env.Get("TERM")))
	options.Observer = live
	options.Verbose = a.Verbose
	return live.Close
}

// OutputFiles lists the files that our own output is redirected to.
func (a *App) OutputFiles() []fs.FileInfo {
	var files []fs.FileInfo
	for _, stream := range []*os.File{a.Stdout, a.Stderr} {
		info, err := stream.Stat()
		if err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}
