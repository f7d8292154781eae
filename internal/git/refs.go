package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// RefName is the full name of a ref.
type RefName = plumbing.ReferenceName

// Ref is a ref and the object that it names.
type Ref struct {
	Name RefName
	ID   string
	// Target is set for a symbolic ref.
	Target RefName
}

// Refs is sorted by name.
type Refs []Ref

// Refs lists the repository's refs as they were when first asked for.
func (r *Repo) Refs() (Refs, error) { return r.refs() }

func (r *Repo) readRefs(ctx context.Context) (Refs, error) {
	out, err := r.git.output(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
	if err != nil {
		return nil, err
	}
	var refs Refs
	for line := range strings.Lines(out) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if len(fields) != 3 {
			return nil, malformed("for-each-ref", line)
		}
		refs = append(refs, Ref{RefName(fields[1]), fields[0], RefName(fields[2])})
	}
	return refs, nil
}

// Find returns the ref with this full name, following a symbolic one.
func (refs Refs) Find(name RefName) (Ref, bool) {
	i, found := slices.BinarySearchFunc(refs, name, func(ref Ref, name RefName) int {
		return strings.Compare(string(ref.Name), string(name))
	})
	switch {
	case !found:
		return Ref{}, false
	case refs[i].Target != "":
		return Ref{Name: refs[i].Target, ID: refs[i].ID}, true
	}
	return refs[i], true
}

// Lookup finds a ref by a short name, in git's order of precedence.
func (refs Refs) Lookup(name string) (Ref, bool) {
	for _, rule := range plumbing.RefRevParseRules {
		if ref, ok := refs.Find(RefName(strings.Replace(rule, "%s", name, 1))); ok {
			return ref, true
		}
	}
	return Ref{}, false
}

// Under lists the refs below a prefix, without the symbolic ones.
func (refs Refs) Under(prefix string) Refs {
	return slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool {
		return ref.Target != "" || !strings.HasPrefix(string(ref.Name), prefix)
	})
}

// IDs lists the distinct objects that the refs name.
func (refs Refs) IDs() []string {
	ids := make([]string, len(refs))
	for i, ref := range refs {
		ids[i] = ref.ID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Head is what is checked out.
type Head struct {
	// Branch is empty when HEAD is detached.
	Branch RefName
	// Commit is empty before the first commit.
	Commit string
}

// Head returns what was checked out when first asked.
func (r *Repo) Head() (Head, error) { return r.head() }

// branch names the ref that HEAD is on, or "" if it is detached.
func (r *Repo) branch(ctx context.Context) (string, error) {
	// Two small files spare each hook a process. git is asked about a packed branch, a chain of names, or a reftable.
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	if name, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "); ok && RefName(name).IsBranch() {
		tip, _ := os.ReadFile(filepath.Join(r.CommonDir, name))
		if len(tip) > 0 && !strings.HasPrefix(string(tip), "ref:") {
			return name, nil
		}
	}
	name, err := r.git.line(ctx, "symbolic-ref", "-q", "HEAD")
	if saidNo(err) {
		return "", nil
	}
	return name, err
}

func (r *Repo) readHead(ctx context.Context) (Head, error) {
	branch, err := r.branch(ctx)
	if err != nil {
		return Head{}, err
	}
	commit, err := r.Resolve("HEAD^{commit}")
	if err == nil && commit == "" {
		// Only a branch that does not exist is unborn; one whose commit is unreadable is damaged.
		if _, exists := r.git.line(ctx, "rev-parse", "-q", "--verify", "HEAD"); !saidNo(exists) {
			err = missingObject("HEAD")
		}
	}
	return Head{RefName(branch), commit}, err
}

// MergeHeads lists the other parents of the commit that is being made.
func (r *Repo) MergeHeads() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := strings.Fields(string(data))
	// During pre-merge-commit there is no MERGE_HEAD yet.
	for _, entry := range r.Env {
		name, _, _ := strings.Cut(entry, "=")
		if id, ok := strings.CutPrefix(name, "GITHEAD_"); ok {
			names = append(names, id)
		}
	}
	var heads []string
	for _, name := range names {
		commit, err := r.Resolve(name + "^{commit}")
		if err != nil {
			return nil, err
		}
		if commit != "" && !slices.Contains(heads, commit) {
			heads = append(heads, commit)
		}
	}
	return heads, nil
}

// FullName returns the ref that a revision names, or "" if it names none.
func (r *Repo) FullName(ctx context.Context, rev string) RefName {
	if strings.HasPrefix(rev, "-") {
		return ""
	}
	name, _ := r.git.line(ctx, "rev-parse", "-q", "--verify", "--symbolic-full-name", rev)
	return RefName(name)
}

// Tip returns the object that a ref names now, or "" if there is no such ref.
func (r *Repo) Tip(ctx context.Context, ref RefName) (string, error) {
	id, err := r.git.line(ctx, "rev-parse", "-q", "--verify", string(ref))
	if saidNo(err) {
		return "", nil
	}
	return id, err
}
