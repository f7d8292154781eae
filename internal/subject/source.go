package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Source is a configuration and where it came from.
type Source struct {
	*config.Config
	// Blob is empty if there is no file, and the defaults are in force.
	Blob string
	// Included are the files that it includes. Each has the path that was matched, even if that is a symlink.
	Included []git.Entry
	// Tree is the tree that they were looked for in, and Unmatched holds the globs that found none.
	Tree      string
	Unmatched []string
	// Maps are the blobs of the maps whose criteria were added.
	Maps []string
	// From is the revision that --config-from named, if it did.
	From string
	// Bound is the base branch whose rules hold, if one's do. If the tree's differ, Own and Theirs hold the two.
	Bound       Base
	Own, Theirs *config.Config
}

// IsOfBase reports whether a criterion or a reviewer is the base's, on a branch that has other rules.
func (s Source) IsOfBase(id string) bool {
	if s.Theirs == nil {
		return false
	}
	hasID := func(criterion config.Criterion) bool { return criterion.ID == id }
	return s.Theirs.Criterion(id) != nil || s.Theirs.Review(id) != nil ||
		slices.ContainsFunc(s.Theirs.MessageCriteria, hasID)
}

// WithBaseSetups leaves out the set-ups that a branch adds to the rules of its base.
func (s Source) WithBaseSetups() Source {
	if s.Theirs != nil {
		s.Config = new(*s.Config)
		s.Setups = s.Theirs.Setups
	}
	return s
}

func (r *Resolver) configFor(ctx context.Context, subject preflight.Subject) (Source, error) {
	tree, where := subject.Tree, "as staged"
	if subject.Commit != "" {
		where = "as committed in " + git.Short(subject.Commit)
	}
	if r.ConfigFrom != "" {
		refs, err := r.Repo.Refs()
		if err != nil {
			return Source{}, err
		}
		named, err := r.Repo.Resolve(inFull(refs, r.ConfigFrom) + "^{tree}")
		if err != nil || named == "" {
			return Source{}, cmp.Or[error](err, unknownRevision("--config-from", r.ConfigFrom))
		}
		tree, where = named, "as it is in "+r.ConfigFrom
	}
	blob, err := ConfigBlob(r.Repo, tree)
	if err != nil {
		return Source{}, err
	}
	source, err := r.source(ctx, tree, blob, where)
	if err != nil {
		return Source{}, err
	}
	source.From = r.ConfigFrom
	base, err := r.bindingBase(ctx, source.Base, subject.Commit)
	if err != nil {
		return Source{}, err
	}
	return r.boundBy(ctx, source, base)
}

func (r *Resolver) source(ctx context.Context, tree, blob, where string) (Source, error) {
	if source, ok := r.sources[blob]; ok && (source.Tree == "" || source.Tree == tree) {
		return source, nil
	}
	source, err := readSource(ctx, r.Repo, tree, blob)
	if fault, ok := errors.AsType[*config.Error](err); ok {
		hint := fault.Hint
		if where != "" && slices.Contains(source.DiffersOnDisk(r.Repo), cmp.Or(fault.File, config.FileName)) {
			hint += " (this is the file " + where + "; the one on disk differs)"
		}
		return Source{}, &preflight.Error{Message: fault.Error(), Hint: hint}
	} else if err != nil {
		return Source{}, err
	}
	if r.sources == nil {
		r.sources = map[string]Source{}
	}
	r.sources[blob] = source
	return source, nil
}

// ReadConfig reads the configuration of a tree or commit, with all that it includes.
// After a [config.Error], the source has no Config but still names the files.
func ReadConfig(ctx context.Context, repo *git.Repo, tree string) (Source, error) {
	blob, err := ConfigBlob(repo, tree)
	if err != nil {
		return Source{}, err
	}
	return readSource(ctx, repo, tree, blob)
}

// ConfigAt is [ReadConfig], but does not parse again what the target has as well.
// It returns the target's own Config exactly when all the files are the same.
func (t *Target) ConfigAt(ctx context.Context, tree string) (Source, error) {
	return askOnce(&t.mu, t.configs, tree, func() (Source, error) { return t.configAt(ctx, tree) })
}

func (t *Target) configAt(ctx context.Context, tree string) (Source, error) {
	blob, err := ConfigBlob(t.repo, tree)
	if err != nil {
		return Source{}, err
	}
	if blob != t.Config.Blob {
		return readSource(ctx, t.repo, tree, blob)
	}
	source := Source{Config: cmp.Or(t.Config.Own, t.Config.Config), Blob: blob}
	err = source.findIncluded(ctx, t.repo, tree, t.Config.Include)
	if err != nil || slices.Equal(source.Included, t.Config.Included) {
		return source, err
	}
	return readSource(ctx, t.repo, tree, blob)
}

func readSource(ctx context.Context, repo *git.Repo, tree, blob string) (Source, error) {
	source := Source{Blob: blob}
	if blob == "" {
		return Source{Config: config.Default()}, nil
	}
	data, err := readConfigFile(repo, blob)
	if err != nil {
		return source, err
	}
	root, err := config.Parse(data)
	if err != nil || len(root.Include) == 0 {
		source.Config = root
		return source, err
	}
	if err := source.findIncluded(ctx, repo, tree, root.Include); err != nil {
		return source, err
	}
	included := make([]config.Included, len(source.Included))
	for i, entry := range source.Included {
		included[i].Path = entry.Path
		if included[i].Data, err = readConfigFile(repo, entry.ID); err != nil {
			return source, err
		}
	}
	source.Config, err = config.ParseWith(data, included)
	return source, err
}

func readConfigFile(repo *git.Repo, blob string) ([]byte, error) {
	object, err := repo.Read(blob, config.MaxSize)
	if object.Size > config.MaxSize { // only its start was read, so make Parse refuse it for its size
		return make([]byte, config.MaxSize+1), err
	}
	return object.Data, err
}

// ConfigBlob finds the root's configuration in a tree or commit. It returns "" if there is none.
func ConfigBlob(repo *git.Repo, tree string) (string, error) {
	entry, err := configIn(repo, tree, ".")
	return entry.ID, err
}

// configIn finds a folder's configuration, in any letter case and through symlinks within the tree.
func configIn(repo *git.Repo, tree, folder string) (_ git.Entry, err error) {
	dir := git.Root(tree)
	if folder != "." {
		if dir, err = repo.Lookup(tree, folder); err != nil {
			return git.Entry{}, err
		}
	}
	children, err := repo.Children(dir.ID)
	if err != nil {
		return git.Entry{}, err
	}
	entry := children[configName(slices.Collect(maps.Keys(children)))]
	if entry.ID == "" {
		return git.Entry{}, nil
	}
	file := path.Join(folder, entry.Path)
	entry.Path = file
	const maxHops = 8
	for hops := 0; entry.IsSymlink() && hops < maxHops; hops++ {
		link, err := repo.Read(entry.ID, config.MaxSize)
		if err != nil || path.IsAbs(string(link.Data)) {
			break
		}
		entry, err = repo.Lookup(tree, path.Join(path.Dir(entry.Path), string(link.Data)))
		if err != nil {
			return git.Entry{}, err
		}
	}
	if !entry.IsFile() {
		return git.Entry{}, &preflight.Error{
			Message: file + " is neither a file nor a symlink to a file in the same tree",
			Hint:    "replace it with the file itself, and git add it",
		}
	}
	entry.Path = file
	return entry, nil
}

// configName picks the configuration among a folder's names, the exact spelling first.
func configName(names []string) string {
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.EqualFold(name, config.FileName) })
	return slices.Max(append(names, "")) // lower case sorts last
}

func unknownRevision(flag, rev string) *preflight.Error {
	hint := "git branch --all lists the branches; in a shallow clone, git fetch it first"
	if git.IsZero(rev) {
		hint = "an id of zeros means that the branch is new; name the base branch instead"
	}
	return &preflight.Error{Message: fmt.Sprintf("%s: there is no revision %q here", flag, rev), Hint: hint}
}
