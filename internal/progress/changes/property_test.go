package changes

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

// tangled has three branches that edit the same files, a stash, and an edit that was never committed.
const tangled = `put a $(seq 30); put b $(seq 100 130); put c x y z; ci first
git checkout -qb one; edit a 2 '}'; put d $(seq 200 210); ci one1; edit b 103 one; git rm -q c; ci one2
git checkout -qb two main; edit a 12 '}'; ci two1; edit a 13 two; put e e1 e2; ci two2
git checkout -q main; edit a 22 '}'; ci main1; edit b 115 main; ci main2
edit b 128 stashed; git stash -q; edit a 29 '}'; put u never added`

// Whatever git does with old work, it is no progress, and it hides none.
func TestShufflingOldWork(t *testing.T) {
	t.Parallel()
	steps := []string{
		"touch *", "ci all", "git commit -q --amend --allow-empty -m again", "git reset -q --soft HEAD~ && ci squashed", "git reset -q --hard HEAD~",
		"git stash -qu", "git stash pop -q || git reset -q --hard",
	}
	for _, branch := range []string{"main", "one", "two"} {
		for _, step := range []string{
			"git checkout -q %", "git rebase -q --autostash % || git rebase --abort", "git merge -q --no-edit % || git merge --abort",
			"git cherry-pick % || git cherry-pick --abort", "git merge -q --squash % || git reset -q --hard", "git checkout -q % -- a",
		} {
			steps = append(steps, strings.ReplaceAll(step, "%", branch))
		}
	}
	shared := newWorld(t)
	shared.past(tangled)
	testutil.Check(t, 12, func(rt *rapid.T) {
		w := shared.copy(t)
		w.look(window)
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 3, 8).Draw(rt, "steps") {
			// git may well refuse a step.
			if w.now("(" + step + ") || true"); rapid.Bool().Draw(rt, "look") {
				if got := summary(w.look(window)); got != "" {
					rt.Fatalf("after %s: %s", step, got)
				}
			}
		}
		w.now("add b new")
		if found := w.look(window); len(found.Deltas) != 1 || found.Deltas[0].Path != "b" {
			rt.Fatalf("after real work: %s", summary(found))
		}
	})
}
