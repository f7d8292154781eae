package peers

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// A pattern is a set of paths with no alternatives in it. Each peer's syntax is
// read into patterns, which are then written as preflight's globs.
type pattern []piece

// A piece is a wildcard, or else glob text that stays within one name.
type piece string

const (
	slash    piece = "/"
	anyChar  piece = "?"
	inName   piece = "*"   // any text without a slash
	anyText  piece = "**"  // any text
	anyDepth piece = "**/" // any number of folders, at the start of a name
)

// maxPatterns bounds the alternatives of one glob, which multiply.
const maxPatterns = 256

var errPattern = errors.New("preflight's globs cannot say that")

func char(c rune) piece {
	switch {
	case strings.ContainsRune("*?[{}", c), unicode.IsSpace(c): // spaces at an end would be trimmed
		return piece("[" + string(c) + "]")
	case c == '!':
		return "{!}"
	case c == '\\':
		return `[\\]`
	}
	return piece(c)
}

func literal(text string) pattern {
	var p pattern
	for _, c := range text {
		p = append(p, char(c))
	}
	return p
}

// below is what the paths in a folder start with.
func below(dir string) pattern {
	if dir == "." {
		return nil
	}
	return literal(dir + "/")
}

// product joins each head with each tail.
func product(heads, tails []pattern) ([]pattern, error) {
	if len(heads)*len(tails) > maxPatterns {
		return nil, errPattern
	}
	var all []pattern
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, slices.Concat(head, tail))
		}
	}
	return all, nil
}

func (p pattern) String() string {
	var text strings.Builder
	for _, piece := range p {
		text.WriteString(string(piece))
	}
	return text.String()
}

// inFolder returns what the pattern asks of a path within a folder, whose letter case does not count.
func (p pattern) inFolder(dir string) []pattern {
	// reached marks the pieces that may come next.
	reached := make([]bool, len(p)+1)
	reached[0] = true
	for _, c := range strings.ToLower(strings.TrimPrefix(dir+"/", "./")) {
		next := make([]bool, len(p)+1)
		for i, piece := range p {
			switch {
			case !reached[i]:
			case isStar(piece), piece == anyDepth:
				reached[i+1] = true
				next[i] = next[i] || piece != inName || c != '/'
			default:
				next[i+1], _ = doublestar.Match(strings.ToLower(string(piece)), string(c))
			}
		}
		reached = next
	}
	var rests []pattern
	for i := range p {
		if reached[i] {
			rests = append(rests, p[i:])
		}
	}
	return rests
}

// anyCase lets each letter stand for both of its cases.
func (p pattern) anyCase() pattern {
	p = slices.Clone(p)
	for i, piece := range p {
		lower, upper := strings.ToLower(string(piece)), strings.ToUpper(string(piece))
		switch {
		case lower == upper:
		case strings.HasPrefix(lower, "["):
			p[i] = classOf(lower[1:len(lower)-1] + strings.TrimLeft(upper[1:len(upper)-1], "!^"))
		default:
			p[i] = classOf(lower + upper)
		}
	}
	return p
}

func classOf(members string) piece { return piece("[" + members + "]") }

// globs writes the pattern with a * that stops at a slash, which may take more than one glob.
func (p pattern) globs() []string {
	globs := []string{""}
	for i := 0; i < len(p); i++ {
		startsName := i == 0 || p[i-1] == slash || p[i-1] == anyDepth
		wildcard := p[i]
		for isStar(wildcard) && i+1 < len(p) && isStar(p[i+1]) {
			i++
			wildcard = max(wildcard, p[i])
		}
		ways := []string{string(wildcard)}
		switch last := i == len(p)-1; {
		case wildcard != anyText:
		case last && startsName:
			// A folder's wildcard could match a file, and ** then nothing.
			if strings.ContainsAny(globs[0], "*?[") {
				ways = []string{"**/*"}
			}
		case last && !strings.Contains(path.Base(globs[0]), "."):
			ways = []string{"*"} // without a dot it matches folders too, and so all below them
		case !last && p[i+1] == slash:
			ways = []string{"*/**"}
		case startsName:
			ways = []string{"**/*"}
		case len(globs) < maxPatterns:
			ways = []string{"*", "*/**/*"}
		default:
			ways = []string{"*"}
		}
		var longer []string
		for _, glob := range globs {
			for _, way := range ways {
				longer = append(longer, glob+way)
			}
		}
		globs = longer
	}
	for i := range globs {
		globs[i] = strings.ReplaceAll(globs[i], "**/**", "**")
	}
	return globs
}

func isStar(p piece) bool { return p == inName || p == anyText }

// matchesNothing reports whether no file's path can look like the pattern.
func (p pattern) matchesNothing() bool {
	return slices.ContainsFunc(strings.Split(p.String(), "/"), func(name string) bool {
		return name == "" || name == "." || name == ".." || name == ".git"
	})
}

// globsOf writes patterns as a criterion's files.
func globsOf(included, excluded []pattern) []string {
	var globs, exceptions []string
	for _, p := range included {
		if !p.matchesNothing() {
			globs = append(globs, p.globs()...)
		}
		// Ours would match the folders in src/* too, and so all below them.
		goesDeeper := func(other pattern) bool { return !isShallow(other) || depth(other) > depth(p) }
		if isShallow(p) && !slices.ContainsFunc(included, goesDeeper) {
			exceptions = append(exceptions, p.String()+"/*")
		}
	}
	if len(globs) == 0 {
		return nil
	}
	for _, p := range excluded {
		if !p.matchesNothing() {
			exceptions = append(exceptions, p.globs()...)
		}
	}
	globs = withBraces(globs)
	for _, glob := range withBraces(exceptions) {
		globs = append(globs, "!"+glob)
	}
	return globs
}

func isShallow(p pattern) bool {
	return len(p) > 0 && p[len(p)-1] == inName && !slices.Contains(p, anyText) && !slices.Contains(p, anyDepth)
}

func depth(p pattern) int { return strings.Count(p.String(), "/") }

// withBraces joins the globs that differ only in their extension.
func withBraces(globs []string) []string {
	var stems []string
	endings := map[string][]string{}
	for _, glob := range globs {
		stem, ending := glob, ""
		if at := strings.LastIndex(glob, "*."); at >= 0 && !strings.ContainsAny(glob[at+2:], `/{},`) {
			stem, ending = glob[:at+2], glob[at+2:]
		}
		if endings[stem] == nil {
			stems = append(stems, stem)
		}
		if !slices.Contains(endings[stem], ending) {
			endings[stem] = append(endings[stem], ending)
		}
	}
	for i, stem := range stems {
		if all := endings[stem]; len(all) == 1 {
			stems[i] += all[0]
		} else {
			stems[i] += "{" + strings.Join(all, ",") + "}"
		}
	}
	return stems
}

// expression writes patterns for grep -E.
func expression(patterns []pattern) string {
	wildcards := map[piece]string{anyChar: "[^/]", inName: "[^/]*", anyText: ".*", anyDepth: "(.*/)?", "{!}": "!"}
	var alternatives []string
	for _, p := range patterns {
		var text strings.Builder
		for _, piece := range p {
			switch wildcard, isWildcard := wildcards[piece]; {
			case isWildcard:
				text.WriteString(wildcard)
			case piece[0] == '[':
				text.WriteString(strings.Replace(string(piece), "[!", "[^", 1))
			default:
				text.WriteString(regexp.QuoteMeta(string(piece)))
			}
		}
		alternatives = append(alternatives, text.String())
	}
	return "^(" + strings.Join(alternatives, "|") + ")$"
}
