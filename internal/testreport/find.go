package testreport

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// separators makes the ways in which runners join names one. Go writes a space in a name as an underscore.
var separators = strings.NewReplacer(
	".py::", "/", "::", "/", " > ", "/", " › ", "/", "()", "", "[", "/[", "_", " ", ".", "/", `\`, "/",
)

// pathOf is a test's suite and name as one path.
func pathOf(test preflight.Test) string {
	name := strings.TrimPrefix(test.Name, test.Suite+" ")
	return "/" + separators.Replace(test.Suite) + "/" + separators.Replace(name)
}

// Named returns the tests that a pattern names: by the end of their suite and name, or else by a class
// or a group that holds them. A * stands for any text.
func Named(tests []preflight.Test, pattern string) []preflight.Test {
	text := strings.ReplaceAll(regexp.QuoteMeta(separators.Replace(strings.ToValidUTF8(pattern, ""))), `\*`, ".*")
	for _, end := range []string{"$", "/"} {
		expression := regexp.MustCompile("(?s)/" + text + end)
		found := slices.DeleteFunc(slices.Clone(tests), func(test preflight.Test) bool {
			return test.Name != pattern && !expression.MatchString(pathOf(test))
		})
		if len(found) > 0 {
			return withoutSubtests(found)
		}
	}
	return nil
}

// withoutSubtests leaves out the subtests of a Go test that is in the list, since it sums them up.
func withoutSubtests(tests []preflight.Test) []preflight.Test {
	listed := map[testKey]bool{}
	for _, test := range tests {
		listed[testKey{test.Suite, test.Name}] = true
	}
	return slices.DeleteFunc(tests, func(test preflight.Test) bool {
		isListed := func(parent string) bool { return listed[testKey{test.Suite, parent}] }
		return test.Status != preflight.Fail && slices.ContainsFunc(Parents(test.Name), isListed)
	})
}

// token is a run of letters in one case, a capitalised word, or a run of digits.
var token = words.Pattern(`\p{Lu}+\p{Ll}*|\p{Ll}+|\d+`)

// IsTelling reports whether an id has letters and digits, as SC-001 has.
// No other can be told from the words of a test's name.
func IsTelling(id string) bool {
	return strings.ContainsFunc(id, unicode.IsLetter) && strings.ContainsFunc(id, unicode.IsDigit)
}

// NamesFeature reports whether a test's suite or name holds each word of a document's slug.
func NamesFeature(test preflight.Test, slug string) bool {
	label := strings.ToLower(test.Suite[strings.LastIndexByte(test.Suite, '/')+1:] + " " + test.Name)
	parts := strings.FieldsFunc(strings.ToLower(slug), func(r rune) bool { return !unicode.IsLetter(r) })
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(label, part) })
}

// ByID returns, for each of some telling ids, the tests that have it in their name or their class.
func ByID(tests []preflight.Test, ids []string) map[string][]preflight.Test {
	byTokens, longest := map[string][]string{}, 0
	for _, id := range ids {
		if IsTelling(id) {
			tokens := token().FindAllString(id, -1)
			key := strings.ToLower(strings.Join(tokens, " "))
			byTokens[key] = append(byTokens[key], id)
			longest = max(longest, len(tokens))
		}
	}
	found, isNamed := map[string][]preflight.Test{}, map[string]bool{}
	for _, test := range tests {
		class := test.Suite[strings.LastIndexByte(test.Suite, '/')+1:]
		name := parameters().ReplaceAllString(test.Name, "")
		own := slices.Concat(idsIn(class, byTokens, longest), idsIn(name, byTokens, longest))
		keys := slices.Concat(own, idsIn(test.Name[len(name):], byTokens, longest))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			// Two ids that read the same in a name cannot be told apart.
			if owners := byTokens[key]; len(owners) == 1 {
				found[owners[0]] = append(found[owners[0]], test)
				isNamed[owners[0]] = isNamed[owners[0]] || slices.Contains(own, key)
			}
		}
	}
	for id := range found {
		found[id] = withoutSubtests(found[id])
		if !isNamed[id] {
			delete(found, id)
		}
	}
	return found
}

// parameters end the name of a case, as in test_code[T004]. An id there may be any data, so it proves nothing alone.
var parameters = words.Pattern(`\b\[.*\]$`)

// continuesID matches what makes an id a longer one, as in AC-1.2, AC-1-2 and AC-1b.
var continuesID = words.Pattern(`^(?:[.-]\d|\p{Ll}|\p{Lu}(?:\P{L}|$))`)

// idsIn finds the known ids in a text. Where two start alike, the longer one counts.
func idsIn(text string, known map[string][]string, longest int) (keys []string) {
	spans := token().FindAllStringIndex(text, -1)
	tokens := make([]string, len(spans))
	for i, span := range spans {
		tokens[i] = strings.ToLower(text[span[0]:span[1]])
	}
	for start := 0; start < len(tokens); start++ {
		for end := min(len(tokens), start+longest); end > start; end-- {
			key := strings.Join(tokens[start:end], " ")
			if known[key] != nil && !continuesID().MatchString(text[spans[end-1][1]:]) {
				keys = append(keys, key)
				start = end - 1
				break
			}
		}
	}
	return keys
}

// Require finds the tests that some patterns name, and says of each why it is no proof.
func Require(tests []preflight.Test, patterns []string) (found []preflight.Test, faults []string) {
	seen := map[preflight.Test]bool{}
	for _, pattern := range patterns {
		named := Named(tests, pattern)
		if len(named) == 0 {
			faults = append(faults, "did not run: "+pattern)
		}
		for _, test := range named {
			if !seen[test] {
				found = append(found, test)
			}
			seen[test] = true
		}
	}
	return found, append(faults, Faults(found)...)
}

// Faults names the tests that did not pass.
func Faults(tests []preflight.Test) (faults []string) {
	for _, test := range tests {
		switch test.Status {
		case preflight.Pass:
		case preflight.Skipped:
			faults = append(faults, "skipped: "+test.String())
		default:
			faults = append(faults, "failed: "+test.String())
		}
	}
	return faults
}
