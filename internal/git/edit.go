package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// TreeWith stores some files of a checkout as they are now, and returns its tree with them.
func (c *Checkout) TreeWith(ctx context.Context, files []string) (string, error) {
	index := c.index + "-edited"
	_ = os.Remove(index)
	defer func() { _ = os.Remove(index) }()
	if err := copyIndex(c.index, index); err != nil {
		return "", err
	}
	git := c.git.withIndex(index).withAlternates(c.repo.objectDirs...)
	git = git.withEnv("GIT_OBJECT_DIRECTORY", cmp.Or(c.repo.spare, c.repo.objectsDir))
	// Without its setting, other users could not write to a new folder of objects.
	settings, err := c.repo.Settings()
	if err != nil {
		return "", err
	}
	for _, setting := range settings.keep("core.sharedrepository") {
		git = git.withConfig(setting.Key + "=" + cmp.Or(setting.Value, "true"))
	}
	if err := git.withInput(terminated(files)).run(ctx, "update-index", "-z", "--stdin"); err != nil {
		return "", err
	}
	return git.line(ctx, "write-tree", "--missing-ok")
}

func terminated(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, "\x00") + "\x00"
}

// Untracked lists the files of a checkout that neither its own rules nor the user's ignore.
func (c *Checkout) Untracked(ctx context.Context) ([]string, error) {
	out, err := c.git.output(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil || out == "" || c.repo.Root == "" {
		return records(out), err
	}
	// check-ignore would read a leading colon as magic.
	files := records(out)
	dotted := "./" + strings.Join(files, "\x00./") + "\x00"
	ignored, _ := c.repo.git.withInput(dotted).output(ctx, "check-ignore", "-z", "--stdin", "--no-index")
	isIgnored := map[string]bool{}
	for _, file := range records(ignored) {
		isIgnored[strings.TrimPrefix(file, "./")] = true
	}
	return slices.DeleteFunc(files, func(file string) bool { return isIgnored[file] }), nil
}

// Restage puts into the index what differs between two trees. Git does it under its lock, and
// refuses if the index does not hold the first tree's version of such a file.
func (r *Repo) Restage(ctx context.Context, from, to string) error {
	if r.spare != "" {
		return hinted("this user may not write to the repository, so nothing was fixed",
			"run preflight fix as its owner")
	}
	indexes := []string{r.index}
	// git commit PATH commits one index, and then puts a second in the place of the real one.
	next := filepath.Join(r.GitDir, "index.lock")
	if strings.HasPrefix(filepath.Base(r.index), "next-index-") && fsutil.Exists(next) {
		indexes = []string{next, r.index}
	}
	for _, index := range indexes {
		if err := restage(ctx, r.git.withIndex(index).withoutHooks(), from, to); err != nil {
			return err
		}
	}
	return nil
}

// ErrOtherwiseStaged says that the index has another version of a file than the one that was fixed.
var ErrOtherwiseStaged = errors.New("another version of a file that they change is staged")

func restage(ctx context.Context, git runner, from, to string) error {
	listing, err := git.output(ctx, "ls-files", "-z", "-v")
	if err != nil {
		return err
	}
	err = git.run(ctx, "read-tree", "-m", "-i", from, to)
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Stderr, "would be overwritten") {
		return ErrOtherwiseStaged
	}
	// read-tree drops assume-unchanged, which ls-files shows by a letter in lower case.
	var assumed []string
	for _, record := range records(listing) {
		if record[0] >= 'a' {
			assumed = append(assumed, record[2:])
		}
	}
	if err != nil || len(assumed) == 0 {
		return err
	}
	return git.withInput(terminated(assumed)).run(ctx, "update-index", "--assume-unchanged", "-z", "--stdin")
}

// RefreshIndex has git look again at the files whose entries have changed.
// A failure only leaves that to the next command.
func (r *Repo) RefreshIndex(ctx context.Context) {
	_ = r.git.withIndex(r.index).withoutHooks().run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
}

// AsCheckedOut returns a file as git would write it: through its filters, and with its line endings.
func (r *Repo) AsCheckedOut(ctx context.Context, file Entry) ([]byte, error) {
	out, err := r.git.output(ctx, "cat-file", "--filters", "--path="+file.Path, file.ID)
	return []byte(out), err
}

// Merge joins two edits of one text. It reports false if they overlap, or if the text is binary.
func (r *Repo) Merge(
	ctx context.Context, scratch string, base, ours, theirs []byte,
) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp(scratch, "merge-")
	if err != nil {
		return nil, false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args := []string{"merge-file", "-p", "-q"}
	for i, content := range [][]byte{ours, base, theirs} {
		file := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return nil, false, err
		}
		args = append(args, file)
	}
	out, err := r.git.output(ctx, args...)
	if _, refused := errors.AsType[*Error](err); refused {
		return nil, false, nil
	}
	return []byte(out), err == nil, err
}
