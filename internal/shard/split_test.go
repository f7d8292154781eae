package shard

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/testutil"
)

func TestASplitIsWholeAndBalancedAndKeepsNeedsTogether(t *testing.T) {
	testutil.Check(t, 200, func(t *rapid.T) {
		var claims []*engine.Claim
		recorded := times{}
		for i := range rapid.IntRange(1, 20).Draw(t, "claims") {
			claim := &engine.Claim{ID: fmt.Sprint("c", i)}
			for i > 0 && rapid.IntRange(0, 4).Draw(t, "has a need") == 4 {
				claim.Needs = append(claim.Needs, rapid.SampledFrom(claims).Draw(t, "need"))
			}
			recorded[claim.ID] = rapid.Int64Range(1, 1000).Draw(t, "time")
			claims = append(claims, claim)
		}
		count := rapid.IntRange(1, 6).Draw(t, "shards")
		shardOf := split(claims, recorded, count)

		loads := make([]int64, count)
		for _, claim := range claims {
			if shardOf[claim] < 1 || shardOf[claim] > count {
				t.Fatalf("%s is in shard %d of %d", claim.ID, shardOf[claim], count)
			}
			loads[shardOf[claim]-1] += recorded[claim.ID]
			for _, need := range claim.Needs {
				if shardOf[need] != shardOf[claim] {
					t.Fatalf("%s is apart from %s, which it needs", claim.ID, need.ID)
				}
			}
		}
		// No group could move to the lightest shard and end sooner there.
		for _, group := range groupsOf(claims) {
			var weight int64
			for _, claim := range group {
				weight += recorded[claim.ID]
			}
			if slices.Min(loads)+weight < loads[shardOf[group[0]]-1] {
				t.Fatalf("the loads are %v, and the group of %s weighs %d", loads, group[0].ID, weight)
			}
		}
	})
}
