package weakened

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/testcode/outline"
)

// BenchmarkHistory prints the warnings for the last commits of real projects that edit or delete a test file.
// docs/accuracy.md says how it is run.
func BenchmarkHistory(b *testing.B) {
	const commitsEach = 150
	for _, dir := range filepath.SplitList(os.Getenv("PREFLIGHT_HISTORY")) {
		repo, err := git.Open(b.Context(), dir, proc.Env(os.Environ()))
		if err != nil {
			b.Fatal(err)
		}
		history, err := repo.DatedCommits(b.Context(), git.Walk{From: []string{"HEAD"}, Limit: 5000})
		if err != nil {
			b.Fatal(err)
		}
		var times []time.Duration
		planted := plantings{}
		for _, commit := range history {
			if len(commit.Parents) != 1 || len(times) == commitsEach {
				continue
			}
			if took, ok := printWarnings(b, repo, dir, commit); ok {
				times = append(times, took)
				planted.try(b, repo, commit)
			}
		}
		repo.Close()
		slices.Sort(times)
		if len(times) > 0 {
			fmt.Printf("total\t%s\t%d commits\tmedian %v\tcaught %v\n", dir, len(times), times[len(times)/2], planted)
		}
	}
}

func printWarnings(b *testing.B, repo *git.Repo, dir string, commit git.Dated) (took time.Duration, editsTests bool) {
	files, err := repo.Diff(b.Context(), commit.Parents[0], commit.ID)
	if err != nil {
		b.Fatal(err)
	}
	c := &change{repo, config.Default(), files}
	start := time.Now()
	compared, err := c.compare(b.Context())
	took = time.Since(start)
	if err != nil {
		b.Logf("%s: %v", commit.ID, err)
		return 0, false
	}
	for _, verdict := range []string{"warning", "excused"} {
		isOther := func(l loss) bool { return (l.excuse == "") != (verdict == "warning") }
		losses := slices.DeleteFunc(slices.Clone(compared.losses), isOther)
		for _, finding := range findings(losses) {
			fmt.Println(strings.Join([]string{verdict, dir, git.Short(commit.ID), finding.Place(), finding.Message}, "\t"))
		}
	}
	edits := func(file git.Change) bool { return file.Old.IsFile() && c.mayHoldTests(file.Path) }
	return took, compared.files > 0 && slices.ContainsFunc(files, edits)
}

// plantings counts, by the kind of loss, those that were caught and those that were planted.
type plantings map[string][2]int

// try adds a loss to a real commit, in one of the tests that it leaves alone, and sees whether the rest hides it.
func (p plantings) try(b *testing.B, repo *git.Repo, commit git.Dated) {
	changed, err := repo.Diff(b.Context(), commit.Parents[0], commit.ID)
	if err != nil {
		b.Fatal(err)
	}
	c := &change{repo, config.Default(), changed}
	files, err := c.readTests(b.Context(), false)
	if err != nil {
		b.Fatal(err)
	}
	paired := pairUp(files)
	untouched := slices.DeleteFunc(slices.Clone(paired.after), func(unit *outline.Unit) bool {
		old := paired.was[unit]
		isPlain := unit.Kind == outline.Test && len(unit.Children) == 0 && len(unit.Assertions) > 0 && len(marksOn(unit)) == 0
		return !isPlain || old == nil || !slices.Equal(old.Words, unit.Words)
	})
	if len(untouched) == 0 {
		return
	}
	choice := int(crc32.ChecksumIEEE([]byte(commit.ID)))
	victim := untouched[choice%len(untouched)]
	count := func(kind string) {
		compared, err := c.compareOutlines(b.Context(), files)
		if err != nil {
			b.Fatal(err)
		}
		tally := p[kind]
		if slices.ContainsFunc(compared.losses, func(l loss) bool { return l.test == paired.was[victim] && l.excuse == "" }) {
			tally[0]++
		}
		tally[1]++
		p[kind] = tally
	}
	at := choice % len(victim.Assertions)
	victim.Words = wordsWithout(victim.Words, victim.Assertions[at].Words)
	victim.Assertions = slices.Delete(victim.Assertions, at, at+1)
	count("assertion")
	victim.Parent.Children = slices.DeleteFunc(victim.Parent.Children, func(unit *outline.Unit) bool { return unit == victim })
	count("test")
}
