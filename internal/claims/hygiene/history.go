package hygiene

import (
	"context"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// maxEarlier is how many commits of a range are looked through.
const maxEarlier = 1000

// inspectEarlier looks through the commits beneath the tree, for the checks whose faults
// a later commit cannot undo: a key or a large file stays in the history.
func (c Change) inspectEarlier(ctx context.Context, inspections []*inspection) error {
	inspections = slices.DeleteFunc(slices.Clone(inspections), func(in *inspection) bool {
		return in.check != preflight.PrivateKey && in.check != preflight.LargeFile
	})
	if c.Commit == "" || len(inspections) == 0 {
		return nil
	}
	commits, err := c.earlierCommits(ctx)
	if len(commits) > maxEarlier {
		commits = commits[:maxEarlier]
		for _, in := range inspections {
			in.outcome.Limited = fmt.Sprintf("only the last %d commits before the tip were looked through", maxEarlier)
		}
	}
	if err != nil {
		return err
	}
	patches, err := c.Repo.Patches(ctx, commits, nil)
	if err != nil {
		return err
	}
	attributes := attributeReaders{now: c.attributes()}
	for _, commit := range commits {
		if err := c.inspectCommit(ctx, commit, patches[commit.ID], inspections, attributes); err != nil {
			return err
		}
	}
	return nil
}

// earlierCommits lists the new commits other than the tip, newest first.
func (c Change) earlierCommits(ctx context.Context) ([]git.Dated, error) {
	tip, err := c.Repo.Commit(c.Commit)
	parents := slices.DeleteFunc(tip.Parents, func(id string) bool { return slices.Contains(c.Known, id) })
	if err != nil || len(parents) == 0 {
		return nil, err
	}
	known := slices.DeleteFunc(slices.Clone(c.Known), func(id string) bool { return id == "" })
	return c.Repo.DatedCommits(ctx, git.Walk{From: parents, Not: known, Limit: maxEarlier + 1})
}

func (c Change) inspectCommit(
	ctx context.Context, commit git.Dated, patch []git.Change, all []*inspection, attributes attributeReaders,
) error {
	c.Diff = func(from string) ([]git.Change, error) { return c.Repo.Diff(ctx, from, commit.ID) }
	earlier := make([]*inspection, len(all))
	for i, in := range all {
		earlier[i] = newInspection(c, in.check, in.settings, patch)
	}
	for _, changed := range patch {
		if err := ctx.Err(); err != nil {
			return err
		}
		file := &source{repo: c.Repo, entry: changed.New}
		for i, in := range all {
			if in.faults[changed.Path] != nil || in.changed[changed.Path].New.ID == changed.New.ID {
				continue
			}
			if err := earlier[i].inspect(file, attributes); err != nil {
				return err
			}
		}
	}
	for i, in := range all {
		parents := commit.Parents
		if len(parents) == 0 {
			parents = []string{""}
		}
		if err := earlier[i].excuse(parents); err != nil {
			return err
		}
		in.adopt(earlier[i], commit.ID)
	}
	return nil
}

// adopt takes over the faults that were found in an earlier commit.
func (in *inspection) adopt(earlier *inspection, commit string) {
	in.outcome.Peers = append(in.outcome.Peers, earlier.outcome.Peers...)
	for path, faults := range earlier.faults {
		for i := range faults {
			faults[i].Message += ", in commit " + git.Short(commit)
		}
		in.faults[path] = faults
		in.unread[path] = earlier.unread[path]
		in.inHistory = true
	}
}
