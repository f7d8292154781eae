//go:build linux

package bench

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// This file plants faults in a set of specs. It edits raw lines, and shares no code with the audit.

var specSet = flag.String("specs", "", "a folder of specs in which AuditFaults plants faults, instead of a made-up one")

// BenchmarkAuditFaults plants one fault at a time, and counts those that the rules catch, and then a scripted reviewer.
func BenchmarkAuditFaults(b *testing.B) {
	f := newLab(b).in("specs")
	set := f.copySpecs()
	known := map[string]bool{}
	for _, found := range f.audit().all() {
		known[found.key()] = true
	}
	header("Fault", "Planted", "Caught by rules", "With their questions", "With the reviewer too")
	for _, kind := range faultKinds {
		faults := someOf(kind.list(set.lines()), sized(5, 1))
		var byRules, byQuestion, byReviewer int
		for _, planted := range faults {
			f.write(planted.Line.File, set.planted(planted))
			isIt := func(found finding) bool { return !known[found.key()] && found.shows(planted) }
			switch found := f.audit(); {
			case slices.ContainsFunc(found.Contradictions, isIt):
				byRules++
			case slices.ContainsFunc(found.Questions, isIt):
				byQuestion++
			case planted.Other.File != "" && slices.ContainsFunc(f.reviewed(planted), isIt):
				byReviewer++
				b.Log("only the reviewer:", planted)
			default:
				b.Log("missed:", planted)
			}
			f.write(planted.Line.File, strings.Join(set[planted.Line.File], "\n"))
		}
		asked := byRules + byQuestion
		row(kind.name, fmt.Sprint(len(faults)), fmt.Sprint(byRules), fmt.Sprint(asked), fmt.Sprint(asked+byReviewer))
	}
}

func (f folder) copySpecs() specs {
	if *specSet == "" {
		f.writeSpecs(sized(40, 3))
	} else {
		f.must(os.CopyFS(f.dir, os.DirFS(*specSet)))
	}
	files, err := doublestar.Glob(os.DirFS(f.dir), "**/*.md")
	f.must(err)
	set := specs{}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(f.dir, file))
		f.must(err)
		set[file] = strings.Split(string(data), "\n")
	}
	return set
}

type finding struct {
	Message, File string
	Places        []specPlace
}

// key has the file, since every feature has a spec.md.
func (found finding) key() string { return found.File + " " + found.Message }

type specPlace struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// shows reports whether a finding points at a fault's line, or names what was put in.
func (found finding) shows(f fault) bool {
	return f.Mark != "" && strings.Contains(found.Message, f.Mark) || slices.ContainsFunc(found.Places, func(at specPlace) bool {
		// A paragraph is cited by its first line.
		return at.File == f.Line.File && at.Line <= f.Line.At+1 && at.Line > f.Line.At-8
	})
}

type auditReport struct {
	Contradictions, Questions []finding
	Error                     *struct{ Message string }
}

func (r auditReport) all() []finding { return slices.Concat(r.Contradictions, r.Questions) }

func (f folder) audit() (report auditReport) {
	out, _ := f.command("preflight", "audit", ".", "--findings", "--json").Output()
	if f.must(json.Unmarshal(out, &report), string(out)); report.Error != nil {
		f.Fatal(report.Error.Message)
	}
	return report
}

// reviewed asks a script that is told the fault's two lines, and reports them if one request shows it both.
// It stands for a reviewer who misses nothing and invents nothing, so it measures only what the audit shows one.
func (f folder) reviewed(planted fault) []finding {
	place := func(l specLine) map[string]any {
		return map[string]any{"file": l.File, "line": l.At + 1, "quote": strings.TrimSpace(l.Text)}
	}
	answer := place(planted.Line)
	answer["severity"], answer["message"], answer["related"] = "HIGH", "These disagree", []any{place(planted.Other)}
	data, err := json.Marshal(map[string]any{"findings": []any{answer}})
	f.must(err)
	// The audit keeps a command's answers, so each script has a name of its own.
	script := fmt.Sprintf("review-%x.sh", sha256.Sum256(data))
	shown := func(l specLine) string { return fmt.Sprintf(`grep -qF '"file":"%s","line":%d,' $in`, l.File, l.At+1) }
	f.write(script, fmt.Sprintf("trap 'rm $in' EXIT; in=$(mktemp); cat >$in\nif %s && %s\nthen cat <<'END'\n%s\nEND\nelse echo '{\"findings\":[]}'; fi\n",
		shown(planted.Line), shown(planted.Other), data))
	f.write("preflight.toml", fmt.Sprintf("[audit]\nreviewer = 'sh %s'\n", script))
	defer f.write("preflight.toml", "")
	return f.audit().Contradictions
}

// specs holds the lines of each file.
type specs map[string][]string

// specLine is a line outside code, counted from 0.
type specLine struct {
	File string
	At   int
	Text string
}

// fault replaces a line. Other is a line of another file that it then disagrees with, if there is one.
type fault struct {
	Line, Other specLine
	// Mark is what was put in, if a message could name it.
	Mark string
	// old, if there is a Mark too, is renamed to it in the whole file.
	old string
}

var (
	notLive    = regexp.MustCompile(`(?i)archive|checklist|template|report|changelog|brainstorm|agents\.md|/qa/|sessions/|/\.`)
	plantedID  = regexp.MustCompile(`\b(?:FR|NFR|REQ|SC|UJ|TC|UC|BR|US|T|F)-?(\d+)\b|(?:Requirements:? \d+\.|AC: ?)(\d+)`)
	definesID  = regexp.MustCompile(`^[-#*|\d. ]*(?:\[[ xX]\] +)?\**([A-Z]{1,4}(?:-[A-Z]+)?-?)(\d+)\b`)
	requires   = regexp.MustCompile(`^([-#*|\d. ]*(?:FR|REQ|F)(?:-[A-Z]+)?-?)\d+([*:| ]+)|^\d+\. (?:WHEN|IF|THE) |^### Requirement: `)
	taskLine   = regexp.MustCompile(`^- \[[ xX]\] +(T|Task )?\d`)
	obliges    = regexp.MustCompile(`\b(MUST|SHALL|must|shall) `)
	amount     = regexp.MustCompile(`(?:^|[ (<>≤])(\d+) ?(ms|s|seconds?|minutes?|hours?|days?|[KMG]B|%|characters|retries|attempts|items|users|requests)(?:\W|$)`)
	namedThing = regexp.MustCompile(`--[a-z]{3,}(?:-[a-z]+)*|\b(?:[A-Z][a-z]{2,}){2,}\b`)
	longWord   = regexp.MustCompile(`[a-z]{5,}`)
	rivals     = [][2]string{
		{"PostgreSQL", "MySQL"}, {"SQLite", "PostgreSQL"}, {"Redis", "Memcached"}, {"React", "Svelte"}, {"Vue", "React"},
		{"FastAPI", "Flask"}, {"Django", "Rails"}, {"Express", "Fastify"}, {"Vitest", "Jest"}, {"Jest", "Mocha"},
		{"pytest", "unittest"}, {"Playwright", "Cypress"}, {"Tailwind", "Bootstrap"}, {"Room", "Realm"},
		{"Neo4j", "ArangoDB"}, {"bcrypt", "scrypt"}, {"Yams", "libyaml"}, {"Koin", "Dagger"}, {"Prisma", "TypeORM"},
	}
)

// faultKinds each list every place where they can be planted.
var faultKinds = []struct {
	name string
	list func(lines []specLine) []fault
}{
	{"undefined id", eachLine(func(l specLine, _ []specLine) (string, string) {
		all := plantedID.FindAllStringSubmatchIndex(l.Text, -1)
		if len(all) == 0 || len(all) == 1 && all[0][0] < 12 && definesID.MatchString(l.Text) {
			return "", ""
		}
		last := all[len(all)-1]
		from, to := max(last[2], last[4]), max(last[3], last[5])
		number := "97"[:min(2, to-from+1)] + strings.Repeat("7", max(to-from-2, 0))
		return l.Text[:from] + number + l.Text[to:], number
	})},
	{"id defined twice", eachLine(func(l specLine, before []specLine) (string, string) {
		own := definesID.FindStringSubmatchIndex(l.Text)
		for _, earlier := range slices.Backward(before[max(len(before)-15, 0):]) {
			other := definesID.FindStringSubmatch(earlier.Text)
			if own != nil && other != nil && earlier.File == l.File && other[1] == l.Text[own[2]:own[3]] &&
				other[2] != l.Text[own[4]:own[5]] {
				return l.Text[:own[4]] + other[2] + l.Text[own[5]:], ""
			}
		}
		return "", ""
	})},
	{"requirement without a task", whereTasksAre(eachLine(func(l specLine, _ []specLine) (string, string) {
		const what = "The system SHALL mail a quarterly paper voucher to each notary"
		switch match := requires.FindStringSubmatch(l.Text); {
		case match == nil || !regexp.MustCompile(`(?i)spec\.md|requirements|prd|feature-list`).MatchString(l.File):
			return "", ""
		case match[1] != "":
			return match[1] + "98" + match[2] + what + "\n" + l.Text, "98"
		case match[0][0] == '#':
			return match[0] + "Paper vouchers\n" + what + ".\n\n" + l.Text, ""
		}
		return "### Requirement 98\n\n#### Acceptance Criteria\n\n1. " + what, "98"
	}))},
	{"task without a requirement", eachLine(func(l specLine, _ []specLine) (string, string) {
		match := taskLine.FindStringSubmatch(l.Text)
		if match == nil {
			return "", ""
		}
		number := map[string]string{"T": "T998", "Task": "Task 98:", "": "98."}[strings.TrimSpace(match[1])]
		return "- [ ] " + number + " Implement a trivia game with a weekly leaderboard\n" + l.Text, ""
	})},
	{"open question", eachLine(func(l specLine, before []specLine) (string, string) {
		marks := []string{"[NEEDS CLARIFICATION: for which users?]", "(limit TBD)", "TODO: confirm with legal", "(to be decided)"}
		if !obliges.MatchString(l.Text) || strings.HasPrefix(l.Text, "|") {
			return "", ""
		}
		return l.Text + " " + marks[len(before)%len(marks)], ""
	})},
	{"changed number", eachPair(2, func(l specLine) (same, text, mark string) {
		m := amount.FindStringSubmatchIndex(l.Text)
		if m == nil {
			return "", "", ""
		}
		n, _ := strconv.Atoi(l.Text[m[2]:m[3]])
		mark = strconv.Itoa(n/2 + n%2*(n+2))
		return l.Text[m[2]:m[5]], l.Text[:m[2]] + mark + l.Text[m[3]:], ""
	})},
	{"changed name", eachPair(0, func(l specLine) (same, text, mark string) {
		same = namedThing.FindString(l.Text)
		if !strings.Contains(l.Text, "`"+same+"`") && !strings.Contains(l.Text, "**"+same+"**") {
			return "", "", ""
		}
		if mark = same + "-mode"; same != "" && same[0] != '-' {
			mark = strings.TrimRight(same, "abcdefghijklmnopqrstuvwxyz")
			mark = mark[:len(mark)-1] + "Record"
		}
		return same, strings.ReplaceAll(l.Text, same, mark), mark
	})},
	{"changed technology", eachPair(0, func(l specLine) (same, text, mark string) {
		for _, pair := range rivals {
			if slices.Contains(strings.FieldsFunc(l.Text, isMark), pair[0]) {
				return pair[0], strings.ReplaceAll(l.Text, pair[0], pair[1]), ""
			}
		}
		return "", "", ""
	})},
	{"yes turned to no", eachPair(4, func(l specLine) (same, text, mark string) {
		m := obliges.FindStringIndex(l.Text)
		if m == nil || strings.Contains(strings.ToLower(l.Text), " not ") {
			return "", "", ""
		}
		verb, _, _ := strings.Cut(l.Text[m[1]:], " ")
		return verb, l.Text[:m[1]] + "not " + l.Text[m[1]:], ""
	})},
}

func isMark(r rune) bool { return strings.ContainsRune(" ,.;:()*`|/", r) }

func eachLine(edit func(l specLine, before []specLine) (text, mark string)) func([]specLine) []fault {
	return func(lines []specLine) (all []fault) {
		for i, l := range lines {
			if text, mark := edit(l, lines[:i]); text != "" {
				all = append(all, fault{Line: specLine{l.File, l.At, text}, Mark: mark})
			}
		}
		return all
	}
}

// whereTasksAre leaves out a feature that has no tasks, since all its requirements rightly lack one.
func whereTasksAre(list func([]specLine) []fault) func([]specLine) []fault {
	return func(lines []specLine) []fault {
		hasTasks := map[string]bool{}
		for _, l := range lines {
			hasTasks[feature(l.File)] = hasTasks[feature(l.File)] || strings.HasPrefix(l.Text, "- [")
		}
		return slices.DeleteFunc(list(lines), func(f fault) bool { return !hasTasks[feature(f.Line.File)] })
	}
}

// eachPair edits a line only if another file of its feature has the same thing, beside so many of the same long words.
func eachPair(shared int, edit func(specLine) (same, text, mark string)) func([]specLine) []fault {
	return func(lines []specLine) (all []fault) {
		for _, l := range lines {
			same, text, mark := edit(l)
			if same == "" || text == l.Text {
				continue
			}
			own := longWord.FindAllString(strings.ToLower(strings.ReplaceAll(l.Text, same, "")), -1)
			slices.Sort(own)
			own = slices.Compact(own)
			whole := regexp.MustCompile(`(?:^|[^\w-])` + regexp.QuoteMeta(same) + `(?:\W|$)`)
			i := slices.IndexFunc(lines, func(other specLine) bool {
				if other.File == l.File || !strings.Contains(other.Text, same) || feature(other.File) != feature(l.File) {
					return false
				}
				lacks := func(word string) bool { return !strings.Contains(strings.ToLower(other.Text), word) }
				return whole.MatchString(other.Text) && len(slices.DeleteFunc(slices.Clone(own), lacks)) >= shared
			})
			if i >= 0 {
				all = append(all, fault{specLine{l.File, l.At, text}, lines[i], mark, same})
			}
		}
		return all
	}
}

var featureFolder = regexp.MustCompile(`^.*?\b(?:specs|changes)/[^/]+/`)

func feature(file string) string { return featureFolder.FindString(file) }

// lines returns those that are not empty, in code, in a comment or in a file that nobody keeps up.
func (s specs) lines() (all []specLine) {
	for _, file := range slices.Sorted(maps.Keys(s)) {
		inCode, inComment := false, false
		for at, text := range s[file] {
			isFence := strings.HasPrefix(strings.TrimSpace(text), "```")
			inCode = inCode != isFence
			inComment = inComment || strings.Contains(text, "<!--")
			if !isFence && !inCode && !inComment && strings.TrimSpace(text) != "" && !notLive.MatchString(file) {
				all = append(all, specLine{file, at, strings.TrimRight(text, "\r ")})
			}
			inComment = inComment && !strings.Contains(text, "-->")
		}
	}
	return all
}

// someOf picks up to so many faults, the same ones each time.
func someOf(all []fault, most int) []fault {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(len(all), most)]
}

// planted returns the fault's file with the fault in it.
func (s specs) planted(f fault) string {
	lines := slices.Clone(s[f.Line.File])
	lines[f.Line.At] = f.Line.Text
	if strings.HasPrefix(f.Line.Text, "### Requirement 98") {
		// A numbered requirement is a section, so it goes at the end.
		return strings.Join(append(slices.Clone(s[f.Line.File]), "", f.Line.Text, ""), "\n")
	}
	text := strings.Join(lines, "\n")
	if f.old != "" && f.Mark != "" {
		whole := regexp.MustCompile(regexp.QuoteMeta(f.old) + `\b`)
		text = whole.ReplaceAllLiteralString(strings.Join(s[f.Line.File], "\n"), f.Mark)
	}
	return text
}

func (f fault) String() string {
	return fmt.Sprintf("%s:%d: %.160q, beside %.160q", f.Line.File, f.Line.At+1, f.Line.Text, f.Other.Text)
}
