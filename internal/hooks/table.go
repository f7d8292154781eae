// Package hooks is the hooks that we serve: their table, the protocols of git
// and of pre-commit, and their installation. The exported package of the same
// name builds the per-hook programs on it.
package hooks

import (
	"context"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/subject"
)

// Name is one of git's hooks.
type Name string

// The hooks that judge a tree.
const (
	PreCommit      Name = "pre-commit"
	PreMergeCommit Name = "pre-merge-commit"
	PrePush        Name = "pre-push"
)

// The other hooks that we do more in than run the commands of [hooks].
const (
	// CommitMsg judges the message.
	CommitMsg Name = "commit-msg"
	// PrepareCommitMsg is the first hook after git has fixed a commit's tree.
	// Under a hook manager it judges that tree, if pre-commit saw another.
	PrepareCommitMsg Name = "prepare-commit-msg"
)

// spec says how one hook is served.
type spec struct {
	name Name
	// resolve finds what a call of the hook is about.
	resolve func(context.Context, *subject.Resolver, Call) ([]*subject.Target, error)
	// readsInput is set if git passes refs or commits on standard input.
	readsInput bool
	// keptRunsLast runs the user's earlier hook after ours: Git LFS uploads in it, and a merge
	// does not record what it stages. Otherwise it runs first, since a formatter may stage more.
	keptRunsLast bool
}

// table holds the hooks that judge a tree.
var table = []spec{
	{name: PreCommit, resolve: stagedTree},
	{name: PreMergeCommit, resolve: stagedTree, keptRunsLast: true},
	{name: PrePush, resolve: pushedRefs, readsInput: true, keptRunsLast: true},
}

// Names lists the hooks that we always install.
func Names() []Name {
	names := make([]Name, len(table))
	for i := range table {
		names[i] = table[i].name
	}
	return names
}

// optionalNames lists the hooks that we install if the configuration needs them.
func optionalNames() []Name {
	var names []Name
	for _, name := range config.HookNames() {
		names = append(names, Name(name))
	}
	return names
}

// AllNames lists every hook that we serve.
func AllNames() []Name { return append(Names(), optionalNames()...) }

func (n Name) spec() spec {
	if i := slices.Index(Names(), n); i >= 0 {
		return table[i]
	}
	return spec{name: n, readsInput: n == "post-rewrite" || n == "reference-transaction"}
}

// guards reports whether a hook's job is to refuse something, rather than to prepare or follow it.
func (n Name) guards() bool {
	guards := []Name{"pre-rebase", "applypatch-msg", "pre-applypatch", "sendemail-validate", "p4-pre-submit"}
	return slices.Contains(guards, n)
}
