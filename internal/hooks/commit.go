package hooks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fix"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// git commit reads the index again when the pre-commit hook has ended, and records
// what it finds then. This file makes sure that it is the tree that was judged.

// judgeCommit is [check.Run] for a hook of git commit or git merge. It blocks if the staged tree changes meanwhile.
func judgeCommit(ctx context.Context, repo *git.Repo, request check.Request) *preflight.Report {
	before := repo.IndexDigest()
	report := check.Run(ctx, repo, request)
	if request.MayFix && isEmptiedByFix(repo, report) {
		report.Results = append(report.Results, preflight.Result{
			ID:     fix.ID,
			Title:  "There is something to commit",
			Status: preflight.Fail,
			Reason: "the fixes have undone every change",
			Hints:  []string{"to commit all the same, add --allow-empty"},
		})
	}
	if report.Stage != preflight.Commit || report.Verdict() != preflight.VerdictPass {
		return report
	}
	// It can be slow, so it must not come between this look at the index and git's.
	engine.Upkeep(repo)
	if repo.IndexDigest() == before {
		return report
	}
	// An editor's git status rewrites the index too, but leaves the tree as it is.
	tree, err := repo.StagedTree(ctx, os.TempDir())
	report.Error = engine.Explain(err)
	if err == nil && tree != report.Subjects[0].Tree {
		blockUnjudged(report, "something was staged while the hook ran", "commit again, to have that judged too")
	}
	return report
}

// isEmptiedByFix reports whether git would record an empty commit, since it looks for changes before the hook.
func isEmptiedByFix(repo *git.Repo, report *preflight.Report) bool {
	namesFixedFile := func(notice preflight.Issue) bool { return notice.Check == fix.ID && notice.File != "" }
	if !slices.ContainsFunc(report.Notices, namesFixedFile) {
		return false
	}
	merged, _ := repo.MergeHeads()
	head, err := repo.Commit("HEAD")
	mayBeEmpty := callingGit().commitArgs().has("amend", "allow-empty") || len(merged) > 0
	return err == nil && !mayBeEmpty && head.Tree == report.Subjects[0].Tree
}

// mayHideEdits reports whether lefthook may have set unstaged edits aside. It could fail to put them
// back on a fixed file. It leaves no sign that it is the caller, so its configuration has to do.
func mayHideEdits(repo *git.Repo) bool {
	return lefthook.isSetUpIn(repo.Root) || repo.Env.Get("LEFTHOOK_CONFIG") != ""
}

func blockUnjudged(report *preflight.Report, reason string, hints ...string) {
	report.Results = append(report.Results, preflight.Result{
		ID:     "index",
		Title:  "What is staged was judged",
		Level:  preflight.Block,
		Status: preflight.Fail,
		Reason: reason,
		Hints:  hints,
	})
}

// awaitRestaging follows a pass in another tool's pre-commit hook, which may stage more after us.
func awaitRestaging(ctx context.Context, repo *git.Repo, report *preflight.Report) error {
	if !restagesUnseen(ctx, repo) {
		return textfile.WriteAtomic(judgedFile(repo), 0o644, []byte(commitID(repo)+"\n"+report.Subjects[0].Tree))
	}
	const remedy = "add the prepare-commit-msg lines that preflight install prints"
	files, err := repo.Status(ctx)
	// lefthook hides the user's own edits of a staged file, so any that are there are a job's.
	isFixed := func(file git.FileStatus) bool { return file.Index != ' ' && file.Disk != ' ' && !file.Untracked() }
	if slices.ContainsFunc(files, isFixed) {
		const reason = "a job has changed a staged file, and lefthook stages that after preflight has run"
		blockUnjudged(report, reason, "commit again, to have that judged too", "to have it judged at once, "+remedy)
		return err
	}
	addNotice(report, "index", "what lefthook's stage_fixed stages later is not judged; "+remedy)
	return err
}

var stageFixed = words.Pattern(`(?mi)^[^#\n]*\bstage_fixed["']?\s*[:=]\s*true`)

// restagesUnseen reports whether lefthook stages its jobs' fixes, and does not call us afterwards.
func restagesUnseen(ctx context.Context, repo *git.Repo) bool {
	settings := lefthook.Settings(repo.Root, PreCommit)
	if !stageFixed().MatchString(settings) || CallsGate(settings, PrepareCommitMsg) {
		return false
	}
	folder, err := OpenFolder(ctx, repo)
	return err == nil && strings.Contains(string(folder.Start(PreCommit)), "lefthook")
}

// judgedFile holds the id of a git commit, and the tree that passed in its pre-commit hook.
func judgedFile(repo *git.Repo) string { return filepath.Join(repo.GitDir, "PREFLIGHT_JUDGED") }

// commitID is the same in all hooks of one git commit.
func commitID(repo *git.Repo) string {
	return callingGit().pid + " " + repo.Env.Get("GIT_AUTHOR_DATE")
}

// wasRestaged reports whether this commit's tree has changed since it passed. git runs
// prepare-commit-msg under --no-verify and in a rebase too; then no pass is on record.
func wasRestaged(ctx context.Context, repo *git.Repo) (bool, error) {
	record, err := os.ReadFile(judgedFile(repo))
	if os.IsNotExist(err) {
		return false, nil
	}
	if err == nil {
		err = os.Remove(judgedFile(repo))
	}
	id, judged, _ := strings.Cut(string(record), "\n")
	if err != nil || id != commitID(repo) {
		return false, err
	}
	tree, err := repo.StagedTree(ctx, os.TempDir())
	return tree != judged, err
}
