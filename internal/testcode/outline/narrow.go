package outline

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

// maxNarrowed bounds the search for names, whose work grows with the square of a file's size.
const maxNarrowed = 512 << 10

// Narrow cuts two versions of a file down to the declarations that differ, and those that they use.
// It does so only where the rest cannot be affected: in Go, if nothing old has changed but tests and imports.
func Narrow(file string, before, after []byte) (_, _ []byte, narrowed bool) {
	if path.Ext(file) != ".go" || max(len(before), len(after)) > maxNarrowed {
		return before, after, false
	}
	old, current := topLevel(file, before), topLevel(file, after)
	gone, added := without(old, current), without(current, old)
	mayBeUsed := func(part string) bool {
		return !strings.HasPrefix(part, "func Test") && !strings.HasPrefix(part, "import")
	}
	// The first part has the build constraints.
	if strings.TrimSpace(old[0]) != strings.TrimSpace(current[0]) || slices.ContainsFunc(gone, mayBeUsed) {
		return before, after, false
	}
	used := usedBy(slices.Concat(gone, added), without(old[1:], gone))
	join := func(parts []string) []byte { return []byte(strings.Join(slices.Concat(old[:1], used, parts), "\n")) }
	return join(gone), join(added), true
}

// topLevel splits Go code before each declaration.
func topLevel(file string, text []byte) (parts []string) {
	kinds := lex.Detect(file, nil).Kinds(text)
	whole, start, depth := string(text), 0, 0
	for i, c := range text {
		switch {
		case kinds[i] != lex.Code:
		case c == '{' || c == '(':
			depth++
		case c == '}' || c == ')':
			depth--
		case depth == 0 && i > 0 && text[i-1] == '\n' && lex.HasListedPrefix(whole[i:], "func var const type import"):
			parts, start = append(parts, whole[start:i]), i
		}
	}
	return append(parts, whole[start:])
}

// Without takes from a list one item for each with the same key in another.
func Without[T any](items, others []T, keyOf func(T) string) (rest []T) {
	left := map[string]int{}
	for _, item := range others {
		left[keyOf(item)]++
	}
	for _, item := range items {
		key := keyOf(item)
		left[key]--
		if left[key] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}

func without(parts, others []string) []string { return Without(parts, others, strings.TrimSpace) }

// usedBy returns those of the other parts that some parts name, directly or through one of those.
func usedBy(parts, others []string) []string {
	given := len(parts)
	for i := 0; i < len(parts); i++ {
		others = slices.DeleteFunc(others, func(other string) bool {
			isUsed := strings.Contains(parts[i], declaredName(other))
			if isUsed {
				parts = append(parts, other)
			}
			return isUsed
		})
	}
	return parts[given:]
}

// declaredName is empty for a group of declarations, so that any code counts as using it.
func declaredName(declaration string) string {
	keyword, rest, _ := strings.Cut(declaration, " ")
	if keyword == "func" && strings.HasPrefix(rest, "(") {
		_, rest, _ = strings.Cut(rest, ") ")
	}
	end := 0
	for end < len(rest) && isNameByte(rest[end]) {
		end++
	}
	return rest[:end]
}
