package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

var (
	makeAssignment = words.Pattern(`^(?:override\s+)?(\w[\w.-]*)\s*[:+?!]{0,3}=`)
	makeRule       = words.Pattern(`^([^\s:=#][^:=#]*)::?(?:[^=:]|$)`)
	// computedNeed is the start of a rule with a variable or a function among its prerequisites.
	computedNeed = words.Pattern(`\A[^\s:=#][^:=#\n]*::?(?:[^=:\n][^\n]*)?\$`)
	// makeOpaque is what can add rules, or uses of them, that the text does not show.
	makeOpaque = words.Pattern(`(?m)^\s*(?:-?s?include|(?:override |export )?define|\.RECIPEPREFIX)\b|\$[({]eval`)
	// computedMake is a call of make whose targets are not written out.
	computedMake = words.Pattern(`(?i)\bmake\b[^\n;&|]*\$|\bxargs\b[^\n;&|]*\bmake\b`)
	// bareMake is a call of make with no target.
	bareMake = words.Pattern(`(?im)\bmake[)}]?(?:[ \t]+(?:-[Cfj] +\S+|-\S+|\w+=\S*))*[ \t]*(?:$|[;&|)<>"']|\d>)`)
)

// makePart is a rule, an assignment or any other line of a Makefile.
type makePart struct {
	text string
	// names are a rule's targets or a variable's name. A part without any always counts.
	names []string
	// isTask is set for a rule that only runs if it is named: its targets are no files.
	isTask, isRule bool
}

func makeParts(text string) (parts []makePart) {
	rule := -1
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		assigned, targets := makeAssignment().FindStringSubmatch(line), makeRule().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(strings.TrimSpace(line), "#"), strings.HasPrefix(line, ".PHONY"):
		case line[0] == '\t' && rule >= 0:
			parts[rule].text += line
		case assigned != nil:
			parts, rule = append(parts, makePart{text: line, names: assigned[1:]}), -1
		case targets != nil && !strings.ContainsAny(targets[1], "$%") && line[0] != '.':
			part := makePart{text: line, names: pathWords(targets[1]), isRule: true}
			part.isTask = !strings.ContainsAny(targets[1], "./")
			parts, rule = append(parts, part), len(parts)
		case targets != nil:
			parts, rule = append(parts, makePart{text: line}), len(parts)
		default:
			parts = append(parts, makePart{text: line})
		}
	}
	return parts
}

// namesPart returns a test of whether some words name a part.
// It also takes a word such as "lint-" for the written piece of a computed name.
func namesPart(named []string) func(makePart) bool {
	whole := map[string]bool{}
	var starts, ends []string
	for _, word := range named {
		whole[path.Clean(word)] = true
		if strings.TrimRight(word, "-_/") != word {
			starts = append(starts, word)
		}
		if strings.TrimLeft(word, "-_/") != word {
			ends = append(ends, word)
		}
	}
	return func(p makePart) bool {
		return len(p.names) == 0 || slices.ContainsFunc(p.names, func(name string) bool {
			opens := func(start string) bool { return strings.HasPrefix(name, start) }
			closes := func(end string) bool { return strings.HasSuffix(name, end) }
			return whole[path.Clean(name)] || slices.ContainsFunc(starts, opens) || slices.ContainsFunc(ends, closes)
		})
	}
}

// usedParts marks the parts that some words name, and those that these name in turn.
// It is nil if they name no rule.
func usedParts(parts []makePart, named []string, hasBareCall bool) []bool {
	first := slices.IndexFunc(parts, func(p makePart) bool { return p.isRule })
	if hasBareCall && first >= 0 {
		named = slices.Concat(named, parts[first].names)
	}
	isNamed := namesPart(named)
	if !slices.ContainsFunc(parts, func(p makePart) bool { return p.isRule && isNamed(p) }) {
		return nil
	}
	used := make([]bool, len(parts))
	for len(named) > 0 {
		isNamed, named = namesPart(named), nil
		for i, part := range parts {
			if !used[i] && isNamed(part) {
				used[i] = true
				named = append(named, pathWords(part.text)...)
			}
		}
	}
	return used
}

// followMakefile follows what the caller's words may start. Were every rule followed, the scripts of
// "make run" would be inputs of "make deps". It reports false if it cannot tell which those are.
func (t *tracer) followMakefile(entry git.Entry, caller string, named, dirs []string, depth int) bool {
	if !entry.IsFile() || depth >= maxScriptDepth || computedMake().MatchString(caller) {
		return false
	}
	content, err := t.repo.Read(entry.ID, maxScript)
	text := string(textfile.Decode(content.Data))
	if err != nil || content.Size > maxScript || makeOpaque().MatchString(text) {
		return false
	}
	parts := makeParts(text)
	used := usedParts(parts, pathWords(strings.Join(named, " ")), bareMake().MatchString(caller))
	if used == nil {
		return false
	}
	t.in.reach(entry.Path)
	// A computed prerequisite may be any task.
	mayRunAll := false
	for i, part := range parts {
		mayRunAll = mayRunAll || used[i] && computedNeed().MatchString(part.text)
	}
	var mayRun strings.Builder
	for i, part := range parts {
		if used[i] {
			t.followData(part.text, dirs)
		}
		// make finds its own way to a rule for a file, and to a variable such as CC.
		if mark := fmt.Sprint(entry.Path, "\x00", i); (used[i] || mayRunAll || !part.isTask) && !t.seen[mark] {
			t.seen[mark] = true
			mayRun.WriteString(part.text)
		}
	}
	if mayRun.Len() > 0 {
		t.read(entry.Path, mayRun.String(), dirs, depth+1)
	}
	return true
}
