// Package fix applies what the criteria's fixes make of a tree to the index and the working tree.
// It is the only code that edits a user's source files.
package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// ID is what the notices about applied fixes go under.
const ID = "fix"

// fixer puts the fixed tree in the place of the one that resolve finds.
type fixer struct {
	resolve engine.Resolve
	// diskOnly leaves the index alone.
	diskOnly bool
	// started is earlier than any look at the files.
	started time.Time
}

// Autofix is a source that applies the fixes, if the configuration asks for that.
// The others then judge the fixed tree.
func Autofix(resolve engine.Resolve) engine.Source {
	f := fixer{resolve: resolve, started: time.Now()}
	return engine.Source{Revise: func(ctx context.Context, scope *engine.Scope) (*subject.Target, error) {
		target := scope.Target
		if !target.Config.Autofix || !target.Staged || !hasFixes(target.Config.Config) {
			return nil, nil
		}
		return f.revise(ctx, scope)
	}}
}

func hasFixes(settings *config.Config) bool {
	return slices.ContainsFunc(settings.Criteria, func(criterion config.Criterion) bool { return criterion.Fixes })
}

// revise applies the fixes. It returns the target that is there afterwards, or nil if they change nothing.
func (f fixer) revise(ctx context.Context, scope *engine.Scope) (*subject.Target, error) {
	from := scope.Target.Tree
	to, err := criteria.FixedTree(ctx, scope)
	if err != nil || to == from {
		return nil, err
	}
	scratch, err := scope.Store.Scratch()
	if err != nil {
		return nil, err
	}
	wanted := plan{from: from, to: to, diskOnly: f.diskOnly, started: f.started, scratch: scratch}
	outcomes, err := apply(ctx, scope.Repo, wanted)
	if errors.Is(err, git.ErrOtherwiseStaged) {
		scope.Notice(ID, "no fix is applied, since %v", err)
		return nil, nil
	}
	// git throws a temporary index away if the commit fails.
	scope.Warn(notices(outcomes, f.diskOnly, !f.diskOnly && !scope.Repo.TemporaryIndex())...)
	if err != nil {
		return nil, err
	}
	targets, err := f.resolve(ctx, scope.Resolver())
	if err != nil {
		return nil, err
	}
	return targets[0], nil
}

// notices names each file that was left alone, and the first of the others.
func notices(outcomes []outcome, diskOnly, staged bool) (list []preflight.Issue) {
	const mostNamed = 50
	add := func(file, message string) {
		list = append(list, preflight.Issue{Check: ID, Finding: preflight.Finding{File: file, Message: message}})
	}
	done, notDone := "fixed", " is fixed in the index, but left alone on disk, since "
	if staged {
		done += " and staged"
	}
	if diskOnly {
		notDone = " is left alone, since "
	}
	fixed := 0
	for _, one := range outcomes {
		if one.obstacle != "" {
			add(one.path, one.path+notDone+one.obstacle)
			continue
		}
		fixed++
		if fixed <= mostNamed {
			add(one.path, one.path+" is "+done)
		}
	}
	if fixed > mostNamed {
		add("", fmt.Sprintf("%d more files are %s", fixed-mostNamed, done))
	}
	return list
}
