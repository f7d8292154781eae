// Package cli is the command line: flags, wiring and exit codes, one file per command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// The exit codes.
const (
	exitPass        = 0
	exitBlocked     = 1
	exitError       = 2
	exitInterrupted = 130
)

// app is one run of the program.
type app struct {
	env            proc.Env
	stdin          *os.File
	stdout, stderr *os.File
	// exit is the code of a command that returns no error.
	exit int

	dir    string
	json   bool
	format choice
	// plainFormat is --format for the commands that have no report to put in the others.
	plainFormat    choice
	color          choice
	quiet, verbose bool
}

func newApp() *app {
	return &app{
		env: os.Environ(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr,
		format: newChoice(formatNames()...), plainFormat: newChoice(formatText, formatJSON), color: newChoice("auto", "always", "never"),
	}
}

// Main runs the preflight command and returns its exit code.
func Main(args []string) int {
	a := newApp()
	return a.execute(a.rootCommand(), args[1:])
}

func (a *app) execute(root *cobra.Command, args []string) int {
	postponeCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// Parsing stopped at the fault, which may come before --json.
		a.json = a.json || asksForJSON(args)
		return flagError(cmd, err)
	})
	err := root.ExecuteContext(ctx)
	if err != nil {
		a.exit = exitError
		_ = a.show(&preflight.Report{Error: engine.Explain(errors.Join(ctx.Err(), err))}, a.stderr)
	}
	if ctx.Err() != nil && a.exit == exitError {
		return exitInterrupted
	}
	return a.exit
}

func asksForJSON(args []string) bool {
	i := slices.Index(args, "--format")
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true") || slices.Contains(args, "--format=json") ||
		i >= 0 && i+1 < len(args) && args[i+1] == "json"
}

func (a *app) wantsJSON() bool {
	return a.json || a.format.value == formatJSON || a.plainFormat.value == formatJSON
}

// open finds the repository, and hands it to use.
func (a *app) open(ctx context.Context, use func(*git.Repo) error) error {
	repo, err := git.Open(ctx, a.dir, a.env)
	if err != nil {
		return err
	}
	defer repo.Close()
	return use(repo)
}

// path resolves a file that the user named, from the folder given by -C.
func (a *app) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.dir, name)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (a *app) style(out *os.File) render.Style {
	dir, _ := os.Getwd()
	auto := isTerminal(out) && a.env.Get("NO_COLOR") == "" && a.env.Get("TERM") != "dumb"
	return render.Style{
		Color: a.color.value == "always" || a.color.value == "auto" && auto,
		Quiet: a.quiet, Verbose: a.verbose && !a.quiet, Dir: fsutil.Real(dir),
	}
}

// say prints a line for a person; its arguments stay text.
func (a *app) say(format string, args ...any) {
	if !a.quiet && !a.wantsJSON() {
		_, _ = fmt.Fprintln(a.stdout, render.SafeLines(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")))
	}
}

// observe shows what the engine is running, until the returned function is called.
func (a *app) observe(options *engine.Options) (stop func()) {
	if a.quiet || a.wantsJSON() {
		return func() {}
	}
	live := render.NewLive(a.stderr, a.style(a.stderr), render.ScreenOf(a.stderr, a.env.Get("TERM")))
	options.Observer = live
	return live.Close
}

// redirections lists the files that our own output goes to.
func (a *app) redirections() []fs.FileInfo {
	var files []fs.FileInfo
	for _, stream := range []*os.File{a.stdout, a.stderr} {
		if info, err := stream.Stat(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}
