package attest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/envelope"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const (
	// clockSkew is how far a signer's clock may be ahead of ours.
	clockSkew = 2 * time.Minute
	// maxChecks bounds the signatures that are checked for one tree, since each takes a process.
	maxChecks = 200
)

var errNone = errors.New("nobody has signed a pass of it")

// attestation is a line of a note.
type attestation struct {
	envelope  envelope.Envelope
	statement *statement
	// fault says why it cannot count. Without one, signer is set once the signature is checked.
	fault  error
	signer string
}

// offer is a pass in an attestation.
type offer struct {
	*attestation
	pass
}

// finder looks for the signed passes of one target.
type finder struct {
	scope   *engine.Scope
	policy  policy
	signers envelope.Signers
	// notes are the commits of notes to look in.
	notes  []string
	lines  map[string]*attestation
	checks int
}

func newFinder(scope *engine.Scope, p policy, notes ...string) (*finder, error) {
	signers, err := p.signers(scope.Repo)
	return &finder{scope: scope, policy: p, signers: signers, notes: notes, lines: map[string]*attestation{}}, err
}

// offers lists a criterion's passes on this tree or with these inputs, newest first. None is verified yet.
// With none, the error says what there is instead.
func (f *finder) offers(id, rule, content string) (offers []offer, err error) {
	none := errNone
	tree := f.scope.Target.Tree
	seen := map[string]bool{}
	for _, notes := range f.notes {
		for _, object := range []string{tree, address(tree, rule, content)} {
			lines, err := linesOn(f.scope.Repo, notes, object)
			if err != nil {
				none = err
			}
			for _, line := range lines {
				a := f.parse(line)
				if a.statement == nil {
					none = fmt.Errorf("an attestation cannot be read: %w", a.fault)
					continue
				}
				at := slices.IndexFunc(a.statement.Predicate.Run.Passes, func(p pass) bool { return p.ID == id })
				if at >= 0 && !seen[line] {
					offers = append(offers, offer{a, a.statement.Predicate.Run.Passes[at]})
				}
				seen[line] = true
			}
		}
	}
	if len(offers) == 0 {
		return nil, none
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return b.Ended.Compare(a.Ended) })
	return offers, nil
}

func (f *finder) parse(line string) *attestation {
	if f.lines[line] == nil {
		a := &attestation{}
		a.envelope, a.fault = envelope.Parse(line)
		if a.fault == nil {
			a.statement, a.fault = parseStatement(a.envelope.Payload)
		}
		f.lines[line] = a
	}
	return f.lines[line]
}

// find returns the passes of a claim that a member has signed, under the base's rule and in time, and
// to which differs has no objection. With none, the error is the objection to the one that came closest.
func (f *finder) find(
	ctx context.Context, claim *engine.Claim, basis engine.Basis, differs func(offer) error,
) ([]offer, error) {
	rule := ruleOf(f.scope.Target.Config.Config, claim.ID)
	offers, err := f.offers(claim.ID, rule, basis.Content)
	if err != nil {
		return nil, err
	}
	tests := []func(offer) error{
		func(o offer) error {
			if o.Rule != rule || o.Vacuous && claim.Vacuous != preflight.Off {
				return errors.New("it ran under other rules than those of " + f.policy.base.Name)
			}
			return nil
		},
		differs,
		f.inTime,
		func(o offer) error { return f.verify(ctx, o.attestation) },
	}
	for _, test := range tests {
		var objection error
		offers = slices.DeleteFunc(offers, func(o offer) bool {
			err := test(o)
			if objection == nil {
				objection = err
			}
			return err != nil
		})
		if len(offers) == 0 {
			return nil, fmt.Errorf("a signed pass does not count: %w", objection)
		}
	}
	return offers, nil
}

// inTime goes by the end of the run, so that signing an old pass again does not renew it.
func (f *finder) inTime(o offer) error {
	expiry := min(f.policy.Attest.Expiry, f.scope.Target.Config.Attest.Expiry)
	switch age := time.Since(o.Ended); {
	case age < -clockSkew:
		return errors.New("it is dated in the future")
	case age > expiry:
		return fmt.Errorf("it ran %s, and expires after %s", words.Ago(age), words.Duration(expiry))
	}
	return nil
}

func (f *finder) verify(ctx context.Context, a *attestation) error {
	if a.fault != nil || a.signer != "" {
		return a.fault
	}
	f.checks++
	if f.checks > maxChecks {
		return fmt.Errorf("there are more than %d signatures to check", maxChecks)
	}
	scratch, err := f.scope.Store.Scratch()
	if err != nil {
		return err
	}
	a.signer, a.fault = f.signers.Verify(ctx, scratch, f.scope.Repo.Env, a.envelope)
	return a.fault
}

// cite makes a result rest on a signed pass. It has no evidence here, so it can be neither reused nor signed again.
func (o offer) cite(result *preflight.Result) {
	result.Status, result.Reason = preflight.Pass, ""
	result.AttestedBy, result.Cached = o.signer, true
	result.Duration = time.Duration(o.DurationMS) * time.Millisecond
	result.RanAt = o.Ended.Add(-result.Duration)
	if o.Passed+o.Skipped > 0 {
		result.Tests = &preflight.Tests{Passed: o.Passed, Skipped: o.Skipped, Cases: []preflight.Test{}}
	}
}
