package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// File is a plan on disk.
type File struct {
	*Plan
	// Path is absolute, and leads through no symlink. Name is as the user gave it.
	Path, Name string

	data []byte
	// wanted is the task that the user has named, if any. It picks the reading of the file.
	wanted string
}

// Load reads a plan that has tasks.
func Load(path, name string) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: fsutil.Real(path), Name: name}
	f.data, err = f.read()
	if err != nil {
		return nil, err
	}
	return f, f.parse()
}

func (f *File) read() ([]byte, error) {
	const hint = "name a plan that you may read, as in preflight sweep plans/login.md"
	data, err := textfile.ReadStart(f.Path, MaxSize+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &preflight.Error{Message: "there is no file " + f.Name, Hint: hint}
	}
	if err != nil {
		return nil, &preflight.Error{Message: fmt.Sprintf("cannot read %s: %v", f.Name, errors.Unwrap(err)), Hint: hint}
	}
	return data, nil
}

func (f *File) parse() (err error) {
	if f.Plan, err = Parse(f.data); err == nil {
		err = f.readCompanions(filepath.ToSlash(f.Path), readFromDisk)
	}
	if cause, ok := errors.AsType[*preflight.Error](err); ok {
		return &preflight.Error{Message: f.Name + ": " + cause.Message, Hint: cause.Hint}
	}
	if err == nil && len(f.Tasks) == 0 {
		return &preflight.Error{Message: "no tasks found in " + f.Name, Hint: NoTasksHint}
	}
	if err == nil && f.wanted != "" {
		f.Plan = &Plan{f.With(f.wanted)}
	}
	return err
}

// Find returns the task that the user names. From then on the file is read in the way that has that task.
func (f *File) Find(name string) (*Task, error) {
	f.wanted, f.Plan = name, &Plan{f.With(name)}
	return f.Plan.Find(name)
}

func readFromDisk(name string) ([]byte, bool, error) {
	data, err := textfile.ReadStart(filepath.FromSlash(name), config.MaxSize+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, nil
	case err != nil:
		message := fmt.Sprintf("cannot read %s: %v", filepath.Base(name), errors.Unwrap(err))
		return nil, false, &preflight.Error{Message: message, Hint: "make it a file that you may read, or remove it"}
	}
	return data, true, nil
}

// Update makes the moves that decide returns for the plan as it is on disk
// now, and decides again if the file changes meanwhile. It reports whether it wrote.
func (f *File) Update(decide func(*Plan) ([]Move, error)) (bool, error) {
	const tries = 5
	for try := range tries {
		time.Sleep(time.Duration(try) * 20 * time.Millisecond)
		data, err := f.read()
		if err == nil && !bytes.Equal(data, f.data) {
			f.data = data
			err = f.parse()
		}
		if err != nil {
			return false, err
		}
		moves, err := decide(f.Plan)
		if err != nil || len(moves) == 0 {
			return false, err
		}
		edited, err := f.Apply(moves...)
		if err != nil || bytes.Equal(edited, data) {
			return false, err
		}
		switch err := f.swap(edited); {
		case err == nil:
			return true, nil
		case !errors.Is(err, textfile.ErrChanged):
			const hint = "make it and its folder writable, or use --dry-run"
			return false, &preflight.Error{Message: fmt.Sprintf("cannot write %s: %v", f.Name, err), Hint: hint}
		}
	}
	message := f.Name + " keeps changing, or is open for writing, so it was left as it is"
	return false, &preflight.Error{Message: message, Hint: "run the command again once it is saved"}
}

func (f *File) swap(edited []byte) error {
	info, err := os.Stat(f.Path)
	if err != nil {
		return err
	}
	// A rename would replace a file that its owner has protected.
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return textfile.Swap(f.Path, f.data, edited, info.Mode().Perm(), filepath.Dir(f.Path))
}

// CiteFrom names the file as every report does, from the root of the repository, if it lies there.
func (f *File) CiteFrom(root string) {
	if name, inside := fsutil.Within(root, f.Path); inside {
		f.Name = filepath.ToSlash(name)
	}
}

// Move blocks or unblocks the task that the user names, and returns the plan as it then stands.
func (f *File) Move(name string, move Move, dryRun bool) (*Sweep, error) {
	var sweep *Sweep
	written, err := f.Update(func(*Plan) ([]Move, error) {
		t, err := f.Find(name)
		switch {
		case err != nil:
			return nil, err
		case move.To == Pending && t.Status != Blocked:
			message := fmt.Sprintf("task %s is %s, not blocked", t.Key, t.Status)
			return nil, &preflight.Error{Message: message, Hint: "--list shows each task's status"}
		case t.Status == Cancelled:
			const hint = "set its status to pending by hand first"
			return nil, &preflight.Error{Message: "task " + t.Key + " is cancelled", Hint: hint}
		}
		move.Task = t
		sweep = f.List(f.Name)
		sweep.Moves = []Move{move}
		for i := range sweep.Outcomes {
			if sweep.Outcomes[i].Task == move.Task {
				sweep.Outcomes[i].After, sweep.Outcomes[i].Reason = move.To, move.Reason
			}
		}
		if dryRun {
			_, err = f.Apply(move)
			return nil, err
		}
		return sweep.Moves, nil
	})
	if err != nil {
		return nil, err
	}
	sweep.Written = written
	return sweep, nil
}
