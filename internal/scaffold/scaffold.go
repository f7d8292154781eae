// Package scaffold recognises the projects of a repository and drafts a
// preflight.toml for them. It reads manifests, and runs nothing.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Draft is a configuration and what was found on the way to it. It is the JSON of init.
type Draft struct {
	Schema   int       `json:"schema"`
	Written  bool      `json:"written"`
	File     string    `json:"file"`
	Projects []Project `json:"projects"`
	// Moved is what came from another hook runner.
	Moved Moved `json:"moved"`
	// Notes say what was left out, and why. Next holds the commands to run.
	Notes []string `json:"notes"`
	Next  []string `json:"next"`
	Text  string   `json:"config"`

	// untracked lists the manifests that the configuration counts on and git does not have yet.
	untracked []string
}

// Project is a folder that one toolchain builds.
type Project struct {
	Toolchain string `json:"toolchain"`
	// Dir is "." for the repository root.
	Dir      string   `json:"dir"`
	Criteria []string `json:"criteria"`
}

// Init drafts a configuration for the files on disk that git does not ignore, and
// writes it unless printOnly is set. The commands that it suggests are for a user in dir.
func Init(ctx context.Context, repo *git.Repo, dir string, printOnly bool) (render.View, error) {
	draft, err := draftFor(ctx, repo)
	if err == nil && !printOnly {
		err = draft.write(repo)
	}
	if err != nil {
		return render.View{}, err
	}
	draft.Written = !printOnly
	return draft.view(repo.Root, dir), nil
}

func draftFor(ctx context.Context, repo *git.Repo) (*Draft, error) {
	if repo.Root == "" {
		const hint = "run preflight init in a clone that has one"
		return nil, &preflight.Error{Message: "there is no working tree here", Hint: hint}
	}
	tracked, untracked, err := repo.VisibleFiles(ctx)
	if err != nil {
		return nil, err
	}
	t := newTree(os.DirFS(repo.Root), slices.Concat(tracked, untracked))
	t.untracked = untracked
	t.prek, t.preCommitHooks = preCommitRunner(ctx, repo)
	return t.draft()
}

func (t *tree) draft() (*Draft, error) {
	includes := t.includes()
	moved := t.moveIn()
	projects := slices.Concat(t.goProjects(), t.nodeProjects(), t.pythonProjects(), t.rustProjects(), t.rubyProjects())
	projects = t.usable(projects, moved, includes)
	projects = append(projects, t.usable(t.makeProjects(projects), moved, includes)...)
	slices.SortStableFunc(projects, func(a, b *project) int { return cmp.Compare(prefix(a.dir), prefix(b.dir)) })
	for _, p := range projects {
		t.dropDoubles(p, moved)
	}
	t.relate(projects, moved)

	text := format(projects, moved, includes, t.mayProveNothing(projects, moved))
	draft := &Draft{Schema: render.Schema, Text: text, Projects: []Project{}, Moved: moved.summary()}
	if _, err := config.Parse([]byte(draft.Text)); err != nil {
		const hint = "write " + config.FileName + " by hand"
		return nil, &preflight.Error{Message: "cannot describe this repository: " + err.Error(), Hint: hint}
	}
	for _, p := range projects {
		found := Project{Toolchain: p.toolchain, Dir: p.dir, Criteria: []string{}}
		for _, c := range p.checks {
			found.Criteria = append(found.Criteria, c.title)
		}
		draft.Projects = append(draft.Projects, found)
		for _, file := range p.manifests {
			if _, isNew := slices.BinarySearch(t.untracked, file); isNew {
				draft.untracked = append(draft.untracked, file)
			}
		}
	}
	if len(t.skipped) > 0 {
		t.note("left out as fixtures or examples: %s", words.List(sorted(t.skipped)))
	}
	draft.Notes = append([]string{}, t.notes...)
	return draft, nil
}

// usable drops the projects that nothing here is about, and those that no snapshot can hold.
func (t *tree) usable(projects []*project, moved *moved, includes includes) []*project {
	return slices.DeleteFunc(projects, func(p *project) bool {
		switch {
		case len(p.checks) == 0 && !moved.uses(p):
			return true
		case !moved.uses(p) && includes.cover(p.dir):
			t.note("the %s project in %s is left to the included %s", p.toolchain, p.dir, config.FileName)
		case p.foreign != "":
			t.note("the %s project in %s is left out: it depends on %s, which no snapshot holds; "+
				"use a relative path within the repository", p.toolchain, p.dir, p.foreign)
		case !nameable(p.dir):
			t.note("the %s project in %q is left out: %s cannot name that folder", p.toolchain, p.dir, config.FileName)
		default:
			return false
		}
		return true
	})
}

// write creates the configuration, unless there is one in any letter case.
func (d *Draft) write(repo *git.Repo) error {
	name, err := subject.ConfigOnDisk(repo), fs.ErrExist
	if name == "" {
		name = config.FileName
		err = textfile.Create(filepath.Join(repo.Root, name), []byte(d.Text))
	}
	if errors.Is(err, fs.ErrExist) {
		const hint = "preflight init --print shows what it would write"
		return &preflight.Error{Message: name + " already exists, and init never overwrites it", Hint: hint}
	}
	if err != nil {
		const hint = "check that the folder is writable and that the disk has room"
		return &preflight.Error{Message: fmt.Sprintf("cannot write %s: %v", name, err), Hint: hint}
	}
	return nil
}

func sorted(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
