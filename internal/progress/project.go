package progress

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/progress/changes"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// The files that are read unless others are named.
const (
	DefaultStatus = "STATUS.md"
	DefaultTasks  = "OPEN_TASKS.md"
	jsonTasks     = "OPEN_TASKS.json"
)

// Options say what to watch, and what to do about it.
type Options struct {
	// Dir is the folder that we were started in, from which ProjectDir and GitRepo are found.
	Dir, ProjectDir, GitRepo string
	// Status and Tasks are found from the project folder, or else from Dir. Empty means the default.
	Status, Tasks string
	Window        time.Duration
	Env           proc.Env
	// Outputs are the files to which our own output goes.
	Outputs  []fs.FileInfo
	Executor Executor
	// Lang is "en", "zh" or "auto".
	Lang string
	// WriteStatus keeps the report's three lines in the status file.
	WriteStatus bool
}

// chinese follows the locale as gettext does: the first variable that is set decides.
func (o Options) chinese() bool {
	locale := strings.ToLower(cmp.Or(o.Env.Get("LC_ALL"), o.Env.Get("LC_MESSAGES"), o.Env.Get("LANG")))
	return o.Lang == "zh" || o.Lang == "auto" && strings.HasPrefix(locale, "zh")
}

// project is the options resolved. Its paths are real. It serves one check, since a repository caches its answers.
type project struct {
	options Options
	dir     string
	roots   []changes.Root
	// repo is the user's repository that holds the folder, if one does.
	repo *git.Repo
	// elsewhere is the folder of another repository that is watched too.
	elsewhere string
	// home holds the checkpoint and the locks.
	home     string
	evidence *store.Store
	// evidenceRepo is the repository whose store has the evidence, if there is one.
	evidenceRepo *git.Repo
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
		hint := "give " + flag + " a folder that exists"
		return "", &preflight.Error{Message: "there is no folder " + path, Hint: hint}
	}
	return path, nil
}

// open finds a project's repositories and its checkpoint. The caller must close it.
func open(ctx context.Context, options Options) (*project, error) {
	dir, err := folder(options.Dir, options.ProjectDir, "--project-dir")
	if err != nil {
		return nil, err
	}
	// A hook's variables would lead every folder to one repository.
	env := git.Unbind(options.Env)
	repo, err := repoAround(ctx, dir, env)
	if err != nil {
		return nil, err
	}
	p := &project{options: options, dir: dir, repo: repo, evidenceRepo: repo}
	if repo != nil {
		p.roots = append(p.roots, changes.Root{Repo: repo, Dir: dir})
	}
	err = p.addNamedRepo(ctx, env)
	if err == nil {
		err = p.findHome()
	}
	if err == nil && repo == nil {
		repo, err = git.OpenFolder(ctx, dir, filepath.Join(p.home, "git"), env)
		if err == nil {
			p.roots = append(p.roots, changes.Root{Repo: repo, Dir: dir})
		}
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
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
		const hint = "name it with --git-repo, and another folder with --project-dir"
		return nil, &preflight.Error{Message: dir + " is a git dir, not a working tree", Hint: hint}
	}
	below = filepath.ToSlash(below)
	if below != "." && repo.Ignored(ctx, below) {
		if tracked, err := repo.Listing(ctx, below, nil); err != nil || len(tracked) == 0 {
			return nil, err
		}
	}
	return repo, nil
}

// addNamedRepo watches the folder that --git-repo names too, unless the project's own repository is that one.
func (p *project) addNamedRepo(ctx context.Context, env proc.Env) error {
	if p.options.GitRepo == "" {
		return nil
	}
	dir, err := folder(p.options.Dir, p.options.GitRepo, "--git-repo")
	if err != nil {
		return err
	}
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	repo, err := git.Open(ctx, dir, env)
	if errors.Is(err, git.ErrNoRepository) {
		const hint = "name one that is, or leave the flag out"
		return &preflight.Error{Message: "--git-repo: " + dir + " is not in a git repository", Hint: hint}
	} else if err != nil {
		return err
	}
	if _, holdsProject := fsutil.Within(repo.Root, p.dir); holdsProject {
		return nil
	}
	if repo.Root == "" {
		dir = repo.GitDir
	}
	p.roots = append(p.roots, changes.Root{Repo: repo, Dir: dir})
	p.elsewhere = dir
	p.evidenceRepo = cmp.Or(p.evidenceRepo, repo)
	return nil
}

func (p *project) findHome() error {
	name := fsutil.NewDigest(p.dir, p.elsewhere).String()[:12]
	if p.evidenceRepo != nil {
		p.evidence = store.For(p.evidenceRepo)
		p.home = filepath.Join(p.evidence.Dir(), "progress", name)
	} else {
		cache, err := cachedir.Folder(p.options.Env, "progress", p.dir)
		if err != nil {
			return err
		}
		p.home = filepath.Join(cache, name)
		p.evidence = store.Open(p.home)
	}
	return p.unwritable(os.MkdirAll(p.home, 0o700))
}

func (p *project) unwritable(err error) error {
	if err == nil {
		return nil
	}
	hint := "make sure that " + p.home + " is writable and its disk has room"
	return &preflight.Error{Message: "cannot keep a checkpoint: " + err.Error(), Hint: hint}
}

// locate finds a file that the user named, or else the first of the defaults, in any letter case.
// The path may be that of a symlink.
func (p *project) locate(named string, defaults ...string) string {
	if named != "" {
		inProject, here := unfollowed(p.dir, named), unfollowed(p.options.Dir, named)
		if !fsutil.Exists(inProject) && fsutil.Exists(here) {
			return here
		}
		return inProject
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

func (p *project) statusFile() string { return fsutil.Real(p.locate(p.options.Status, DefaultStatus)) }
func (p *project) tasksFile() string {
	return fsutil.Real(p.locate(p.options.Tasks, DefaultTasks, jsonTasks))
}

// bookkeeping lists the files that only describe the work. For a symlink it lists the target too.
func (p *project) bookkeeping() []string {
	files := []string{p.reportFile()}
	for _, file := range []string{
		p.locate(p.options.Status, DefaultStatus), p.locate(p.options.Tasks, DefaultTasks),
		p.locate("", DefaultStatus), p.locate("", DefaultTasks), p.locate("", jsonTasks),
	} {
		files = append(files, file, fsutil.Real(file))
	}
	return files
}

// maxDocument bounds the status file and the task list.
const maxDocument = 16 << 20

func readDocument(path string) ([]byte, error) {
	data, err := textfile.ReadStart(path, maxDocument+1)
	if len(data) > maxDocument {
		return nil, errors.New("it is larger than " + words.Size(maxDocument))
	}
	return data, cmp.Or(errors.Unwrap(err), err) // each caller names the file
}
