package scan

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/lex"
)

// minAccuracy is the least precision and recall for markers, in percent.
const minAccuracy = 99.5

// TestCorpus compares markers with those that an independent lexer finds in
// real code. PREFLIGHT_CORPUS lists the folders, in the manner of PATH; the
// default is a part of Go's source. With -v it prints every disagreement.
func TestCorpus(t *testing.T) {
	folders := filepath.SplitList(os.Getenv("PREFLIGHT_CORPUS"))
	all := oracles()
	if len(folders) == 0 {
		folders, all = []string{filepath.Join(goSource(t), "runtime")}, all[:1]
	}
	for _, o := range all {
		t.Run(o.language, func(t *testing.T) {
			files := corpusFiles(t, folders, o.exts)
			if len(files) == 0 {
				t.Skip("no such files in the corpus")
			}
			m := newMeasure()
			for i, comments := range o.comments(t, files) {
				m.add(t, files[i], comments)
			}
			precision, recall := percent(m.agreed, m.extra), percent(m.agreed, m.missed)
			t.Logf("total: %d files (%d more rejected by the oracle), %.1f MB; markers %d agreed, %d extra, %d missed; "+
				"precision %.2f%%, recall %.2f%%; lexed differently: %d of %d lines",
				m.files, m.rejected, float64(m.bytes)/1e6, m.agreed, m.extra, m.missed, precision, recall, m.differing, m.lines)
			if precision < minAccuracy || recall < minAccuracy {
				t.Errorf("precision or recall is below %v%%", minAccuracy)
			}
		})
	}
}

func goSource(t testing.TB) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(string(out)), "src")
}

// corpusFiles lists plain UTF-8 files, on whose offsets every oracle agrees.
func corpusFiles(t testing.TB, folders []string, exts string) []string {
	t.Helper()
	var files []string
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && lex.Listed(filepath.Ext(file), exts) {
				data := readFile(t, file)
				if utf8.Valid(data) && !bytes.ContainsAny(data, "\r\x00") && !bytes.HasPrefix(data, []byte("\ufeff")) {
					files = append(files, file)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func percent(right, wrong int) float64 {
	if wrong == 0 {
		return 100
	}
	return 100 * float64(right) / float64(right+wrong)
}

type measure struct {
	// The reference rule, far simpler than ours: the word in capitals, or in
	// any case as a tag or as a comment's first word.
	marker, mention *regexp.Regexp

	files, rejected, bytes int
	agreed, extra, missed  int
	lines, differing       int
}

func newMeasure() *measure {
	return &measure{
		marker:  regexp.MustCompile(`\b(TODO|FIXME)\b|(?i:^[\s/*#!]*(todo|fixme)(\s*:|\(| [a-z]|\s*$)|[\s/*#][@\\](todo|fixme)\b)`),
		mention: regexp.MustCompile(`context\.TODO|TODO\.(md|txt)`),
	}
}

func (m *measure) add(t *testing.T, file string, comments ranges) {
	if comments == nil {
		m.rejected++
		return
	}
	src := readFile(t, file)
	m.files++
	m.bytes += len(src)
	// The oracle's view: the file with all but its comments blanked.
	theirs := bytes.Repeat([]byte(" "), len(src))
	for _, c := range comments {
		copy(theirs[min(c[0], len(src)):], src[min(c[0], len(src)):min(c[1], len(src))])
	}
	ours := map[int]bool{}
	for _, hit := range Markers([]string{"TODO", "FIXME"})(file, src) {
		ours[hit.Line] = hit.What == "TODO" || hit.What == "FIXME"
	}
	kinds := lex.Detect(file, src).Kinds(src)
	number, start, reported := 0, 0, false
	for line := range bytes.Lines(src) {
		end := start + len(line)
		number++
		m.lines++
		if !sameComments(line, theirs[start:end], kinds[start:end]) {
			m.differing++
			if !reported {
				t.Logf("lexed differently from %s:%d: %.120s", file, number, line)
			}
			reported = true
		}
		// Kotlin's placeholder call is code, which the oracle says nothing about.
		isCall := strings.HasSuffix(file, ".kt") && !slices.Contains(kinds[start:end], lex.Comment)
		switch want, got := m.isMarker(theirs[start:end]), ours[number] && !isCall; {
		case want && got:
			m.agreed++
		case got:
			m.extra++
			t.Logf("extra %s:%d: %.160s", file, number, bytes.TrimSpace(line))
		case want:
			m.missed++
			t.Logf("missed %s:%d: %.160s", file, number, bytes.TrimSpace(line))
		}
		start = end
	}
}

func (m *measure) isMarker(comment []byte) bool {
	lower := bytes.ToLower(comment)
	if !bytes.Contains(lower, []byte("todo")) && !bytes.Contains(lower, []byte("fixme")) {
		return false
	}
	return m.marker.Match(m.mention.ReplaceAll(comment, []byte("name")))
}

// sameComments reports whether both lexers put the same letters in comments.
func sameComments(line, theirs []byte, ours []lex.Kind) bool {
	for i, c := range line {
		if isLetter(c) && (theirs[i] == c) != (ours[i] == lex.Comment) {
			return false
		}
	}
	return true
}
