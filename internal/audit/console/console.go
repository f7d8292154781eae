// Package console runs the audit command: it checks, records given verdicts, or asks for them in a terminal.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/view"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

// ErrInterrupted says that the owner ended the questions with Ctrl-C. The summary was printed.
var ErrInterrupted = errors.New("interrupted")

// Options are the command's flags and surroundings.
type Options struct {
	audit.Options
	Limit           int
	Commit, Restart bool

	Stdin, Stdout, Stderr *os.File
	Format                render.Format
	Style                 render.Style
}

func (o Options) printer() view.Printer {
	p := view.Printer{Out: o.Stdout, Style: o.Style, Screen: render.ScreenOf(o.Stdout, o.Env.Get("TERM"))}
	if o.Format != render.FormatText {
		p.Out = io.Discard
	}
	return p
}

// say prints a line without wrapping it.
func (o Options) say(line string) {
	if !o.Style.Quiet {
		_, _ = fmt.Fprintln(o.printer().Out, render.SafeLines(line))
	}
}

// Check judges an audit, and writes nothing.
func Check(ctx context.Context, o Options) (render.View, error) {
	result, err := audit.Check(ctx, o.Options)
	if err != nil {
		return render.View{}, err
	}
	// The formats for CI name files from the repository's root, if there is one.
	folder, reports := "", o.Format != render.FormatText && o.Format != render.FormatJSON
	if reports {
		if repo, err := git.Open(ctx, result.Root, o.Env); err == nil {
			defer repo.Close()
			if below, inside := fsutil.Within(repo.Root, result.Root); inside {
				folder = filepath.ToSlash(below)
			}
		}
	}
	return view.Check(o.printer(), result, folder, o.Limit, reports), nil
}

// Run records the requested verdicts. Without any it asks for them in a terminal, and lists what is open elsewhere.
func Run(ctx context.Context, o Options, requests []audit.Request) (render.View, error) {
	if o.Commit { // fail before the first verdict, not after an hour of them
		repo, err := git.Open(ctx, cmp.Or(o.Folder, o.Dir), o.Env)
		if err == nil {
			err = repo.NeedRoot()
			repo.Close()
		}
		if err != nil {
			return render.View{}, err
		}
	}
	asks := o.Format == render.FormatText && term.IsTerminal(int(o.Stdin.Fd())) && term.IsTerminal(int(o.Stdout.Fd()))
	var scribe audit.Scribe // a listing of a folder has none, and so writes nothing
	if o.Folder == "" || asks || o.Commit || o.Restart || len(requests) > 0 {
		scribe = view.Scribe{}
	}
	session, err := audit.Open(ctx, o.Options, scribe)
	if err != nil {
		return render.View{}, err
	}
	defer session.Close()
	events, err := session.Decide(o.Restart, requests...)
	out, result := o.printer(), session.Result()
	switch {
	case err != nil:
	case len(requests) > 0:
		err = errors.Join(out.Recorded(result, events), out.Progress(result, session.Written()))
	case asks:
		err = walk(ctx, o, session)
	default:
		err = out.List(result, session.Written(), o.Limit)
	}
	id := ""
	if err == nil && o.Commit {
		id, err = commit(ctx, o, session)
	}
	return view.Done(session.Result(), o.Limit, id), err
}

func commit(ctx context.Context, o Options, session *audit.Session) (string, error) {
	var hookOutput io.Writer
	if o.Format == render.FormatText {
		hookOutput = o.Stderr
	}
	committed, err := session.Commit(ctx, hookOutput)
	switch {
	case err != nil:
	case committed.ID == "":
		o.say("Nothing to commit: the audit has no uncommitted change")
	default:
		o.say("Committed " + words.Count(len(committed.Files), "file") + " as " + git.Short(committed.ID))
	}
	return committed.ID, err
}
