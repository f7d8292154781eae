package attest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/envelope"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// ID is that of the result which says what was signed, and of notices about attestations.
const ID = "attest"

// Signer proves the shared criteria of some targets, and then signs their passes.
type Signer struct {
	key envelope.Key
	// policy is the base's, unless policyErr says why there is none.
	policy    policy
	policyErr error
	drafts    []*statement
}

// NewSigner fails if the user has no key, before anything has run.
func NewSigner(repo *git.Repo) (*Signer, error) {
	key, err := envelope.UserKey(repo)
	return &Signer{key: key}, err
}

// Resolve puts the targets under the base's rules, since a pass under any others would count nowhere.
func (s *Signer) Resolve(resolve engine.Resolve) engine.Resolve {
	return func(ctx context.Context, r *subject.Resolver) ([]*subject.Target, error) {
		targets, err := resolve(ctx, r)
		if err != nil {
			return nil, err
		}
		s.policy, s.policyErr = findPolicy(ctx, r, targets[0].Commit)
		if s.policyErr == nil && r.ConfigFrom == "" && sharesAny(s.policy.Config) {
			r.ConfigFrom = s.policy.base.Commit
			targets, err = resolve(ctx, r)
		} else if !sharesAny(targets[0].Config.Config) {
			const hint = "add share = true to the criteria whose passes a teammate may rely on"
			return nil, &preflight.Error{Message: "no criterion is shared, so there is nothing to sign", Hint: hint}
		}
		// A server goes by the hooks' levels, and CI by the manual one.
		for _, target := range targets {
			target.StandsFor = []preflight.Stage{preflight.Commit, preflight.Push, preflight.Manual}
		}
		return targets, err
	}
}

// Source narrows the source of criteria to the shared ones, and adds a result that says which passes are fit to sign.
func (s *Signer) Source(criteria engine.Source) engine.Source {
	gather := criteria.Gather
	criteria.Gather = func(
		ctx context.Context, scope *engine.Scope, claims []*engine.Claim,
	) ([]preflight.Result, error) {
		// A pass that has expired for others is not worth reusing.
		settings := *scope.Target.Config.Config
		settings.ReuseFor = min(settings.ReuseFor, settings.Attest.Expiry)
		scope.Target.Config.Config = &settings

		d := draft{scope: scope, claims: claims, statement: newStatement(scope.Target)}
		err := d.prove(ctx, func() ([]preflight.Result, error) { return gather(ctx, scope, claims) })
		if err != nil {
			return nil, err
		}
		run := &d.statement.Predicate.Run
		if run.Replaces, err = s.replaced(ctx, scope.Target); err != nil {
			return nil, err
		}
		if len(run.Passes) > 0 || run.Replaces != "" {
			s.drafts = append(s.drafts, d.statement)
		}
		return append(d.sharedResults(), d.summary()), nil
	}
	return criteria
}

// replaced returns the commit of the base if a target changes its rules or keys. A branch that
// is behind the base only seems to: it has older ones, to which its signer does not mean to go back.
func (s *Signer) replaced(ctx context.Context, target *subject.Target) (string, error) {
	if s.policyErr != nil || !sharesAny(s.policy.Config) || target.Base != s.policy.base.Commit {
		return "", nil
	}
	if changed, err := changesRules(ctx, target, target.Base); !changed {
		return "", err
	}
	return target.Base, nil
}

// Sign signs what is fit, and keeps it in this clone's notes. The warning says why nobody will accept it.
func (s *Signer) Sign(ctx context.Context, repo *git.Repo) (warning string, err error) {
	scratch, err := store.For(repo).Scratch()
	if err != nil || len(s.drafts) == 0 {
		return "", err
	}
	var signed envelope.Envelope
	for _, draft := range s.drafts {
		payload, err := json.Marshal(draft)
		if err != nil {
			return "", err
		}
		if signed, err = s.key.Sign(ctx, scratch, payload); err != nil {
			return "", err
		}
		if _, err := envelope.Parse(signed.String()); err != nil {
			return "", fmt.Errorf("cannot keep the attestation: %w", err)
		}
		if err := keep(ctx, repo, draft, signed); err != nil {
			return "", err
		}
	}
	if err := s.wouldCount(ctx, repo, scratch, signed); err != nil {
		return "nobody will accept what you signed: " + err.Error(), ctx.Err()
	}
	return "", nil
}

func (s *Signer) wouldCount(ctx context.Context, repo *git.Repo, scratch string, signed envelope.Envelope) error {
	if s.policyErr != nil {
		return s.policyErr
	}
	signers, err := s.policy.signers(repo)
	if err != nil {
		return err
	}
	if _, err := signers.Verify(ctx, scratch, repo.Env, signed); err != nil {
		return fmt.Errorf("%w; see %s in %s", err, s.policy.Attest.Signers, s.policy.base.Name)
	}
	if !sharesAny(s.policy.Config) {
		return errors.New(s.policy.base.Name + " shares no criterion yet")
	}
	return nil
}

// draft is a statement in the making.
type draft struct {
	scope     *engine.Scope
	claims    []*engine.Claim
	statement *statement

	bases   map[*engine.Claim]engine.Basis
	tools   map[*engine.Claim]tools
	results map[*engine.Claim]preflight.Result
	unfit   []preflight.Finding
}

// gathering gives a result for each of a draft's claims, and runs those that are open.
type gathering func() ([]preflight.Result, error)

// prove gathers each shared criterion alone with what it needs. The engine then reuses no pass that
// may have leaned on the files of another.
func (d *draft) prove(ctx context.Context, gather gathering) (err error) {
	d.results = map[*engine.Claim]preflight.Result{}
	shared := openShared(d.scope, d.claims)
	if d.bases, err = d.scope.Bases(ctx, shared); err != nil {
		return err
	}
	shared = openShared(d.scope, shared)
	if d.tools, err = toolsOf(ctx, d.scope, shared); err != nil {
		return err
	}
	evidence := map[*engine.Claim]*preflight.Evidence{}
	// A criterion comes before those that it needs, so that their passes can be reused.
	for _, next := range slices.Backward(engine.InOrder(shared)) {
		if _, done := d.results[next]; done || !slices.Contains(shared, next) {
			continue
		}
		parts := slices.DeleteFunc(slices.Clone(shared), func(claim *engine.Claim) bool {
			return claimid.Whole(claim.ID) != claimid.Whole(next.ID)
		})
		results, err := d.gatherOnly(parts, gather)
		if err != nil {
			return err
		}
		for _, claim := range parts {
			result := results[slices.Index(d.claims, claim)]
			d.results[claim] = result
			if result.Status != preflight.Pass && !result.Blocks() {
				continue
			}
			if evidence[claim], err = d.evidenceOf(claim); err != nil {
				d.unfit = append(d.unfit, preflight.Finding{Message: claim.ID + " is not signed, since " + err.Error()})
			}
		}
	}
	for _, claim := range shared {
		if evidence[claim] != nil {
			d.add(claim, evidence[claim])
		}
	}
	return nil
}

// gatherOnly gathers some claims and their needs, with the others closed meanwhile.
func (d *draft) gatherOnly(chosen []*engine.Claim, gather gathering) ([]preflight.Result, error) {
	needed := engine.InOrder(chosen)
	for _, claim := range d.claims {
		if claim.Open() && !slices.Contains(needed, claim) {
			claim.Decide(preflight.NotApplicable, "")
			defer claim.Decide(preflight.NotRun, "")
		}
	}
	hadOtherTools := func(claim *engine.Claim) bool {
		pass := d.scope.Store.History(d.bases[claim].Key).Pass
		return pass != nil && d.tools[claim].fault == "" && !ranWith(d.scope, claim, pass, d.tools[claim])
	}
	defer func(asked bool) { d.scope.Options.NoCache = asked }(d.scope.Options.NoCache)
	d.scope.Options.NoCache = d.scope.Options.NoCache || slices.ContainsFunc(chosen, hadOtherTools)
	results, err := gather()
	if err != nil {
		return nil, err
	}
	return results, record(d.scope, d.claims, results, d.tools)
}

// evidenceOf returns the run behind a claim's result, if that is fit to be relied on elsewhere.
func (d *draft) evidenceOf(claim *engine.Claim) (*preflight.Evidence, error) {
	result, basis := d.results[claim], d.bases[claim]
	if result.Status != preflight.Pass {
		return nil, errors.New("it does not pass")
	}
	if err := unshareable(d.scope, claim, basis); err != nil {
		return nil, err
	}
	history := d.scope.Store.History(basis.Key)
	switch evidence := history.Pass; {
	case evidence == nil || evidence.ID != result.EvidenceID:
		return nil, errors.New("its pass is not on record for exactly this tree; run it again")
	case d.tools[claim].fault != "":
		return nil, errors.New(d.tools[claim].fault)
	case !ranWith(d.scope, claim, evidence, d.tools[claim]):
		return nil, errors.New("its pass had other tool versions; run it again")
	case evidence.Vacuous != "" && claim.Vacuous != preflight.Off:
		return nil, errors.New("its pass proves nothing: " + evidence.Vacuous)
	case len(evidence.Absent) > 0:
		return nil, errors.New("it ran without the submodule " + words.List(evidence.Absent))
	case slices.ContainsFunc(history.Beside, func(other string) bool { return !d.startsAfter(other, claim) }):
		return nil, errors.New("it ran beside files that another command left")
	}
	return history.Pass, nil
}

// startsAfter reports whether a key is that of a command which needs a claim, and so cannot have swayed it.
func (d *draft) startsAfter(key string, claim *engine.Claim) bool {
	for other, basis := range d.bases {
		if basis.Key == key && slices.Contains(engine.InOrder([]*engine.Claim{other}), claim) {
			return true
		}
	}
	return false
}

func (d *draft) add(claim *engine.Claim, evidence *preflight.Evidence) {
	basis := d.bases[claim]
	p := pass{
		ID: claim.ID, Rule: ruleOf(d.scope.Target.Config.Config, claim.ID), Content: basis.Content,
		Tools: d.tools[claim].versions, Variables: telling(basis.Variables), Vacuous: evidence.Vacuous != "",
		Ended:      evidence.Ended.Truncate(time.Millisecond),
		DurationMS: evidence.Ended.Sub(evidence.Started).Milliseconds(),
	}
	if evidence.Tests != nil {
		p.Passed, p.Skipped = evidence.Tests.Passed, evidence.Tests.Skipped
	}
	d.statement.add(p, basis.Platform)
}

func (d *draft) sharedResults() (results []preflight.Result) {
	for _, claim := range d.claims {
		if result, ran := d.results[claim]; ran {
			results = append(results, result)
		} else if isShared(d.scope.Target.Config.Criterion(claim.ID)) {
			results = append(results, claim.Result())
		}
	}
	return results
}

func (d *draft) summary() preflight.Result {
	result := preflight.Result{ID: ID, Title: "The shared passes are signed", Status: preflight.Pass, Findings: d.unfit}
	switch ids := d.statement.Predicate.PassedTests; {
	case len(ids) > 0:
		result.Reason = "signed " + strings.Join(ids, ", ") + " for the tree " + git.Short(d.scope.Target.Tree)
	case d.statement.Predicate.Run.Replaces != "":
		result.Reason = "signed the change of rules in the tree " + git.Short(d.scope.Target.Tree)
	case len(d.unfit) > 0:
		result.Reason = "nothing is signed"
	default:
		result.Status, result.Reason = preflight.NotApplicable, "no shared criterion applies"
	}
	if len(d.unfit) > 0 {
		result.Status = preflight.Fail
	}
	return result
}
