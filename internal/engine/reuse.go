package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/preflight"
)

// computeKey gives a claim, its needs and their set-ups their keys.
func (d *docket) computeKey(ctx context.Context, c *claim) error {
	if c.key != "" {
		return nil
	}
	digest, err := d.digest(ctx, c.inputs)
	if err != nil {
		return err
	}
	// A task is its command, whichever plan has it and under whatever number.
	if c.result.Kind == preflight.KindTask {
		digest.Add(c.result.Kind.String(), "", preflight.Version)
	} else {
		digest.Add(c.ID, preflight.Version)
	}
	// Not for a set-up too, or each switch between a terminal and an editor would reinstall.
	for _, name := range searchVariables {
		if name != "PATH" {
			digest.Add(name, d.reroot(d.env.Get(name), ""))
		}
	}
	if err := d.addSnapshot(ctx, digest, func(string) bool { return true }); err != nil {
		return err
	}
	digest.Add(d.target.Config.Snapshot.Keep...)
	for _, s := range c.setups {
		if err := d.computeSetupKey(ctx, s); err != nil {
			return err
		}
		digest.Add(s.Name, s.key)
	}
	// It may use what they build.
	for _, need := range c.needs {
		if err := d.computeKey(ctx, need); err != nil {
			return err
		}
		digest.Add(need.key)
	}
	if c.withGit && d.target.BaseErr != nil && c.inputs.mentions(baseVariable, filesVariable) || c.DependsOnGit && d.target.BaseErr != nil {
		return d.target.BaseErr
	}
	if c.withGit || c.inputs.scripts.Calls("git") {
		digest.Add(d.target.Tree, d.target.Commit, d.target.Base, strings.Join(d.target.Parents, " "))
		if c.withGit {
			digest.Add(commitVariable)
		}
		for _, ref := range d.refs.Shared() {
			digest.Add(string(ref.Name), ref.ID)
		}
	}
	c.key = digest.String()
	c.history = d.store.History(c.key)
	return nil
}

func (d *docket) computeSetupKey(ctx context.Context, s *setup) error {
	if s.key != "" {
		return nil
	}
	digest, err := d.digest(ctx, s.inputs)
	if err != nil {
		return err
	}
	digest.Add(s.Keep...)
	for _, earlier := range s.uses {
		if err := d.computeSetupKey(ctx, earlier); err != nil {
			return err
		}
		digest.Add(earlier.key)
	}
	err = d.addSnapshot(ctx, digest, s.inputs.covers)
	s.key = digest.String()
	return err
}

// addSnapshot adds what the snapshot holds besides the tree's blobs.
func (d *docket) addSnapshot(ctx context.Context, digest fsutil.Digest, counts func(copied string) bool) error {
	settings, err := d.repo.Settings()
	if err != nil {
		return err
	}
	for _, setting := range settings.Checkout() {
		digest.Add(setting.Key, setting.Value)
	}
	if d.brought == nil {
		wanted := d.target.Config.Snapshot
		var files git.Files
		if len(wanted.Copy)+len(wanted.Link) > 0 {
			if files, err = d.target.Files(ctx); err != nil {
				return err
			}
		}
		brought, err := snapshot.WouldBring(d.repo.Root, wanted, files)
		if err != nil {
			return err
		}
		d.brought = &brought
	}
	for _, file := range d.brought.Copied {
		if counts(file.Path) {
			digest.Add(file.Path, file.SHA256)
		}
	}
	// Each worktree links its own folder.
	for _, name := range d.brought.Linked {
		digest.Add(filepath.Join(d.repo.Root, name))
	}
	return nil
}

// reuse settles a claim by an earlier result on the same inputs, if there is one that may stand.
func (d *docket) reuse(c *claim) bool {
	if !c.reusable() {
		return false
	}
	if earlier, ok := d.settled[c.key]; ok {
		earlier.Level, earlier.Rerun, earlier.Cached = c.result.Level, c.result.Rerun, earlier.Status == preflight.Pass
		c.result = earlier
		return true
	}
	pass := c.history.Pass
	if pass == nil || d.NoCache || d.Repeat > 1 {
		return false
	}
	age := time.Since(pass.Ended)
	if age < 0 || age > d.target.Config.ReuseFor || slices.ContainsFunc(pass.Absent, d.initialised) {
		return false
	}
	d.cite(&c.result, pass)
	c.result.Cached = true
	return true
}

// reusable is false for a claim that, itself or through its needs, depends on what no key can see.
func (c *claim) reusable() bool {
	seen := map[*claim]bool{}
	var cached func(*claim) bool
	cached = func(c *claim) bool {
		if seen[c] {
			return true
		}
		seen[c] = true
		return c.Cache && !slices.ContainsFunc(c.needs, func(need *claim) bool { return !cached(need) })
	}
	return cached(c)
}

func (d *docket) initialised(submodule string) bool {
	return fsutil.Exists(filepath.Join(d.repo.Root, submodule, ".git"))
}

// remember notes a claim's result for later runs, unless its inputs were not those of its key.
func (d *docket) remember(c *claim, deciding *attempt) error {
	if d.replaying || c.hearing != nil || !deciding.ran || !d.slot.Brought.Equal(*d.brought) {
		return nil
	}
	if c.result.Status == preflight.Pass {
		return d.store.RememberPass(c.key, deciding.evidence.ID, c.history.Failure)
	}
	return d.store.RememberFailure(c.key, deciding.evidence.ID)
}
