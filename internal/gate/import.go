package gate

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

const importID = "import"

// Import records the answer in a file, or else on stdin, as the review of HEAD.
// That it is of HEAD is the user's word.
func Import(
	ctx context.Context, repo *git.Repo, options subject.Options, path string, stdin io.Reader,
) (*Recorded, error) {
	name := "standard input"
	if path != "" {
		name = path
		// The old review is withdrawn before the new one is read.
		if sf, err := openStatusFile(repo); err == nil && sameFile(path, sf.path) {
			const hint = "preflight gate reads the review that is in it"
			return nil, &preflight.Error{Message: path + " is the status file itself", Hint: hint}
		}
	}
	return record(ctx, repo, options, func(sf *statusFile) (*preflight.Report, error) {
		data, err := readAnswer(path, stdin)
		var answer review.Answer
		if err == nil {
			answer, err = review.Parse(data)
		}
		if err != nil {
			return nil, &preflight.Error{
				Message: fmt.Sprintf("cannot import %s: %v", name, err),
				Hint: `give SARIF, or {"findings":[{"severity":"HIGH","file":"a.go","line":1,"message":"..."}]}; ` +
					`until then there is no review`,
			}
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if move, err := repo.LastMove(ctx, sf.head.ID); err == nil && info.ModTime().Before(move.Written) {
				sf.notice(importID, "%s was written before HEAD last moved, so it may be of other code", name)
			}
		}
		head := sf.subject
		head.Base, head.Compared = "", "an imported review of "+git.Short(head.Commit)
		results := []preflight.Result{sf.imported(name, answer)}
		return &preflight.Report{Subjects: []preflight.Subject{head}, Results: results}, nil
	})
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func readAnswer(path string, source io.Reader) ([]byte, error) {
	if path != "" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	return io.ReadAll(io.LimitReader(source, review.MaxAnswer+1))
}

func (sf *statusFile) imported(name string, answer review.Answer) preflight.Result {
	// The status file has no place for a ruling, and a violation must not be lost.
	for _, ruling := range answer.Criteria {
		if ruling.Violated {
			answer.Findings = append(answer.Findings, preflight.Finding{
				Severity: preflight.High, File: ruling.File, Line: ruling.Line,
				Message: "the criterion " + ruling.ID + " is violated",
			})
		}
	}
	bySeverity := func(a, b preflight.Finding) int { return int(a.Severity) - int(b.Severity) }
	slices.SortStableFunc(answer.Findings, bySeverity)
	masker := secret.NewMasker(sf.repo.Env)
	for i := range answer.Findings {
		f := &answer.Findings[i]
		f.Message = string(masker.Mask([]byte(f.Message)))
		if !filepath.IsAbs(f.File) {
			continue
		}
		if rel, inside := fsutil.Within(sf.repo.Root, fsutil.Real(f.File)); inside {
			f.File = filepath.ToSlash(rel)
		}
	}
	result := preflight.Result{
		ID: importID, Kind: preflight.KindReview, Title: "Imported from " + name,
		Status: preflight.Pass, Reason: answer.Counts(), Summary: string(masker.Mask([]byte(answer.Summary))),
	}
	result.Findings, result.Advice = answer.Split(preflight.High)
	if len(result.Findings) > 0 {
		result.Status = preflight.Fail
	}
	return result
}
