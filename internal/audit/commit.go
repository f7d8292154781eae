package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/record"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
)

// Committed is a commit of the audit's changes. It has no ID if there were none.
type Committed struct {
	ID    string
	Files []string
}

// committer sorts the audit's files by what git holds of them.
type committer struct {
	project *project
	state   *state.State
	repo    *git.Repo
	status  map[string]git.FileStatus
}

// inRepository names a file as git does. For a symlink that is the file that we wrote through it.
func (c *committer) inRepository(file string) (string, bool) {
	name, inside := fsutil.Within(c.repo.Root, fsutil.Real(c.project.abs(file)))
	return filepath.ToSlash(name), inside
}

// blob reads a file from HEAD, or from the index for ":0". It returns nil if there is none.
func (c *committer) blob(rev, name string) ([]byte, error) {
	id, err := c.repo.Resolve(rev + ":" + name)
	if id == "" {
		return nil, err
	}
	object, err := c.repo.Read(id, maxFile)
	return append([]byte{}, object.Data...), err
}

// ours reports whether the audit alone turned one content of a file into another.
func (c *committer) ours(file string, from, to []byte) bool {
	switch file {
	case c.project.statePath:
		return true
	case c.project.reportPath:
		return record.OnlyOurReport(from, to)
	case c.project.logPath:
		return record.OnlyOurRows(from, to)
	}
	reached := map[string]bool{contentID(from): true}
	for _, change := range c.state.Changes {
		if change.File == file && reached[change.From] {
			reached[change.To] = true
		}
	}
	return reached[contentID(to)]
}

// uncommitted lists the files of the changes that HEAD's state does not know.
func (c *committer) uncommitted() (map[string]bool, error) {
	name, _ := c.inRepository(c.project.statePath)
	data, err := c.blob("HEAD", name)
	known := map[state.Change]int{}
	if committed, err := state.Parse(name, data); err == nil {
		for _, change := range committed.Changes {
			known[change]++
		}
	}
	files := map[string]bool{}
	for _, change := range c.state.Changes {
		known[change]--
		if known[change] < 0 {
			files[change.File] = true
		}
	}
	return files, err
}

// Commit commits the audit's own changes. It refuses if a file that it changed holds someone else's too.
// If hookOutput is nil, the output of a failing hook goes into the error.
func (s *Session) Commit(ctx context.Context, hookOutput io.Writer) (Committed, error) {
	repo, err := git.Open(ctx, s.project.root, s.options.Env)
	if err != nil {
		return Committed{}, err
	}
	defer repo.Close()
	statuses, err := repo.Status(ctx)
	if err != nil {
		return Committed{}, err
	}
	c := &committer{s.project, s.state, repo, map[string]git.FileStatus{}}
	for _, status := range statuses {
		c.status[status.Path] = status
	}
	files, untracked, err := c.choose(ctx, slices.Concat(s.whole.Changed, s.whole.ADRs))
	if err != nil || len(files) == 0 {
		return Committed{}, err
	}
	counts := s.Result().Count("")
	message := fmt.Sprintf("Record the audit of the plan\n\nStage %s: %d of %s decided, %d of %s resolved.",
		Stage, counts.Decided(), words.Count(counts.Total, "statement"),
		counts.Settled, words.Count(counts.Found, "contradiction"))
	id, err := repo.CommitOnly(ctx, message, files, untracked, cmp.Or(hookOutput, io.Discard))
	if failure, ok := errors.AsType[*git.Error](err); ok {
		why := "git or a hook refused"
		said := strings.Join(strings.Fields(failure.Stderr), " ")
		if said != "" && (hookOutput == nil || failure.Verb != "commit") {
			why += ": " + words.Clip(said, 1000)
		}
		err = notCommitted(why, "fix that")
	}
	return Committed{id, files}, err
}

func notCommitted(why, remedy string) error {
	hint := "the verdicts are saved; " + remedy + ", and run preflight audit --commit again"
	return refusal("nothing was committed: "+why, hint)
}

func (c *committer) choose(ctx context.Context, changed []string) (files, untracked []string, err error) {
	fresh, err := c.uncommitted()
	if err != nil {
		return nil, nil, err
	}
	var mixed []string
	records := []string{c.project.statePath, c.project.reportPath, c.project.logPath}
	for _, file := range slices.Concat(records, changed) {
		name, inside := c.inRepository(file)
		disk, err := c.project.readIfThere(file)
		head, headErr := c.blob("HEAD", name)
		staged, stagedErr := c.blob(":0", name)
		status, differs := c.status[name]
		own := fresh[file] || slices.Contains(records, file)
		switch {
		case err != nil:
			return nil, nil, err
		case disk == nil:
		case own && (!inside || staged == nil && !differs && c.repo.Ignored(ctx, name)):
			return nil, nil, notCommitted(file+" is ignored by git, or outside the repository", "let git track it")
		case !inside:
		case headErr != nil || stagedErr != nil:
			return nil, nil, errors.Join(headErr, stagedErr)
		case !differs, contentID(head) == contentID(disk):
		case c.ours(file, head, disk) && (staged == nil || c.ours(file, head, staged)):
			files = append(files, name)
			if status.Untracked() {
				untracked = append(untracked, name)
			}
		case own:
			mixed = append(mixed, file)
		}
	}
	if len(mixed) > 0 {
		why := "the audit's changes are mixed with other uncommitted ones in " + strings.Join(mixed, ", ")
		return nil, nil, notCommitted(why, "commit that yourself")
	}
	return files, untracked, nil
}
