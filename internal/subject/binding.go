package subject

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// bindsBranches also matches in a file that this release cannot parse, which then must not pass for one without rules.
var bindsBranches = words.Pattern(`(?im)^\s*["']?rules["']?\s*=\s*["']+\s*base`)

// bindingBase finds a base branch that has rules = "base", or returns the zero value. The judged tree's
// own setting is asked last, or a branch could name a base that suits it. Judged is its commit, if it has one.
func (r *Resolver) bindingBase(ctx context.Context, configured, judged string) (Base, error) {
	usual, binds, err := r.baseWithRules(ctx, "")
	if err != nil {
		return Base{}, err
	}
	base, err := r.firstBinding(ctx, r.baseSetIn(usual.Commit))
	if err == nil && base.Commit == "" && binds {
		base = usual
	}
	if err == nil && base.Commit == "" {
		// What --config-from names is trusted and HEAD is not, so HEAD has no say then.
		tip := cmp.Or(r.ConfigFrom, judged, "HEAD")
		var names []string
		if names, err = r.basesOnceNamed(ctx, usual, tip); err == nil {
			base, err = r.firstBinding(ctx, append(names, r.baseSetIn(tip), configured)...)
		}
	}
	// The work itself may have moved a local branch, whose exceptions must not outrank the trusted rules.
	if base.IsLocal() && r.ConfigFrom != "" && r.ConfigFrom != "HEAD" {
		return Base{}, err
	}
	return base, err
}

// mergedCopy finds a remote's copy of a local base, if that has rules = "base". Local commits are not merged yet.
func (r *Resolver) mergedCopy(local Base) (merged Base, found bool) {
	if !local.IsLocal() || local.Branch == "" || r.Base != "" {
		return Base{}, false
	}
	for _, copied := range r.copiesOf(local.Branch) {
		if r.binds(copied.Commit) {
			return copied, true
		}
	}
	return Base{}, false
}

// firstBinding returns the first of some named bases that has rules = "base", or the zero value.
func (r *Resolver) firstBinding(ctx context.Context, names ...string) (Base, error) {
	for _, name := range slices.Compact(names) {
		if name == "" {
			continue
		}
		var spellings []string
		for _, copied := range r.copiesOf(name) {
			spellings = append(spellings, copied.Name)
		}
		for _, spelling := range append(spellings, name) {
			if base, binds, err := r.baseWithRules(ctx, spelling); err != nil || binds {
				return base, err
			}
		}
	}
	return Base{}, nil
}

// copiesOf lists the remotes' branches of a name. The search for the usual base has reported any error.
func (r *Resolver) copiesOf(branch string) (copies []Base) {
	settings, _ := r.Repo.Settings()
	refs, _ := r.Repo.Refs()
	for _, remote := range (&baseSearch{settings: settings}).remotes() {
		if ref, found := refs.Find(Base{Remote: remote, Branch: branch}.tracking()); found {
			copies = append(copies, Base{Name: remote + "/" + branch, Remote: remote, Branch: branch, Commit: ref.ID})
		}
	}
	return copies
}

// basesOnceNamed lists the branches that the configuration has named as its base since
// a tip left the usual one, oldest first. So a commit that drops the line frees no later one.
func (r *Resolver) basesOnceNamed(ctx context.Context, usual Base, tip string) (names []string, err error) {
	commit, err := r.Repo.Resolve(tip + "^{commit}")
	if err != nil || commit == "" || commit == usual.Commit || r.Base != "" {
		return nil, err
	}
	refs, err := r.Repo.Refs()
	if err != nil || !r.anyMayBind(refs) {
		return nil, err
	}
	versions, err := r.Repo.VersionsOf(ctx, commit, distinct(usual.Commit), config.FileName)
	for _, version := range versions {
		name := r.baseSetIn(version)
		hasName := func(ref git.Ref) bool { return strings.HasSuffix("/"+string(ref.Name), "/"+name) }
		exists := slices.ContainsFunc(refs, hasName)
		if exists && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

// anyMayBind saves the walk of the history where no branch has rules = "base".
func (r *Resolver) anyMayBind(refs git.Refs) bool {
	tips := map[string]bool{}
	for _, ref := range slices.Concat(refs.Under("refs/heads/"), refs.Under("refs/remotes/")) {
		tips[ref.ID] = true
	}
	// Past so many, the walk is quicker than a look at each.
	const maxTips = 32
	return len(tips) > maxTips || slices.ContainsFunc(slices.Collect(maps.Keys(tips)), r.binds)
}

func (r *Resolver) baseWithRules(ctx context.Context, configured string) (base Base, binds bool, err error) {
	base, err = r.FindBase(ctx, configured)
	if isNoBase(err) {
		return Base{}, false, nil
	}
	if merged, found := r.mergedCopy(base); found {
		return merged, true, err
	}
	return base, r.binds(base.Commit), err
}

func (r *Resolver) binds(commit string) bool {
	text := r.configText(commit)
	return bytes.Contains(bytes.ToLower(text), []byte("rules")) && bindsBranches().Match(text)
}

// configText returns a commit's configuration, or nothing if there is none to read.
func (r *Resolver) configText(commit string) []byte {
	if commit == "" {
		return nil
	}
	blob, _ := ConfigBlob(r.Repo, commit)
	if blob == "" {
		return nil
	}
	data, _ := readConfigFile(r.Repo, blob)
	return textfile.Decode(data)
}

func (r *Resolver) baseSetIn(commit string) string {
	text := r.configText(commit)
	if !bytes.Contains(bytes.ToLower(text), []byte("base")) {
		return ""
	}
	settings, err := config.Parse(text)
	if err != nil {
		return ""
	}
	return settings.Base
}

// boundBy puts a base branch's rules beneath a tree's own.
func (r *Resolver) boundBy(ctx context.Context, own Source, base Base) (Source, error) {
	if base.Commit == "" {
		return own, nil
	}
	theirs, err := ReadConfig(ctx, r.Repo, base.Commit)
	if fault, isFault := errors.AsType[*config.Error](err); isFault {
		message := "the rules of " + base.Name + " hold here, and cannot be read: " + fault.Error()
		return Source{}, &preflight.Error{Message: message, Hint: fault.Hint}
	}
	if err != nil || !theirs.BindsBranches {
		return own, err
	}
	own.Bound = base
	if theirs.Blob != own.Blob || !slices.Equal(theirs.Included, own.Included) {
		own.Own, own.Theirs = own.Config, theirs.Config
		own.Config = theirs.WithBranch(own.Own)
	}
	return own, nil
}

// ExcusingTree is the tree whose .gitattributes may excuse a file from a check. It is a rule like any other.
func (t *Target) ExcusingTree() string {
	if t.Config.Bound.Commit == "" {
		return t.Tree
	}
	return t.Config.Bound.Commit
}
