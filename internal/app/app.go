// Package app holds what preflight and the per-hook programs share: the common
// flags, the output, and the exit code.
package app

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/interrupt"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// App is one run of a program.
type App struct {
	Env            proc.Env
	Stdin          *os.File
	Stdout, Stderr *os.File
	// TextOut takes a report for a person. Other formats always go to Stdout.
	TextOut *os.File

	// Dir is the folder that -C names.
	Dir            string
	Quiet, Verbose bool
	json, version  bool
	format         render.Format
	color          colorMode

	outcome outcome
}

// New returns an app on this process's environment and standard streams.
func New() *App {
	return &App{
		Env:     os.Environ(),
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		TextOut: os.Stdout,
		outcome: outcome{verdict: preflight.VerdictPass},
	}
}

// Execute runs a command line, and returns the exit code.
func (a *App) Execute(root *cobra.Command, args []string) int {
	postponeCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer context.AfterFunc(ctx, func() { abandon(formatIn(args) == render.FormatJSON) })()
	root.SetArgs(args)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// Parsing stopped at the fault, which may come before --json or --format.
		format := formatIn(args)
		a.json = a.json || format == render.FormatJSON
		_ = cmd.Flags().Set("format", string(format))
		return flagError(cmd, err)
	})
	run := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if a.version {
			return a.showVersion(cmd)
		}
		return run(cmd, args)
	}
	if err := root.ExecuteContext(ctx); err != nil {
		a.ShowError(errors.Join(ctx.Err(), err))
	}
	if ctx.Err() != nil && a.outcome.verdict == preflight.VerdictError {
		a.Interrupt()
	}
	return a.outcome.exitCode()
}

// abandon ends an interrupted program that does not end by itself.
func abandon(json bool) {
	const patience = 750 * time.Millisecond
	interrupt.Freeze(patience)
	// The command still uses its own App, and may be stuck on a full pipe.
	last := New()
	last.json = json
	shown := make(chan struct{})
	go func() {
		last.ShowError(context.Canceled)
		close(shown)
	}()
	select {
	case <-shown:
	case <-time.After(patience / 4):
	}
	os.Exit(exitInterrupted)
}

// formatIn finds the format in a command line that has not been parsed.
func formatIn(args []string) (format render.Format) {
	for i, arg := range args {
		if arg == "--json" || arg == "--json=true" {
			return render.FormatJSON
		}
		if arg == "--format" && i+1 < len(args) {
			arg += "=" + args[i+1]
		}
		if name, found := strings.CutPrefix(arg, "--format="); found {
			format = render.Format(name)
		}
	}
	return format
}

func (a *App) showVersion(cmd *cobra.Command) error {
	if a.NeedsReport() {
		a.WarnIgnored(cmd, "with --version", "format")
		a.format = render.FormatText
	}
	value := struct {
		Schema  int    `json:"schema"`
		Version string `json:"version"`
	}{render.Schema, preflight.Version}
	return a.ShowAnswer(render.NewView(preflight.VerdictPass, value, render.Lines("preflight "+preflight.Version)), nil)
}

// Open finds the repository, and hands it to use.
func (a *App) Open(ctx context.Context, use func(*git.Repo) error) error {
	repo, err := git.Open(ctx, a.Dir, a.Env)
	if err != nil {
		return err
	}
	defer repo.Close()
	return use(repo)
}

// Judge opens the repository and runs claims in it. It shows their progress
// while they run, and then the view that run returns.
func (a *App) Judge(ctx context.Context, options *engine.Options, run func(*git.Repo) (render.View, error)) error {
	return a.Open(ctx, func(repo *git.Repo) error {
		options.OutputFiles = a.OutputFiles()
		stop := a.Observe(options)
		view, err := run(repo)
		stop()
		if err != nil {
			return err
		}
		err = a.Show(view)
		if ctx.Err() == nil {
			engine.Upkeep(repo)
		}
		return err
	})
}

// Path resolves a file that the user named, from the folder given by -C.
func (a *App) Path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.Dir, name)
}
