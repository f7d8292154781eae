package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// statusFile is the status file of a working tree, as one run uses it.
type statusFile struct {
	repo  *git.Repo
	store *store.Store
	path  string
	head  git.Commit
	settings
	notices []preflight.Issue
}

func openStatusFile(repo *git.Repo) (*statusFile, error) {
	if repo.Root == "" {
		const homeless = "there is no working tree here to hold "
		return nil, &preflight.Error{Message: homeless + own.StatusFile, Hint: "run it in a working tree"}
	}
	return &statusFile{repo: repo, store: store.For(repo), path: filepath.Join(repo.Root, own.StatusFile)}, nil
}

// findHead notes the commit that the engine will see too.
func (sf *statusFile) findHead() error {
	head, err := sf.repo.Head()
	if err != nil {
		return err
	}
	if head.Commit == "" {
		return &preflight.Error{Message: "there is no commit yet", Hint: "commit your work, then run preflight review"}
	}
	sf.head, err = sf.repo.Commit(head.Commit)
	return err
}

func (sf *statusFile) notice(check, format string, args ...any) {
	finding := preflight.Finding{Message: fmt.Sprintf(format, args...)}
	sf.notices = append(sf.notices, preflight.Issue{Check: check, Finding: finding})
}

// load reads the file. One that is missing is a status in which nothing has run.
func (sf *statusFile) load() (*status, error) {
	data, modified, err := readRegular(sf.path)
	if errors.Is(err, fs.ErrNotExist) {
		return &status{}, nil
	}
	var s *status
	if err == nil {
		s, err = parse(data)
	}
	if err != nil {
		return nil, &preflight.Error{
			Message: fmt.Sprintf("cannot read %s: %v", own.StatusFile, err),
			Hint:    "it was left as it is; fix it, or delete it and run preflight review",
		}
	}
	s.modified = modified
	return s, nil
}

// readRegular returns a file's content, and the time of that same file even if it is being replaced.
func readRegular(path string) ([]byte, time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, time.Time{}, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer func() { _ = file.Close() }()
	if info, err = file.Stat(); err != nil {
		return nil, time.Time{}, err
	}
	data, err := io.ReadAll(file)
	return data, info.ModTime(), err
}

// update reads the file under the lock, and writes it back if change says so.
func (sf *statusFile) update(ctx context.Context, change func(*status) (write bool, err error)) error {
	unlock, err := sf.store.LockStatus(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	s, err := sf.load()
	if err != nil {
		return err
	}
	if write, err := change(s); err != nil || !write {
		return err
	}
	s.GeneratedAt = toSecond(time.Now())
	data, err := s.encode()
	if err == nil {
		err = textfile.Replace(sf.path, data)
	}
	if err != nil {
		hint := "make sure that " + sf.repo.Root + " is writable and its disk has room"
		return &preflight.Error{Message: fmt.Sprintf("cannot write %s: %v", own.StatusFile, err), Hint: hint}
	}
	return nil
}

// ignore sees that git ignores our two ephemeral files. What goes wrong
// here changes no verdict, so it is a notice. The caller holds the lock.
func (sf *statusFile) ignore(ctx context.Context) {
	for _, name := range []string{own.StatusFile, own.ProgressFile} {
		if entry, err := sf.repo.Lookup(sf.head.Tree, name); sf.head.Tree != "" && err == nil && entry.ID != "" {
			sf.notice(name, "it is committed, so git cannot ignore it; run git rm --cached %s", name)
		}
		if needed, err := own.Exclude(ctx, sf.repo, name); err != nil {
			sf.notice(name, "cannot make git ignore it (%v); add it to .gitignore", err)
		} else if needed && !sf.repo.Ignored(ctx, name) {
			sf.notice(name, "a ! rule keeps git from ignoring it; git check-ignore -v %s shows which", name)
		}
	}
}
