package prove

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/lex"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/testcode"
)

// trees holds the two real trees, and the two that cross one's code with the other's tests.
type trees struct {
	base, head, oldOnNew, newOnOld *subject.Target
	baseFiles, headFiles           git.Files
	// rules is the base's configuration, if it has one. A change cannot choose how its base's tests are run.
	rules subject.Source
}

func buildTrees(ctx context.Context, scope *engine.Scope) (t trees, err error) {
	t.head = scope.Target
	commit, err := scope.Repo.Commit(t.head.Base)
	if err != nil {
		return t, err
	}
	t.base = t.head.WithTree(commit.Tree)
	t.base.Ref, t.base.Commit, t.base.Parents = "", commit.ID, nil
	t.base.Compared = "the base " + git.Short(commit.ID)
	if t.rules, err = baseRules(ctx, scope, commit.Tree); err != nil {
		return t, err
	}
	if t.baseFiles, err = t.base.Files(ctx); err != nil {
		return t, err
	}
	if t.headFiles, err = t.head.Files(ctx); err != nil {
		return t, err
	}
	isCode := func(file string) bool { return !t.isTest(file) }
	t.oldOnNew, err = t.derive(ctx, scope, t.head, "the base's tests on the new code",
		slices.Concat(t.baseFiles.Matching(t.isTest), t.headFiles.Matching(isCode)))
	if err != nil {
		return t, err
	}
	t.newOnOld, err = t.derive(ctx, scope, t.base, "the new tests on the base's code",
		slices.Concat(t.headFiles.Matching(t.isTest), t.baseFiles.Matching(isCode)))
	return t, err
}

func baseRules(ctx context.Context, scope *engine.Scope, tree string) (subject.Source, error) {
	inForce := scope.Target.Config
	if inForce.From != "" {
		return inForce, nil
	}
	rules, err := scope.Target.ConfigAt(ctx, tree)
	if _, isFaulty := errors.AsType[*config.Error](err); isFaulty {
		scope.Notice(id, "the base's %s cannot be read, so this tree's applies to the base too", config.FileName)
		return inForce, nil
	}
	if err != nil || rules.Blob == "" || rules.Config == inForce.Config {
		return inForce, err
	}
	if !slices.Equal(rules.Prove.Tests, inForce.Prove.Tests) {
		scope.Notice(id, "the base's [prove] tests applies, not this tree's; --config-from HEAD tries this one")
	}
	return rules, nil
}

// derive makes a target of some files on top of another's history.
// Of a file and a folder with one name, the later stays.
func (t *trees) derive(
	ctx context.Context, scope *engine.Scope, from *subject.Target, what string, files git.Files,
) (*subject.Target, error) {
	scratch, err := scope.Store.Scratch()
	if err != nil {
		return nil, err
	}
	tree, err := scope.Repo.TreeOf(ctx, scratch, files)
	switch {
	case err != nil:
		return nil, err
	case tree == t.head.Tree:
		return t.head, nil
	case tree == t.base.Tree:
		return t.base, nil
	}
	derived := from.WithTree(tree)
	derived.Compared = what
	return derived, nil
}

// These hold what tests expect or lean on. An edit there bends a test as well as one in the test itself.
const (
	supportFolders = "__snapshots__ __image_snapshots__ fixtures golden goldens test-data test_data " +
		"testhelper testhelpers test-helpers test_helpers testutil testutils test-utils test_utils"
	supportEndings = ".golden .ambr .snapshot"
	supportStems   = "setuptests jest.setup vitest.setup test-setup test-helpers test-utils testutils"
)

func (t *trees) isTest(file string) bool {
	globs := t.rules.Prove.Tests
	if testcode.IsTestFile(file, globs) {
		return true
	}
	dir, name := path.Split(strings.ToLower(file))
	isSupportFolder := func(folder string) bool { return lex.Listed(folder, supportFolders) }
	isSupport := lex.Listed(path.Ext(name), supportEndings) ||
		lex.Listed(strings.TrimSuffix(name, path.Ext(name)), supportStems) ||
		slices.ContainsFunc(strings.Split(dir, "/"), isSupportFolder)
	return isSupport && !globs.Excludes(file) && !scan.IsVendored(file)
}

func (t *trees) isChanged(file string) bool {
	before, _ := t.baseFiles.Find(file)
	after, _ := t.headFiles.Find(file)
	return before.ID != after.ID
}
