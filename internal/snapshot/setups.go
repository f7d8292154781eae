package snapshot

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
)

// setupRecord says that a set-up ran to its end.
type setupRecord struct {
	Key string `json:"key"`
	// Kept is what it left, all of which must still be there. That includes another set-up's folder that it wrote in.
	Kept []string `json:"kept"`
}

// staleSetups lists, in the order of the file, the set-ups whose folders cannot be trusted.
func (s *Slot) staleSetups() []string {
	setups := s.plan.Config.Setups
	var dirty config.Globs
	isGone := func(kept string) bool { return !fsutil.Exists(filepath.Join(s.Dir, kept)) }
	isStale := map[string]bool{}
	for i := range setups {
		name := setups[i].Name
		done, ran := s.state.Setups[name]
		key, needed := s.plan.SetupKeys[name]
		lost := slices.ContainsFunc(done.Kept, isGone)
		isStale[name] = !ran || lost || needed && done.Key != key
		if isStale[name] && needed {
			dirty = append(dirty, setups[i].Keep...)
		}
	}
	var stale []string
	for i := range setups {
		// Set-ups that share a folder are redone together.
		if name := setups[i].Name; isStale[name] || slices.ContainsFunc(s.state.Setups[name].Kept, dirty.Match) {
			stale = append(stale, name)
		}
	}
	return stale
}

// forget drops records before the folders that they vouch for are touched, and saves what those hold.
func (s *Slot) forget(stale []string) error {
	outgoing := func(name string) bool { return slices.Contains(stale, name) || s.plan.Config.Setup(name) == nil }
	if !slices.ContainsFunc(slices.Collect(maps.Keys(s.state.Setups)), outgoing) {
		return nil
	}
	outputs := s.outputsOf(outgoing)
	maps.DeleteFunc(s.state.Setups, func(name string, _ setupRecord) bool { return outgoing(name) })
	if err := s.saveState(); err != nil || len(outputs) == 0 {
		return err
	}
	found := &survey{slot: s, keep: s.keepExcept(stale)}
	if err := found.run(); err != nil {
		return err
	}
	for _, o := range outputs {
		s.save(o, found.strays)
	}
	return nil
}

func (s *Slot) keepExcept(stale []string) config.Globs {
	keep := slices.Clone(s.plan.Config.Snapshot.Keep)
	for i := range s.plan.Config.Setups {
		if setup := &s.plan.Config.Setups[i]; !slices.Contains(stale, setup.Name) {
			keep = append(keep, setup.Keep...)
		}
	}
	return keep
}

func (s *Slot) surveyUntracked() (*survey, error) {
	found := &survey{slot: s, keep: s.keepExcept(nil)}
	return found, found.run()
}

// Untracked lists what the next cleaning would remove.
func (s *Slot) Untracked() ([]string, error) {
	found, err := s.surveyUntracked()
	return found.strays, err
}

// SetupDone notes that a set-up succeeded, and returns what it left outside
// its keep; before is what [Slot.Untracked] said ahead of it.
//
// Those files are removed at once, so that a first run sees what later ones
// will. A set-up with no keep at all has its files spared, and runs every time.
func (s *Slot) SetupDone(setup *config.Setup, before []string) (left []string, err error) {
	found, err := s.surveyUntracked()
	if err != nil {
		return nil, err
	}
	s.state.Beside = append(s.state.Beside, s.straysBeside()...)
	earlier := s.state.Kept
	if err := s.recordKept(found.kept); err != nil {
		return nil, err
	}
	left = slices.DeleteFunc(found.strays, func(name string) bool {
		_, old := slices.BinarySearch(before, name)
		return old
	})
	if len(left) > 0 && len(setup.Keep) == 0 {
		return left, nil
	}
	if err := s.remove(left); err != nil {
		return nil, err
	}
	kept := slices.DeleteFunc(found.kept, func(name string) bool {
		wroteThere := earlier[name] != s.state.Kept[name] && !s.plan.Config.Snapshot.Keep.Match(name)
		return !setup.Keep.Match(name) && !wroteThere
	})
	s.state.Setups[setup.Name] = setupRecord{s.plan.SetupKeys[setup.Name], kept}
	return left, s.saveState()
}

// MakeRoom is for after set-ups have run. It brings the saved outputs back within their bounds.
func (s *Slot) MakeRoom() {
	s.trimSaved()
	if len(savedIn(s.home)) > 0 {
		_, _ = prune(s.repo.Env, upkeepLimits(), s.home)
	}
}

// RekeySetups gives new keys to the set-ups that are done.
func (s *Slot) RekeySetups(keys map[string]string) error {
	for name, key := range keys {
		if done, ok := s.state.Setups[name]; ok {
			s.state.Setups[name] = setupRecord{key, done.Kept}
		}
	}
	return s.saveState()
}
