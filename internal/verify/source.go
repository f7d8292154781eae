package verify

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/preflight"
)

const prdsID = "prds"

// Source holds a commit to the criteria of the PRDs that [gate] names, as they and their maps are in its tree.
func Source() engine.Source {
	claims := func(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
		if len(scope.Target.Config.GatePRDs) == 0 || scope.BelowTip {
			return nil, nil
		}
		return []*engine.Claim{{ID: prdsID}}, nil
	}
	return engine.Source{Claims: claims, Gather: gatherPRDs}
}

func gatherPRDs(ctx context.Context, scope *engine.Scope, _ []*engine.Claim) (results []preflight.Result, err error) {
	files, err := scope.Target.Files(ctx)
	if err != nil {
		return nil, err
	}
	globs := scope.Target.Config.GatePRDs
	prds := prdsAmong(scope, files)
	included, _ := globs.Split()
	for _, glob := range included {
		if len(prds.Matching(config.Globs{glob}.Match)) == 0 {
			const hint = "commit the PRD, or correct gate.prds"
			fault := &preflight.Error{Message: "no committed PRD matches it", Hint: hint}
			results = append(results, unreadable(glob, fault))
		}
	}
	for _, file := range prds {
		more, err := judgePRD(ctx, scope, file.Path)
		if fault, isFault := errors.AsType[*preflight.Error](err); isFault {
			more = []preflight.Result{unreadable(file.Path, fault)}
		} else if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	held, err := compareWithBase(ctx, scope)
	return append(results, held...), err
}

// prdsAmong leaves out the maps and our own documents, which a folder or a *.md holds too.
func prdsAmong(scope *engine.Scope, files git.Files) git.Files {
	globs := scope.Target.Config.GatePRDs
	return slices.DeleteFunc(files.Matching(globs.Match), func(file git.Entry) bool {
		isMarkdown := slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(file.Path)))
		isText := isMarkdown || slices.Contains(globs, file.Path)
		return !isText || strings.HasSuffix(file.Path, own.DocumentSuffix) && own.InTree(scope.Repo, file)
	})
}

// committed is a PRD and its map, as a tree has them.
type committed struct {
	input prd.Input
	read  *prd.Document
}

// readCommitted reads the usual sections of a PRD, and any that are named.
func readCommitted(repo *git.Repo, tree, name string, sections ...string) (c committed, err error) {
	file := filepath.Join(repo.Root, name)
	mapFile := path.Join(path.Dir(name), slugOf(file)+claimid.MapSuffix)
	if c.input.PRD, err = (prd.File{Path: file, Name: name}).InTree(repo, tree); err != nil {
		return c, err
	}
	beside := prd.File{Path: filepath.Join(repo.Root, mapFile), Name: mapFile}
	if c.input.Beside, err = beside.InTree(repo, tree); err != nil {
		return c, err
	}
	c.read, err = prd.Read(c.input.PRD.Text)
	if len(sections) == 0 {
		return c, err
	}
	usual := c.read
	c.read, err = prd.Read(c.input.PRD.Text, sections...)
	if err == nil && usual != nil {
		c.read.Add(usual)
	}
	return c, err
}

// judge returns the results of the PRD's criteria under its name, and the notices about them.
func (c committed) judge(ctx context.Context, scope *engine.Scope) ([]preflight.Result, []preflight.Issue, error) {
	// Each PRD adds its map to the configuration, so each needs a target of its own.
	inner := scope.For(new(*scope.Target))
	results, err := prd.Criteria(ctx, inner, &c.input, c.read)
	name := c.input.PRD.Name
	for i := range results {
		r := &results[i]
		r.ID, r.Label = name+":"+r.ID, strings.TrimSpace(name+" "+r.Label)
	}
	return results, inner.Notices(), err
}

func unreadable(name string, fault *preflight.Error) preflight.Result {
	return preflight.Result{
		ID: name, Kind: preflight.KindCriterion, Title: "The PRD " + name,
		Status: preflight.Errored, Reason: fault.Message, Hints: []string{fault.Hint},
	}
}

func judgePRD(ctx context.Context, scope *engine.Scope, name string) ([]preflight.Result, error) {
	repo, tree := scope.Repo, scope.Target.Tree
	request := Request{Dir: repo.Root, PRD: name}
	doc, err := openDocument(repo.Root, request)
	if err != nil {
		return nil, err
	}
	current, err := readCommitted(repo, tree, name, doc.recordedSections()...)
	if err == nil {
		err = noticeDrafts(ctx, scope, current)
	}
	if err != nil {
		return nil, err
	}
	results, notices, err := current.judge(ctx, scope)
	if err != nil {
		return nil, err
	}
	for _, notice := range notices {
		if notice.Check == prd.NoticeID {
			notice.Check = name
		}
		scope.Warn(notice)
	}
	if slices.ContainsFunc(results, func(r preflight.Result) bool { return r.Blocks() }) {
		return results, nil
	}
	// verify also asks reviewers.
	stale, verdict, err := doc.changes(ctx, repo, tree)
	switch {
	case len(stale) > 0 && verdict == preflight.VerdictFail.String():
		scope.Notice(name, "its criteria pass, but its last verification said FAIL, and is out of date")
	case err != nil || len(stale) > 0:
	case verdict == preflight.VerdictFail.String():
		results = append(results, preflight.Result{
			ID: name, Kind: preflight.KindCriterion, Title: "The verification of " + name,
			Status: preflight.Fail,
			Reason: fmt.Sprintf("%s is up to date, and says FAIL", doc.inRepository(doc.link(doc.path))),
			Hints:  []string{"fix what it lists, and run " + request.commandLine()},
		})
	case verdict != preflight.VerdictPass.String():
		scope.Notice(name, "its criteria pass, but its verification document says %s", verdict)
	}
	return results, err
}
