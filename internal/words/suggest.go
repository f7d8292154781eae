package words

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxListed = 24

// Suggest proposes the known name that is nearest to name, or else lists the known ones.
func Suggest(name string, known []string) string {
	name = strings.ToLower(name)
	best, least := "", max(2, len(name)/3)+1
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(name, strings.ToLower(candidate))
		if distance < least && distance < len(name) {
			best, least = candidate, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(known) == 0:
		return "remove the name: none is defined"
	case len(known) > maxListed:
		return "choose from " + strings.Join(known[:maxListed], ", ") + ", ..."
	}
	return "choose from " + strings.Join(known, ", ")
}
