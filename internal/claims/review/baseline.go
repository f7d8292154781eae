package review

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// maxFollowed is the size of the largest file whose lines are followed through a change.
const maxFollowed = 16 << 20

// Baseline is how a reviewer's run on the base ended. It is in the request, so that a replay has it too.
type Baseline struct {
	ExitCode int `json:"exit_code"`
	// Findings are those on lines that the change keeps, at their places in the judged tree.
	Findings []oldFinding `json:"findings"`
}

type oldFinding struct {
	Severity preflight.Severity `json:"severity"`
	File     string             `json:"file"`
	Line     int                `json:"line"`
	Message  string             `json:"message"`
}

// lineInMessage is a reference to another line, which moves as the finding does.
var lineInMessage = words.Pattern(`\bline \d+`)

func asOld(f preflight.Finding) oldFinding {
	return oldFinding{f.Severity, path.Clean(f.File), f.Line, lineInMessage().ReplaceAllString(f.Message, "line N")}
}

// without takes the old findings out of a list. Each stands for one, so a second on the same line is new.
func (b *Baseline) without(findings []preflight.Finding) []preflight.Finding {
	left := map[oldFinding]int{}
	for _, old := range b.Findings {
		left[old]++
	}
	return slices.DeleteFunc(findings, func(f preflight.Finding) bool {
		old := asOld(f)
		left[old]--
		return left[old] >= 0
	})
}

// takeBaseline runs a reviewer on the base. Keeping only the findings on added lines would
// take no second run, but would miss an import that is unused since its last use was deleted.
func takeBaseline(ctx context.Context, scope *engine.Scope, reviewer *config.Review, ask Request) (*Baseline, error) {
	commit, err := scope.Repo.Commit(scope.Target.Base)
	if err != nil {
		return nil, err
	}
	base := scope.Target.WithTree(commit.Tree)
	base.Ref, base.Commit, base.Parents = "", commit.ID, nil
	base.Compared = "the base " + git.Short(commit.ID)
	ask.Commit, ask.Tree = commit.ID, commit.Tree
	claim, err := newClaim(reviewer, ask, preflight.Low)
	if err != nil {
		return nil, err
	}
	var found []preflight.Finding
	baseline, judge := &Baseline{Findings: []oldFinding{}}, claim.Judge
	claim.Level = preflight.Warn // so that its failure stops nothing
	claim.Judge = func(run *engine.Run) engine.Judgment {
		judgment := judge(run)
		found, baseline.ExitCode = judgment.Findings, run.Exit.Code
		return judgment
	}
	results, err := scope.For(base).Gather(ctx, []*engine.Claim{claim}, 1)
	if err != nil {
		return nil, err
	}
	if status := results[0].Status; status != preflight.Pass && status != preflight.Fail {
		const note = "it gave no answer on the base, so its old findings count too: %s"
		scope.Notice(reviewer.Name, note, results[0].Reason)
		return nil, nil
	}
	return baseline, baseline.carryOver(ctx, scope, found)
}

// carryOver adds the base's findings whose lines the change keeps.
func (b *Baseline) carryOver(ctx context.Context, scope *engine.Scope, found []preflight.Finding) error {
	target := scope.Target
	changes, err := target.Diff(ctx, target.Base)
	if err != nil {
		return err
	}
	renames, err := scope.Repo.Renames(ctx, target.Base, target.Tree)
	if err != nil {
		return err
	}
	files, err := target.Files(ctx)
	if err != nil {
		return err
	}
	oldBlobs, kept := map[string]string{}, map[string]map[int]int{}
	for _, change := range changes {
		oldBlobs[change.Path] = change.Old.ID
	}
	for _, finding := range found {
		old := asOld(finding)
		file := old.File
		old.File = cmp.Or(renames[file], file)
		now, isTracked := files.Find(old.File)
		if !isTracked {
			continue // nothing says that it is about the same text
		}
		if blob, isChanged := oldBlobs[file]; isChanged && blob != now.ID {
			if kept[file] == nil {
				kept[file] = keptLinesOf(scope.Repo, blob, now.ID)
			}
			old.Line = kept[file][old.Line]
			if old.Line == 0 {
				continue
			}
		}
		b.Findings = append(b.Findings, old)
	}
	return nil
}

// keptLinesOf is empty for a blob that cannot be read whole, so that all its findings count.
func keptLinesOf(repo *git.Repo, from, to string) map[int]int {
	var texts [2][]byte
	for i, id := range []string{from, to} {
		blob, err := repo.Read(id, maxFollowed)
		if err != nil || blob.Size > maxFollowed {
			return map[int]int{}
		}
		texts[i] = blob.Data
	}
	return keptLines(texts[0], texts[1])
}

// keptLines maps the number of each line that an edit keeps to its number afterwards.
func keptLines(before, after []byte) map[int]int {
	kept, from, to := map[int]int{}, 1, 1
	keepUpTo := func(end int) {
		for ; from < end; from, to = from+1, to+1 {
			kept[from] = to
		}
	}
	_, hunks, _ := bytes.Cut(diff.Diff("a", before, "b", after), []byte("+++ b\n"))
	for line := range bytes.Lines(hunks) {
		switch line[0] {
		case '@':
			start := 0
			_, _ = fmt.Sscanf(string(line), "@@ -%d", &start)
			keepUpTo(start)
		case ' ':
			keepUpTo(from + 1)
		case '-':
			from++
		case '+':
			to++
		}
	}
	count := 0
	for range bytes.Lines(before) {
		count++
	}
	keepUpTo(count + 1)
	return kept
}
