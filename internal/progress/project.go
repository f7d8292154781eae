package progress

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/progress/changes"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

// The files that are read unless others are named.
const (
	DefaultStatus = "STATUS.md"
	DefaultTasks  = "OPEN_TASKS.md"
	jsonTasks     = "OPEN_TASKS.json"
)

// Options say what to watch.
type Options struct {
	// Dir is the folder that we were started in, from which ProjectDir and GitRepo are found.
	Dir, ProjectDir, GitRepo string
	// Status and Tasks are found from the project folder, or else from Dir. Empty means the default.
	Status, Tasks string
	Window        time.Duration
	Env           proc.Env
	// Outputs are the files to which our own output goes.
	Outputs []fs.FileInfo
}

// project is the options resolved, for one check. Its paths are real.
type project struct {
	Options
	dir   string
	roots []changes.Root
	// repo is the user's repository that holds the folder, if one does.
	repo *git.Repo
	// elsewhere is the folder of another repository that is watched too.
	elsewhere string
	// home holds the checkpoint and the locks.
	home     string
	evidence *store.Store
	// keeper is the repository whose store has the evidence, if it is one's.
	keeper *git.Repo
}

func from(dir, name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return fsutil.Real(name)
}

func folder(dir, name, flag string) (string, error) {
	path := from(dir, name)
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", &preflight.Error{Message: "there is no folder " + path, Hint: "give " + flag + " a folder that exists"}
	}
	return path, nil
}

// open must be followed by close, also after an error.
func (p *project) open(ctx context.Context) (err error) {
	if p.dir, err = folder(p.Dir, p.ProjectDir, "--project-dir"); err != nil {
		return err
	}
	// A hook's variables would lead every folder to one repository.
	env := git.Unbind(p.Env)
	if p.repo, err = repoAround(ctx, p.dir, env); err != nil {
		return err
	}
	if p.keeper = p.repo; p.repo != nil {
		p.roots = append(p.roots, changes.Root{Repo: p.repo, Dir: p.dir})
	}
	if err := p.addNamedRepo(ctx, env); err != nil {
		return err
	}
	if err := p.findHome(); err != nil || p.repo != nil {
		return err
	}
	plain, err := git.OpenFolder(ctx, p.dir, filepath.Join(p.home, "git"), env)
	if err == nil {
		p.roots = append(p.roots, changes.Root{Repo: plain, Dir: p.dir})
	}
	return err
}

func (p *project) close() {
	for _, root := range p.roots {
		root.Repo.Close()
	}
}

// repoAround returns nil for a folder that is in no working tree, or that its repository ignores as a whole.
func repoAround(ctx context.Context, dir string, env proc.Env) (*git.Repo, error) {
	repo, err := git.Open(ctx, dir, env)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	below, inside := fsutil.Within(repo.Root, dir)
	if !inside {
		return nil, &preflight.Error{Message: dir + " is a git dir, not a working tree", Hint: "name it with --git-repo, and another folder with --project-dir"}
	}
	if below = filepath.ToSlash(below); below != "." && repo.Ignored(ctx, below) {
		if tracked, err := repo.Listing(ctx, below, nil); err != nil || len(tracked) == 0 {
			return nil, err
		}
	}
	return repo, nil
}

// addNamedRepo watches the folder that --git-repo names too, unless the project's own repository is that one.
func (p *project) addNamedRepo(ctx context.Context, env proc.Env) error {
	if p.GitRepo == "" {
		return nil
	}
	dir, err := folder(p.Dir, p.GitRepo, "--git-repo")
	if err != nil {
		return err
	}
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	repo, err := git.Open(ctx, dir, env)
	if errors.Is(err, git.ErrNoRepository) {
		return &preflight.Error{Message: "--git-repo: " + dir + " is not in a git repository", Hint: "name one that is, or leave the flag out"}
	} else if err != nil {
		return err
	}
	if _, holdsProject := fsutil.Within(repo.Root, p.dir); holdsProject {
		return nil
	}
	if repo.Root == "" {
		dir = repo.GitDir
	}
	if p.roots, p.elsewhere = append(p.roots, changes.Root{Repo: repo, Dir: dir}), dir; p.keeper == nil {
		p.keeper = repo
	}
	return nil
}

func (p *project) findHome() error {
	var homes string
	if p.keeper != nil {
		homes, p.evidence = filepath.Join(p.keeper.CommonDir, "preflight", "progress"), store.Open(p.keeper.CommonDir)
	} else {
		var err error
		if homes, err = snapshot.CacheFolder(p.Env, "progress", p.dir); err != nil {
			return err
		}
	}
	if p.home = filepath.Join(homes, fsutil.NewDigest(p.dir, p.elsewhere).String()[:12]); p.evidence == nil {
		p.evidence = store.Open(p.home)
	}
	return p.unwritable(os.MkdirAll(p.home, 0o700))
}

func (p *project) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return &preflight.Error{Message: "cannot keep a checkpoint: " + err.Error(), Hint: "make sure that " + p.home + " is writable and its disk has room"}
}

// locate finds a file that the user named, or else the first of the defaults, in any letter case. The path may be that of a link.
func (p *project) locate(named string, defaults ...string) string {
	if named != "" {
		if here := unfollowed(p.Dir, named); !fsutil.Exists(unfollowed(p.dir, named)) && fsutil.Exists(here) {
			return here
		}
		return unfollowed(p.dir, named)
	}
	entries, _ := os.ReadDir(p.dir)
	for _, name := range defaults {
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
			return filepath.Join(p.dir, name)
		}
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) {
				return filepath.Join(p.dir, entry.Name())
			}
		}
	}
	return filepath.Join(p.dir, defaults[0])
}

func unfollowed(dir, name string) string {
	return filepath.Join(from(dir, filepath.Dir(name)), filepath.Base(name))
}

func (p *project) statusFile() string { return fsutil.Real(p.locate(p.Status, DefaultStatus)) }
func (p *project) tasksFile() string  { return fsutil.Real(p.locate(p.Tasks, DefaultTasks, jsonTasks)) }

// bookkeeping lists the files that are about the work. Of a link, both ends are.
func (p *project) bookkeeping() []string {
	files := []string{p.reportFile()}
	for _, file := range []string{
		p.locate(p.Status, DefaultStatus), p.locate(p.Tasks, DefaultTasks), p.locate("", DefaultStatus), p.locate("", DefaultTasks), p.locate("", jsonTasks),
	} {
		files = append(files, file, fsutil.Real(file))
	}
	return files
}

// maxDocument bounds the status file and the task list.
const maxDocument = 16 << 20

func readDocument(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxDocument:
		return nil, fmt.Errorf("it is larger than %d MiB", maxDocument>>20)
	}
	return os.ReadFile(path)
}
