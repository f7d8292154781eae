package statement

import (
	"slices"

	"github.com/preflight/preflight/internal/audit/spec"
)

// risk adds what it would cost to be wrong to how likely that is. Only a disagreement reaches 100.
func (s *Statement) risk(g ground) int {
	if g == matched {
		return 0
	}
	terms := s.claim.terms()
	all := classes(terms)
	cost := 2 * min(len(s.Repeats), 3)
	add := func(points int, applies bool) {
		if applies {
			cost += points
		}
	}
	cited, named := count(terms, reference), count(terms, code)
	add(14, hasTarget(terms))
	add(12, all&sensitive != 0)
	add(7, all&firm != 0 || slices.ContainsFunc(terms, isNegation))
	add(6, s.Kind == Scope || s.Kind == Assumption || s.Kind == Performance)
	add(3, s.Kind == Architecture || s.Kind == Dependency)
	// A short claim in plain words is one that an owner can judge; a long one has the signs above by chance.
	add(6, cited == 0 && named <= 1)
	add(-min(len(terms)/6, 14), true)
	add(-min(2*count(terms, paperwork|reference), 10), true)
	add(-8, s.claim.cue&testCase != 0 || s.Passage != nil && s.Passage.Document.Role == spec.Tests)
	if g == disputed {
		return int(g) + max(cost, 0)
	}
	return min(max(int(g)+cost, 1), int(disputed)-1)
}
