package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/preflight/preflight/internal/proc"
)

// OldestVersion is the oldest git that the tests run on.
const OldestVersion = "2.33"

// ErrNoRepository is part of the error of [Open] outside any repository.
var ErrNoRepository = errors.New("no repository")

// Repo is the user's repository. It is safe for concurrent use.
type Repo struct {
	// Root is the top of the working tree; empty in a bare repository.
	Root      string
	GitDir    string
	CommonDir string
	// Env is the environment that we were started with.
	Env     proc.Env
	Shallow bool

	git        runner
	objectsDir string
	index      string
	format     string
	objects    objectReader
	// objectDirs are all that hold objects. If spare is set, ours go into that one.
	objectDirs []string
	spare      string

	// Each of these asks git once.
	settings func() (Settings, error)
	refs     func() (Refs, error)
	head     func() (Head, error)
}

// Open finds the repository that holds dir. The context bounds the life of the value.
func Open(ctx context.Context, dir string, env proc.Env) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, hinted("there is no folder "+dir, "give -C a folder inside a git repository")
	}
	r := &Repo{Env: env, git: runner{dir: dir, env: predictable(env)}}
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	r.git.env = r.git.env.Without("GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_PREFIX").With("GIT_DIR", r.GitDir)
	r.git.dir = cmp.Or(r.Root, r.GitDir)
	if r.Root != "" {
		r.git = r.git.withEnv("GIT_WORK_TREE", r.Root)
	}
	r.findSpareObjects()
	r.objects.start = func(stderr *proc.Capture) (*proc.Session, error) {
		spec := r.git.spec([]string{"cat-file", "--batch"})
		spec.Stderr = stderr
		return proc.Start(ctx, spec)
	}
	r.settings = sync.OnceValues(func() (Settings, error) { return r.readSettings(ctx) })
	r.git.settings = r.settings
	r.refs = sync.OnceValues(func() (Refs, error) { return r.readRefs(ctx) })
	r.head = sync.OnceValues(func() (Head, error) { return r.readHead(ctx) })
	return r, nil
}

// Close ends the processes that the value keeps.
func (r *Repo) Close() { r.objects.close() }

func (r *Repo) locate(ctx context.Context) error {
	var shallow, inside, up string
	questions := [][]string{
		{"--show-object-format"}, {"--is-shallow-repository"}, {"--is-inside-work-tree"},
		{"--git-dir"}, {"--git-common-dir"}, {"--git-path", "objects"}, {"--git-path", "index"},
	}
	answers := []*string{&r.format, &shallow, &inside, &r.GitDir, &r.CommonDir, &r.objectsDir, &r.index}
	ask := func(args ...string) (string, error) {
		return r.git.line(ctx, append([]string{"rev-parse", "--path-format=absolute"}, args...)...)
	}
	out, err := ask(append(slices.Concat(questions...), "--show-cdup")...)
	if err != nil {
		return notARepository(err, r.git.dir)
	}
	lines := strings.Split(out, "\n")
	if strings.HasPrefix(out, "--") { // rev-parse echoes an option that it does not know
		return hinted("this git is too old", "install git "+OldestVersion+" or later")
	}
	if len(lines) > len(answers) {
		up = lines[len(lines)-1]
	}
	for i, answer := range answers {
		line := lines[min(i, len(lines)-1)]
		if len(lines) != len(answers) && len(lines) != len(answers)+1 { // a path holds a newline
			line, err = ask(questions[i]...)
		}
		if err != nil {
			return err
		}
		*answer = filepath.FromSlash(line)
	}
	r.Shallow = shallow == "true"
	if inside == "true" {
		dir, err := filepath.EvalSymlinks(r.git.dir)
		r.Root = filepath.Join(dir, up)
		return err
	}
	r.Root = filepath.FromSlash(up) // absolute when core.worktree names another folder
	return nil
}

func notARepository(err error, dir string) error {
	failure, ok := errors.AsType[*Error](err)
	switch {
	case ok && strings.Contains(failure.Stderr, "not a git repository"):
		const hint = "change to one, name one with -C DIR, or run git init"
		return errors.Join(hinted(dir+" is not in a git repository", hint), ErrNoRepository)
	case ok && strings.Contains(failure.Stderr, "safe.directory"):
		return hinted(err.Error(), "if you trust it, run git config --global --add safe.directory DIR")
	}
	return err
}

// NeedRoot refuses a repository without a working tree.
func (r *Repo) NeedRoot() error {
	if r.Root != "" {
		return nil
	}
	return hinted("there is no working tree here", "run it in a working tree, or name a commit with --rev")
}

// Version returns git's version, and whether it is new enough.
func Version(ctx context.Context, env proc.Env) (version string, supported bool, err error) {
	out, err := runner{env: predictable(env)}.line(ctx, "version")
	if err != nil {
		return "", false, err
	}
	version = strings.TrimPrefix(out, "git version ")
	numbers := func(text string) []int {
		var major, minor int
		_, _ = fmt.Sscanf(text, "%d.%d", &major, &minor)
		return []int{major, minor}
	}
	return version, slices.Compare(numbers(version), numbers(OldestVersion)) >= 0, nil
}

// HooksDir returns the folder from which git runs this repository's hooks.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := r.git.line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	if err != nil {
		return "", fmt.Errorf("find the hooks folder: %w", err)
	}
	return filepath.FromSlash(dir), nil
}
