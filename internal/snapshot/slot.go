// Package snapshot keeps the isolated checkouts that commands run in. Each is
// a locked slot at a stable path outside the repository, so that build
// caches keyed on path and mtime stay warm.
package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	// stateFile is the record of a slot, or of a saved output.
	stateFile = "state.json"
	// stateFormat is the version of a slot's. A slot of another version is rebuilt.
	stateFormat = 1
)

// Slot is a snapshot that this run has locked.
type Slot struct {
	// Dir is the root of the checkout.
	Dir string
	// Fallback says why the slot is in the temporary folder.
	Fallback error
	// Commit is HEAD in the checkout: a stand-in, for a tree that has none.
	Commit string
	// Absent lists the submodules that are empty, since the user has not initialised them.
	Absent []string
	// Pointers lists the Git LFS files whose content the user has chosen not to fetch.
	Pointers []string
	// Brought is what came from the working tree.
	Brought Brought
	// Altered lists the kept paths that are made again, since a command had changed them.
	Altered []string

	repo  *git.Repo
	home  string
	state state
	// lock lies beside the slot, and pathLock, if there is one, beside the evidence.
	lock, pathLock *textfile.Lock

	plan   Plan
	mounts []mount
	// files is all that is tracked, in submodules too.
	files git.Files
	// stamps has one for each of the files, taken when it was last known to be right.
	// others are those of the folders and indexes, and known are all that the last run left.
	stamps, others []stamp
	known          stamps
	// stamped is set while the stamps describe the plan.
	stamped bool
	// dirty is set once a tracked file has been found written.
	dirty bool
}

// state is what a slot remembers between runs.
type state struct {
	Format int `json:"format"`
	// Repository is the common dir, by which pruning sees that it is gone.
	Repository string `json:"repository"`
	// Conversion is a digest of all that turns blobs into bytes on disk.
	Conversion string                 `json:"conversion"`
	Setups     map[string]setupRecord `json:"setups"`
	// Kept holds, by kept path, a sum of what the set-ups left there.
	Kept map[string]uint64 `json:"kept"`
	// Copied lists the last run's copies, which must not live on inside a kept folder.
	Copied []string `json:"copied"`
	// Beside lists what set-ups have made beside the checkout, which no keep can name.
	Beside []string `json:"beside,omitempty"`
	// Trees holds, by the path of its mount, what was last checked out.
	Trees map[string]string `json:"trees"`
	// Pointers lists the files in them that were left as Git LFS pointers.
	Pointers []string `json:"pointers"`
	// Intact is set if the last run ended with a look at every tracked file, and none was written.
	Intact bool `json:"intact"`
}

// Plan is what a slot is to hold.
type Plan struct {
	git.Revision
	Config *config.Config
	// Diff, if set, compares a tree with the revision's. The caller may have asked git for that already.
	Diff func(ctx context.Context, from string) ([]git.Change, error)
	// Pins are copied besides what the config asks for. One from above the repository starts with "../".
	Pins []string
	// SetupKeys holds a digest of the inputs of each set-up that is needed now.
	SetupKeys map[string]string
	// CheckLater skips the check of each file before the commands run. The caller
	// must then call [Slot.Touched] or [Slot.Restore] before any result counts.
	CheckLater bool
}

func openSlot(repo *git.Repo, home string, lock, pathLock *textfile.Lock) (*Slot, error) {
	s := &Slot{repo: repo, home: home, lock: lock, pathLock: pathLock}
	s.Dir = filepath.Join(home, "tree", projectName(repo))
	s.state = readState(home)
	for _, dir := range []string{home, filepath.Dir(s.Dir), s.Dir, s.controlDir()} {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			s.state = state{}
		}
	}
	var err error
	if s.state.Format != stateFormat {
		err = s.wipe()
	} else {
		s.known = readStamps(s.stampsFile())
		// This tells pruning that the slot is in use.
		err = os.Chtimes(filepath.Join(home, stateFile), time.Time{}, time.Now())
	}
	if err != nil {
		pathLock.Release()
		lock.Release()
		return nil, err
	}
	return s, nil
}

// projectName names the checkout as the main working tree is named, since some tools go by it.
func projectName(repo *git.Repo) string {
	dir := repo.CommonDir
	if strings.HasPrefix(filepath.Base(dir), ".") {
		dir = filepath.Dir(dir)
	}
	name := strings.TrimLeft(strings.TrimSuffix(filepath.Base(dir), ".git"), ".")
	if filepath.IsLocal(name) {
		return name
	}
	return "repository"
}

func readState(home string) state {
	var s state
	data, err := os.ReadFile(filepath.Join(home, stateFile))
	if err != nil || json.Unmarshal(data, &s) != nil || s.Setups == nil {
		return state{}
	}
	return s
}

func (s *Slot) saveState() error {
	data, err := json.Marshal(s.state)
	if err != nil {
		return err
	}
	return textfile.WriteAtomic(filepath.Join(s.home, stateFile), 0o600, data)
}

func (s *Slot) controlDir() string { return filepath.Join(s.home, "control") }

// wipe leaves an empty slot. The state goes first, so that a crash midway leaves none to trust.
func (s *Slot) wipe() error {
	if info, err := os.Lstat(s.home); err == nil && info.IsDir() {
		_ = os.Remove(filepath.Join(s.home, stateFile))
	}
	if err := fsutil.RemoveAll(s.home); err != nil {
		return err
	}
	s.state = state{Format: stateFormat, Repository: s.repo.CommonDir, Setups: map[string]setupRecord{}}
	if err := errors.Join(os.MkdirAll(s.Dir, 0o700), os.MkdirAll(s.controlDir(), 0o700)); err != nil {
		return err
	}
	return s.saveState()
}

// Release unlocks the slot.
func (s *Slot) Release() {
	// Without these the next run is only slower.
	if s.keepStamps() && s.isIntact() && s.known.write(s.stampsFile()) == nil && s.state.Intact {
		_ = s.saveState()
	}
	s.closeMounts()
	s.pathLock.Release()
	s.lock.Release()
}

// Prepare makes the slot hold exactly the plan, and returns the set-ups that have to run.
func (s *Slot) Prepare(ctx context.Context, plan Plan) (stale []string, err error) {
	if err := s.checkIntact(); err != nil {
		return nil, err
	}
	s.keepStamps()
	// Here other work goes on beside the sorting, which it would not at the end of the last run.
	slices.Sort(s.known)
	s.plan = plan
	s.plan.CheckLater = plan.CheckLater && s.state.Intact
	s.state.Intact = false
	if err := s.mountAll(ctx); err != nil {
		return nil, err
	}
	conversion, err := s.conversion()
	if err != nil {
		return nil, err
	}
	warm := s.state.Conversion == conversion
	if warm {
		stale, err = s.fill(ctx)
	}
	// git does not rewrite unchanged files for new attributes; and a slot that
	// cannot be updated may be damaged in any way.
	if !warm || err != nil && ctx.Err() == nil {
		s.dropPatches()
		s.known = nil
		err = s.wipe()
		if err == nil {
			stale, err = s.fill(ctx)
		}
	}
	if err != nil {
		return nil, cannotBuild(ctx, err)
	}
	s.state.Conversion, s.state.Pointers = conversion, s.Pointers
	if err := s.bring(); err != nil {
		return nil, err
	}
	return stale, cannotBuild(ctx, errors.Join(s.saveState(), s.markClean()))
}

func cannotBuild(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	hint := "check that the disk has room; PREFLIGHT_CACHE_DIR moves the snapshots"
	if failure, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failure.Stderr, "filter") {
		hint = "a checkout filter failed; for Git LFS, run git lfs fetch for this commit, " +
			"or set GIT_LFS_SKIP_SMUDGE=1 to judge the pointers"
	}
	cause := strings.ReplaceAll(err.Error(), "\n", "; ")
	return &preflight.Error{Message: "cannot build the snapshot: " + cause, Hint: hint}
}

func (s *Slot) fill(ctx context.Context) ([]string, error) {
	if err := s.findPointers(); err != nil {
		return nil, err
	}
	stale, err := s.clean()
	if err != nil {
		return nil, err
	}
	return stale, s.checkOut(ctx)
}

func (s *Slot) conversion() (string, error) {
	now, _ := s.probe() // if it fails, the digest is new and the slot is rebuilt
	digest := fsutil.NewDigest(s.Absent...)
	digest.Add(now.folderMode.String()) // the umask
	for _, m := range s.mounts {
		settings, err := m.repo.Settings()
		if err != nil {
			return "", err
		}
		for _, setting := range settings.Checkout() {
			digest.Add(m.path, setting.Key, setting.Value)
		}
	}
	for _, file := range s.files {
		if file.IsAttributes() {
			digest.Add(file.Path, file.ID)
		}
	}
	return digest.String(), nil
}

// Folder returns a folder of the checkout, refusing one that a symlink leads out of.
func (s *Slot) Folder(dir string) (string, error) {
	folder := filepath.Join(s.Dir, dir)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return "", fmt.Errorf("the folder %s is not in this tree", dir)
	}
	if _, inside := fsutil.Within(s.Dir, fsutil.Real(folder)); !inside {
		return "", fmt.Errorf("the folder %s leads out of the snapshot", dir)
	}
	return folder, nil
}

// WriteNote puts a file beside the checkout, for commands to read.
func (s *Slot) WriteNote(name, content string) (string, error) {
	file := filepath.Join(s.home, name)
	return file, textfile.WriteAtomic(file, 0o600, []byte(content))
}
