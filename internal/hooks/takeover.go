package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	takeoverFormat = 1
	// replacedSuffix names a hook of an old runner's, which no longer runs.
	replacedSuffix = ".replaced"
	hooksPathKey   = "core.hooksPath"
)

// takeover records what install --replace has changed, so that uninstall can undo it.
// Each change is saved before it is made, and undoing one that was never made does nothing.
// Paths are relative to git's common dir, so that the repository may move.
type takeover struct {
	Format int `json:"format"`
	// Dir is the hooks folder.
	Dir     string   `json:"dir"`
	Runners []string `json:"runners"`
	// HooksPath holds, by config file, the values that core.hooksPath had there.
	HooksPath map[string][]string `json:"hooks_path"`
	// Override is the value that we gave it, if unsetting it was not enough.
	Override string `json:"override"`
	// Replaced holds, by the name of each file that was set aside, the file that then took its name, if any.
	Replaced map[string]string `json:"replaced"`
	// Added holds the text of the hooks that we wrote for others, by name.
	Added map[string][]byte `json:"added"`

	repo *git.Repo
}

// takeoverFile is not among the evidence, which prune may delete.
func takeoverFile(repo *git.Repo) string {
	return filepath.Join(repo.CommonDir, "preflight-replaced.json")
}

func loadTakeover(repo *git.Repo) (*takeover, error) {
	t := &takeover{Format: takeoverFormat, repo: repo}
	data, err := os.ReadFile(takeoverFile(repo))
	if err == nil {
		err = json.Unmarshal(data, t)
	}
	if err == nil && t.Format != takeoverFormat {
		err = fmt.Errorf("its format is %d, which a later preflight wrote", t.Format)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, &preflight.Error{
			Message: fmt.Sprintf("cannot read %s: %v", takeoverFile(repo), err),
			Hint:    "upgrade preflight, or delete that file and later install the old runner's hooks yourself",
		}
	}
	t.HooksPath, t.Replaced, t.Added = orEmpty(t.HooksPath), orEmpty(t.Replaced), orEmpty(t.Added)
	return t, nil
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func (t *takeover) isEmpty() bool { return len(t.HooksPath)+len(t.Replaced)+len(t.Added) == 0 }

func (t *takeover) save() error {
	data, err := json.MarshalIndent(t, "", "  ")
	if err != nil {
		return err
	}
	return textfile.WriteAtomic(takeoverFile(t.repo), 0o644, append(data, '\n'))
}

func (t *takeover) relative(path string) string {
	if rel, err := filepath.Rel(fsutil.Real(t.repo.CommonDir), fsutil.Real(path)); err == nil {
		return rel
	}
	return path
}

func (t *takeover) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(fsutil.Real(t.repo.CommonDir), path)
}

func (t *takeover) file(name string) string { return filepath.Join(t.absolute(t.Dir), name) }

func (t *takeover) noteRunner(name string) {
	if !slices.Contains(t.Runners, name) {
		t.Runners = append(t.Runners, name)
	}
}

// unsetHooksPath makes git use the repository's own hooks folder.
func (t *takeover) unsetHooksPath(ctx context.Context, own string) error {
	files := []string{filepath.Join(t.repo.CommonDir, "config"), filepath.Join(t.repo.GitDir, "config.worktree")}
	for _, file := range files {
		values, err := t.repo.ValuesIn(ctx, file, hooksPathKey)
		if err == nil && len(values) > 0 {
			t.HooksPath[t.relative(file)] = values
			err = t.setHooksPath(ctx, file, nil)
		}
		if err != nil {
			return err
		}
	}
	inForce := func() bool {
		dir, err := t.repo.HooksDir(ctx)
		return err == nil && fsutil.Real(dir) == own
	}
	if inForce() {
		return nil
	}
	// A global setting has come to light, which was not in force here before either.
	local := t.relative(files[0])
	t.HooksPath[local], t.Override = slices.Clone(t.HooksPath[local]), own
	if err := t.setHooksPath(ctx, files[0], []string{own}); err != nil || inForce() {
		return err
	}
	return &preflight.Error{
		Message: "core.hooksPath is set where preflight does not edit it",
		Hint:    "git config --show-origin core.hooksPath says where; remove it there",
	}
}

func (t *takeover) setHooksPath(ctx context.Context, file string, values []string) error {
	if err := t.save(); err != nil {
		return err
	}
	return t.repo.SetValuesIn(ctx, file, hooksPathKey, values)
}

// setAside stops a runner's hook from running, and gives its name to the hook
// that a runner had moved away. It returns that hook's file, if there is one.
func (t *takeover) setAside(name string, runner *Manager) (earlier string, err error) {
	if runner.aside != "" && fsutil.Exists(t.file(name+runner.aside)) {
		earlier = name + runner.aside
	}
	// One runner may have moved another's hook, which had moved the user's.
	if other := writerOf(t.file(earlier)); other != nil {
		t.noteRunner(other.Name)
		earlier = name + other.aside
		if !fsutil.Exists(t.file(earlier)) || writerOf(t.file(earlier)) != nil {
			earlier = ""
		}
	}
	t.noteRunner(runner.Name)
	t.Replaced[name] = earlier
	if err := t.save(); err != nil {
		return "", err
	}
	// If the runner has come back, its older hook is of no more use.
	if err := os.Rename(t.file(name), t.file(name+replacedSuffix)); err != nil || earlier == "" {
		return "", err
	}
	return earlier, os.Rename(t.file(earlier), t.file(name))
}

// add writes a hook on another tool's behalf.
func (t *takeover) add(name string, text []byte) error {
	t.Added[name] = text
	if err := t.save(); err != nil {
		return err
	}
	return textfile.WriteAtomic(t.file(name), 0o755, text)
}

// giveBack undoes the takeover. Our own hooks must be gone by then.
func (t *takeover) giveBack(ctx context.Context) error {
	for name, text := range t.Added {
		if now, _ := os.ReadFile(t.file(name)); slices.Equal(now, text) {
			if err := os.Remove(t.file(name)); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Replaced)) {
		if err := t.putBack(name); err != nil {
			return err
		}
	}
	for file, values := range t.HooksPath {
		// Any other value is one that was set since, and stays.
		now, err := t.repo.ValuesIn(ctx, t.absolute(file), hooksPathKey)
		isOurs := len(now) == 0 || slices.Equal(now, []string{t.Override})
		if err == nil && isOurs && fsutil.Exists(filepath.Dir(t.absolute(file))) {
			err = t.repo.SetValuesIn(ctx, t.absolute(file), hooksPathKey, values)
		}
		if err != nil {
			return err
		}
	}
	if err := os.Remove(takeoverFile(t.repo)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// putBack gives a runner's hook its name again. A hook that has the name now goes where the runner would put it.
func (t *takeover) putBack(name string) error {
	replaced := t.file(name + replacedSuffix)
	// One that we had kept beside ours gets the hook's own name, now that ours is gone.
	if own, wasKept := strings.CutSuffix(name, keptSuffix); wasKept && !fsutil.Exists(t.file(own)) {
		name = own
	}
	hook := t.file(name)
	runner := writerOf(replaced)
	switch {
	case !fsutil.Exists(replaced):
		return nil
	case writerOf(hook) != nil: // it has come back by itself
		return errors.Join(os.Remove(replaced), t.dropDisplaced(name, name+writerOf(hook).aside))
	case !fsutil.Exists(hook):
		return os.Rename(replaced, hook)
	}
	place := t.Replaced[name]
	if place == "" && runner != nil {
		place = name + runner.aside
	}
	if fsutil.Exists(t.file(place)) {
		return &preflight.Error{
			Message: fmt.Sprintf("%s is in the way of the old runner's hook, %s", hook, filepath.Base(replaced)),
			Hint:    "move or delete one of the two, and run preflight uninstall again",
		}
	}
	if err := os.Rename(hook, t.file(place)); err != nil {
		return err
	}
	return os.Rename(replaced, hook)
}

// dropDisplaced removes our hook from where a runner has moved it, and leaves the user's own there.
func (t *takeover) dropDisplaced(name, place string) error {
	if !isScript(startOf(t.file(place)), Name(name)) {
		return nil
	}
	folder := &Folder{Dir: filepath.Dir(t.file(place))}
	return folder.removeHook(t.file(place), Name(name))
}
