package audit

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/preflight/preflight/internal/audit/consistency"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// baseline holds digests of what the documents had at an earlier revision: the
// parts of their findings, their open statements, their faults and their passages.
type baseline map[string]bool

// had reports whether an entry was there already.
func (b baseline) had(e *Entry) bool {
	switch {
	case b == nil:
		return false
	case !e.Present:
		return true
	case e.Rule == string(reviewerRule):
		return b.hadAll(e.Finding.Places)
	case e.Finding != nil:
		// A question that has become a finding is new.
		isNew := func(part string) bool {
			wasFinding, wasThere := b[part]
			return !wasFinding && (!wasThere || !e.IsQuestion())
		}
		return !slices.ContainsFunc(e.Finding.Parts, isNew)
	}
	return b[e.key] && e.Again == ""
}

func (b baseline) hadAll(passages []*spec.Passage) bool {
	return !slices.ContainsFunc(passages, func(p *spec.Passage) bool { return !b[digest(p.Document.Path, p.Text)] })
}

func (b baseline) hadFault(fault preflight.Finding) bool { return b[digest(fault.File, fault.Message)] }

// readBaseline audits the revision of --since. If the set was not there yet, or not whole, all is new.
func (s *Session) readBaseline(ctx context.Context) (baseline, error) {
	tree, err := s.markdownAt(ctx, s.options.Since)
	if err != nil {
		return nil, err
	}
	before := baseline{}
	files, listErr := s.list(tree)
	set, loadErr := spec.Load(tree, files)
	if listErr != nil || loadErr != nil {
		return before, nil
	}
	a := s.analyse(set)
	for _, finding := range consistency.Ranked(a.checks) {
		for _, part := range finding.Parts {
			before[part] = !finding.Question
		}
	}
	for _, e := range a.entries {
		before[e.key] = !e.automatic
	}
	for _, fault := range a.faults {
		// What a fence hides may have changed, unless the file has not.
		if f := s.file(fault.File); f != nil && f.id == contentID(tree[fault.File].Data) {
			before[digest(fault.File, fault.Message)] = true
		}
	}
	for _, d := range append(set.Audited, set.Decisions) {
		for i := 0; d != nil && i < len(d.Passages); i++ {
			before[digest(d.Path, d.Passages[i].Text)] = true
		}
	}
	return before, nil
}

// markdownAt returns the project's Markdown files at a revision.
func (s *Session) markdownAt(ctx context.Context, rev string) (fstest.MapFS, error) {
	env := s.options.Env
	repo, err := git.Open(ctx, s.project.root, env)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	tree, err := repo.Resolve(rev + "^{tree}")
	switch {
	case err != nil:
		return nil, err
	case tree == "" && rev == "HEAD": // before the first commit
		return fstest.MapFS{}, nil
	case tree == "":
		message := fmt.Sprintf("--since: there is no revision %q here", rev)
		return nil, refusal(message, "name a commit, a branch or a tag that this clone has")
	case tree == env.Get("PREFLIGHT_TREE"):
		// In a criterion, HEAD already holds the change, so nothing would ever be new.
		tree = env.Get("PREFLIGHT_BASE")
		if tree == "" {
			return nil, refusal("--since "+rev+" is the very tree that is judged", "give the criterion depends_on_git")
		}
	}
	entries, err := repo.Files(ctx, tree)
	below, _ := fsutil.Within(repo.Root, s.project.root)
	files := fstest.MapFS{}
	for _, entry := range entries {
		name, inside := strings.CutPrefix(entry.Path, strings.TrimPrefix(path.Clean(filepath.ToSlash(below))+"/", "./"))
		ext := strings.ToLower(path.Ext(name))
		wanted := ext == ".md" || ext == ".markdown" || s.file(name) != nil
		if inside && wanted && entry.IsFile() && (s.project.folder == "." || strings.HasPrefix(name, s.project.folder)) {
			object, err := repo.Read(entry.ID, maxFile)
			if err != nil {
				return nil, err
			}
			files[name] = &fstest.MapFile{Data: object.Data}
		}
	}
	return files, err
}
