package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
)

// The output of a stale set-up is moved aside, and moved back when its key returns. It comes back to the
// path that it was made at, so absolute paths in it hold. It comes back with its record, so that
// cleaning then finds what commands have added or altered, as if it had never been away.

const (
	// savedFolder, in a slot, has a folder for each saved output.
	savedFolder = "saved"
	// savedFormat is the version of their records.
	savedFormat = 1
	// maxSaved is how many outputs of one set-up a slot saves, besides the one in use.
	maxSaved = 4
)

// output is what some set-ups have made. It is several if they have written to the same folder.
type output struct {
	Format int                    `json:"format"`
	Setups map[string]setupRecord `json:"setups"`
	// Sums is its part of [state.Kept].
	Sums map[string]uint64 `json:"sums"`
	// Layered is what [Slot.layered] said when it was saved.
	Layered []string `json:"layered"`
}

func (o *output) holds(top string) bool {
	_, held := o.Sums[top]
	return held
}

// layered lists the Python packages that set-ups have put into the layers over the user's virtual
// environments. Those lie outside any keep, so an output is good only with the packages of its time.
func (s *Slot) layered() []string {
	names, _ := fs.Glob(os.DirFS(s.ToolsDir()), "*/lib/*/site-packages/*-info")
	return names
}

// outputsOf groups the records of the set-ups that are about to be forgotten. It leaves out an
// output that is known to be damaged, or that stays in use.
func (s *Slot) outputsOf(outgoing func(name string) bool) []*output {
	var outputs []*output
	for name, done := range s.state.Setups {
		group := &output{Format: savedFormat, Setups: map[string]setupRecord{name: done}, Sums: map[string]uint64{}}
		for _, top := range done.Kept {
			group.Sums[top] = s.state.Kept[top]
		}
		outputs = slices.DeleteFunc(outputs, func(other *output) bool {
			shares := slices.ContainsFunc(done.Kept, other.holds)
			if shares {
				maps.Copy(group.Setups, other.Setups)
				maps.Copy(group.Sums, other.Sums)
			}
			return shares
		})
		outputs = append(outputs, group)
	}
	return slices.DeleteFunc(outputs, func(o *output) bool {
		for top, sum := range o.Sums {
			if sum == 0 || !fsutil.Exists(filepath.Join(s.Dir, top)) {
				return true
			}
		}
		for name := range o.Setups {
			if !outgoing(name) {
				return true
			}
		}
		return len(o.Sums) == 0
	})
}

// save moves an output out of the checkout. strays are what cleaning would remove. A failure only costs an install.
func (s *Slot) save(o *output, strays []string) {
	root, err := os.OpenRoot(s.home)
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	names, keys := fsutil.NewDigest(), fsutil.NewDigest()
	for _, name := range slices.Sorted(maps.Keys(o.Setups)) {
		names.Add(name)
		keys.Add(o.Setups[name].Key)
	}
	dir := path.Join(savedFolder, fmt.Sprintf("%.8s-%.16s", names, keys))
	home := filepath.Join(s.home, dir)
	err = errors.Join(fsutil.RemoveAll(home), root.MkdirAll(dir, 0o700))
	moved := false
	for _, name := range o.within(strays) {
		moved, err = true, errors.Join(err, move(root, path.Join(s.checkout(), name), path.Join(dir, "files", name)))
	}
	o.Layered = s.layered()
	record, _ := json.Marshal(o)
	if err == nil && moved {
		err = readStamps(s.keptFile()).write(filepath.Join(home, "kept"))
	}
	// The record comes last, so that an output which was cut short is never taken.
	if err != nil || !moved || textfile.WriteAtomic(filepath.Join(home, stateFile), 0o600, record) != nil {
		_ = fsutil.RemoveAll(home)
	}
}

// checkout is the path of the checkout in the slot.
func (s *Slot) checkout() string { return path.Join("tree", filepath.Base(s.Dir)) }

// within lists the parts of an output that lie among some paths. A cache inside it is not among the strays, and stays.
func (o *output) within(strays []string) (parts []string) {
	for _, stray := range strays {
		for top := range o.Sums {
			switch {
			case strings.HasPrefix(top+"/", stray+"/"):
				parts = append(parts, top)
			case strings.HasPrefix(stray, top+"/"):
				parts = append(parts, stray)
			}
		}
	}
	return parts
}

// move renames a path, and merges it into a folder that is there already. The root keeps a symlink from leading out.
func move(root *os.Root, from, to string) error {
	target, err := root.Lstat(to)
	if err != nil {
		return errors.Join(root.MkdirAll(path.Dir(to), 0o777), root.Rename(from, to))
	}
	if source, err := root.Lstat(from); err != nil || !source.IsDir() || !target.IsDir() {
		return fs.ErrExist
	}
	entries, err := fs.ReadDir(root.FS(), from)
	for _, entry := range entries {
		err = errors.Join(err, move(root, path.Join(from, entry.Name()), path.Join(to, entry.Name())))
	}
	return err
}

// restoreSaved brings back each saved output that the plan needs, and reports whether there was any.
func (s *Slot) restoreSaved() (restored bool, err error) {
	for _, saved := range savedIn(s.home) {
		var o output
		record := filepath.Join(saved.home, stateFile)
		data, _ := os.ReadFile(record)
		if json.Unmarshal(data, &o) != nil || !s.needs(&o) || os.Remove(record) != nil {
			continue
		}
		restored = true
		if err := errors.Join(s.restore(&o, saved.home), fsutil.RemoveAll(saved.home)); err != nil {
			return false, err
		}
	}
	return restored, nil
}

// needs reports whether an output spares a set-up that is due. Another that has only written
// into that one's folder may be stale: it then runs over it, as it would have in place.
func (s *Slot) needs(o *output) bool {
	isDue := false
	for name, saved := range o.Setups {
		key, needed := s.plan.SetupKeys[name]
		_, isDone := s.state.Setups[name]
		setup := s.plan.Config.Setup(name)
		if isDone || setup == nil {
			return false
		}
		for other, theirs := range o.Setups {
			if needed && key != saved.Key && other != name && slices.ContainsFunc(theirs.Kept, setup.Keep.Match) {
				return false
			}
		}
		isDue = isDue || needed && key == saved.Key
	}
	for _, done := range s.state.Setups {
		if slices.ContainsFunc(done.Kept, o.holds) {
			return false
		}
	}
	return isDue && o.Format == savedFormat && slices.Equal(o.Layered, s.layered())
}

// restore leaves the set-ups due if it cannot move all of their files. The next cleaning then removes the rest.
func (s *Slot) restore(o *output, home string) error {
	root, err := os.OpenRoot(s.home)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if isMoved := move(root, path.Join(savedFolder, filepath.Base(home), "files"), s.checkout()) == nil; !isMoved {
		return nil
	}
	paths := slices.Concat(readStamps(s.keptFile()), readStamps(filepath.Join(home, "kept")))
	slices.Sort(paths)
	if err := slices.Compact(paths).write(s.keptFile()); err != nil {
		return err
	}
	if s.state.Kept == nil {
		s.state.Kept = map[string]uint64{}
	}
	maps.Copy(s.state.Kept, o.Sums)
	maps.Copy(s.state.Setups, o.Setups)
	return s.saveState()
}

// savedIn lists a slot's saved outputs, the latest first.
func savedIn(home string) []usage {
	dir := filepath.Join(home, savedFolder)
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	var saved []usage
	for _, name := range fsutil.Names(dir) {
		saved = append(saved, usageOf(filepath.Join(dir, name)))
	}
	slices.SortFunc(saved, latestFirst)
	return saved
}

// trimSaved removes the outputs past [maxSaved] for their set-ups.
func (s *Slot) trimSaved() {
	counts := map[string]int{}
	for _, saved := range savedIn(s.home) {
		setups, _, _ := strings.Cut(filepath.Base(saved.home), "-")
		counts[setups]++
		if counts[setups] > maxSaved {
			_ = fsutil.RemoveAll(saved.home)
		}
	}
}
