package attest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/envelope"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
)

// maxSigners bounds a file of keys.
const maxSigners = 4 << 20

// policy is what the base says may be shared, and by whom.
type policy struct {
	base subject.Base
	subject.Source
}

// findPolicy reads the tip of the base, so that a key stops counting on old branches too.
// The judged tree has no say in it, not even in which branch is the base.
func findPolicy(ctx context.Context, r *subject.Resolver, judged string) (policy, error) {
	p, err := policyOf(ctx, r, "", judged)
	if err != nil || p.Base == "" {
		return p, err
	}
	return policyOf(ctx, r, p.Base, judged)
}

// trustedPolicy is [findPolicy] for a run that accepts passes. A --base that names the judged branch,
// or a bare commit, may say what has changed. But the author may have written that commit, and listed any key in it.
func trustedPolicy(ctx context.Context, r *subject.Resolver, judged string) (policy, error) {
	base, err := r.FindBase(ctx, "")
	if err != nil {
		return policy{}, err
	}
	head, err := r.Repo.Head()
	if err != nil {
		return policy{}, err
	}
	refs, err := r.Repo.Refs()
	if err != nil {
		return policy{}, err
	}
	_, isRef := refs.Lookup(base.Name)
	isOwn := base.Commit == judged || head.Branch == git.RefName("refs/heads/"+base.Branch)
	if r.Base != "" && (isOwn || !isRef && base.Branch == "") {
		r = &subject.Resolver{Repo: r.Repo}
	}
	return findPolicy(ctx, r, judged)
}

func policyOf(ctx context.Context, r *subject.Resolver, configured, judged string) (p policy, err error) {
	if p.base, err = r.FindBase(ctx, configured); err != nil {
		return p, err
	}
	if err := checkUnshadowed(r.Repo, p.base); err != nil {
		return p, err
	}
	if p.base.Commit == judged {
		commit, err := r.Repo.Commit(judged)
		if err != nil {
			return p, err
		}
		if len(commit.Parents) == 0 {
			return p, fmt.Errorf("%s is the judged commit and has no parent, so no base names the signers", p.base.Name)
		}
		p.base = subject.Base{Name: "the parent of " + p.base.Name, Commit: commit.Parents[0]}
	}
	if p.Source, err = subject.ReadConfig(ctx, r.Repo, p.base.Commit); err != nil {
		return p, fmt.Errorf("the rules of %s cannot be read: %w", p.base.Name, err)
	}
	return p, nil
}

var errShadowed = errors.New("a tag hides the branch")

// checkUnshadowed refuses a base that git has taken for a tag although a branch has its name. Anybody may push a tag.
func checkUnshadowed(repo *git.Repo, base subject.Base) error {
	refs, err := repo.Refs()
	if err != nil || base.Branch != "" {
		return err
	}
	branch := "refs/heads/" + base.Name
	if _, exists := refs.Find(git.RefName(branch)); exists {
		return fmt.Errorf("%w %s; delete it, or name the base %s", errShadowed, base.Name, branch)
	}
	return nil
}

// signers reads the base's lists of keys.
func (p policy) signers(repo *git.Repo) (signers envelope.Signers, err error) {
	if p.Attest.Signers == "" {
		return signers, errors.New(p.base.Name + " names no signers under [attest]")
	}
	if signers.Allowed, err = p.read(repo, p.Attest.Signers); err != nil {
		return signers, err
	}
	if !signers.ListsAnyone() {
		const form = "a line is an email address, a space and the public key"
		return signers, fmt.Errorf("%s in %s lists nobody; %s", p.Attest.Signers, p.base.Name, form)
	}
	if p.Attest.Revoked == "" {
		return signers, nil
	}
	signers.Revoked, err = p.read(repo, p.Attest.Revoked)
	if line := signers.BadRevocation(); line > 0 {
		err = fmt.Errorf("line %d of %s in %s does not start with a public key", line, p.Attest.Revoked, p.base.Name)
	}
	return signers, err
}

func (p policy) read(repo *git.Repo, path string) ([]byte, error) {
	entry, err := repo.Lookup(p.base.Commit, path)
	if err != nil {
		return nil, err
	}
	if !entry.IsFile() {
		return nil, fmt.Errorf("%s has no file %s", p.base.Name, path)
	}
	file, err := repo.Read(entry.ID, maxSigners)
	if file.Size > maxSigners {
		return nil, fmt.Errorf("%s is larger than the limit of 4 MiB", path)
	}
	return file.Data, err
}

func isShared(criterion *config.Criterion) bool {
	return criterion != nil && criterion.Share && criterion.Run != ""
}

func sharesAny(settings *config.Config) bool {
	return slices.ContainsFunc(settings.Criteria, func(criterion config.Criterion) bool { return isShared(&criterion) })
}

// ruleOf is a digest of all the settings that bear on a criterion's pass. A key leaves out those
// that only judge a run or choose it, such as tests and versions.
func ruleOf(settings *config.Config, id string) string {
	var rule struct {
		Criteria  []*config.Criterion
		Setups    []*config.Setup
		Snapshot  config.Snapshot
		IgnoreEnv []string
	}
	rule.Snapshot, rule.IgnoreEnv = settings.Snapshot, settings.IgnoreEnv
	for ids := []string{id}; len(ids) > 0; ids = ids[1:] {
		criterion := settings.Criterion(ids[0])
		if criterion == nil || slices.Contains(rule.Criteria, criterion) {
			continue
		}
		rule.Criteria = append(rule.Criteria, criterion)
		ids = append(ids, criterion.Needs...)
		for _, name := range criterion.Setups {
			rule.Setups = append(rule.Setups, settings.Setup(name))
		}
	}
	text, _ := json.Marshal(rule)
	return fsutil.NewDigest(string(text)).String()
}
