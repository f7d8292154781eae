package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Occasion is how a per-hook binary was started. No runner says which stage
// is running, so it is told from the traces that each leaves.
type Occasion struct {
	// Program is the name that it was started by.
	Program string
	Args    []string
	Env     proc.Env
	Stdin   io.Reader
}

// Plan finds what to judge, and notes in the options what the runner hides.
func (o Occasion) Plan(options *engine.Options) (engine.Resolve, error) {
	if name, linked := o.linkedAs(); linked {
		call, err := ReadCall(name, o.Args, o.Stdin)
		return call.Resolve, err
	}
	underRunner := o.Env.Get("PRE_COMMIT") != ""
	options.HiddenEdits = underRunner
	from, to := o.Env.Get("PRE_COMMIT_FROM_REF"), o.Env.Get("PRE_COMMIT_TO_REF")
	switch {
	case underRunner && o.Env.Get("PRE_COMMIT_REMOTE_NAME")+o.Env.Get("PRE_COMMIT_LOCAL_BRANCH") != "":
		options.HiddenRefs = true
		return o.runnerPush, nil
	case underRunner && to != "":
		options.Base = cmp.Or(options.Base, from)
		return engine.One(func(r *subject.Resolver, ctx context.Context) (*subject.Target, error) { return r.Rev(ctx, to) }), nil
	case o.Env.Get("GIT_INDEX_FILE") != "":
		return Call{Name: PreCommit}.Resolve, nil
	case !underRunner && len(o.Args) == 2: // a script hands on pre-push's remote and URL
		call, err := ReadCall(PrePush, o.Args, o.Stdin)
		return call.Resolve, err
	case !underRunner && len(o.Args) > 0:
		return nil, &preflight.Error{Message: fmt.Sprintf("unexpected argument %q", o.Args[0]), Hint: "it takes no file names; it finds what to judge from git"}
	}
	// run --all-files looks just like run, so both answer for the whole branch.
	return engine.One((*subject.Resolver).StagedBranch), nil
}

// linkedAs recognises a link such as .git/hooks/pre-push, or one that a runner has renamed.
func (o Occasion) linkedAs() (Name, bool) {
	name, _, _ := strings.Cut(filepath.Base(o.Program), ".")
	return Name(name), slices.Contains(Names(), Name(name))
}

func (o Occasion) runnerPush(ctx context.Context, r *subject.Resolver) ([]*subject.Target, error) {
	remote := o.Env.Get("PRE_COMMIT_REMOTE_NAME")
	update := subject.Update{Local: o.Env.Get("PRE_COMMIT_LOCAL_BRANCH"), Remote: git.RefName(o.Env.Get("PRE_COMMIT_REMOTE_BRANCH"))}
	// A push that holds a root commit comes without TO.
	pushed := cmp.Or(o.Env.Get("PRE_COMMIT_TO_REF"), update.Local)
	var err error
	if update.New, err = r.Repo.Resolve(pushed); err != nil {
		return nil, err
	}
	if update.New == "" {
		return nil, &preflight.Error{Message: fmt.Sprintf("the hook runner names %q as pushed, which is not here", pushed), Hint: "preflight install sets up hooks that hear from git itself"}
	}
	if update.Remote == "" {
		update.Remote = git.RefName(cmp.Or(update.Local, pushed))
	}
	refs, err := r.Repo.Refs()
	if err != nil {
		return nil, err
	}
	// FROM is the remote's old tip only if we have that; otherwise it is the runner's guess.
	tracking, tracked := refs.Find(git.RefName("refs/remotes/" + remote + "/" + strings.TrimPrefix(string(update.Remote), "refs/heads/")))
	if tracked && tracking.ID == o.Env.Get("PRE_COMMIT_FROM_REF") {
		update.Old = tracking.ID
	} else {
		update.OldHidden = tracked || len(refs.Under("refs/remotes/"+remote+"/")) == 0
	}
	return r.Push(ctx, subject.Push{Remote: remote, Updates: []subject.Update{update}})
}
