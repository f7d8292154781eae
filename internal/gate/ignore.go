package gate

import (
	"context"

	"github.com/preflight/preflight/internal/own"
)

// ignore sees that git ignores our two ephemeral files. What goes wrong
// here changes no verdict, so it is a notice. The caller holds the lock.
func (k *keeper) ignore(ctx context.Context) {
	for _, name := range []string{own.StatusFile, own.ProgressFile} {
		if entry, err := k.repo.Lookup(k.head.Tree, name); k.head.Tree != "" && err == nil && entry.ID != "" {
			k.notice(name, "it is committed, so git cannot ignore it; run git rm --cached %s", name)
		}
		if needed, err := own.Exclude(ctx, k.repo, name); err != nil {
			k.notice(name, "cannot make git ignore it (%v); add it to .gitignore", err)
		} else if needed && !k.repo.Ignored(ctx, name) {
			k.notice(name, "a ! rule keeps git from ignoring it; git check-ignore -v %s shows which", name)
		}
	}
}
