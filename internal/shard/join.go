package shard

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const maxReport = 256 << 20

func readReport(path string) (*shardReport, error) {
	data, err := textfile.ReadStart(path, maxReport+1)
	if err != nil {
		return nil, err
	}
	if len(data) > maxReport {
		return nil, fmt.Errorf("%s is larger than the limit of 256 MiB", path)
	}
	var report shardReport
	if err := json.Unmarshal(textfile.Decode(data), &report); err != nil {
		return nil, fmt.Errorf("%s is no report in JSON: %w", path, err)
	}
	if report.Schema != render.Schema {
		return nil, fmt.Errorf("%s has the schema %d, not %d", path, report.Schema, render.Schema)
	}
	return &report, nil
}

// joined is the reports of some shards on their way to one.
type joined struct {
	// first is the shard that the others must agree with.
	first  *shardReport
	shards map[int]*shardReport
	// excused rules out what the shards may have skipped.
	excused engine.Selection
	report  preflight.Report
	faults  []preflight.Finding
}

func (j *joined) fault(format string, args ...any) {
	j.faults = append(j.faults, preflight.Finding{Message: fmt.Sprintf(format, args...)})
}

// Join makes one report of the shards' reports on a tree. It passes only if they all do,
// and together leave out no check or criterion but those whose ids are given.
func Join(tree string, paths, maySkip []string) *preflight.Report {
	j := &joined{shards: map[int]*shardReport{}, excused: engine.NewSelection(engine.Options{Skip: maySkip}, nil)}
	j.report.Subjects = []preflight.Subject{{Tree: tree, Compared: "the tree " + git.Short(tree)}}
	for _, path := range paths {
		j.read(tree, path)
	}
	if j.first == nil {
		j.fault("there is no report of a shard to join")
	} else {
		j.merge()
	}
	whole := preflight.Result{
		ID: id, Title: "The shards cover everything", Subject: len(j.report.Subjects) - 1,
		Status: preflight.Pass, Reason: "joined " + words.Count(len(j.shards), "shard"),
	}
	if len(j.faults) > 0 {
		whole.Status, whole.Reason, whole.Findings = preflight.Fail, j.faults[0].Message, j.faults
		whole.Hints = []string{"run each shard on this commit, with the same flags, and keep what --json prints"}
	}
	j.report.Results = append(j.report.Results, whole)
	return &j.report
}

func (j *joined) read(tree, path string) {
	next, err := readReport(path)
	if err != nil {
		j.fault("%v", err)
		return
	}
	sameWork := func(a, b preflight.Subject) bool {
		return a.Commit == b.Commit && a.Tree == b.Tree && a.Base == b.Base
	}
	switch first := j.first; {
	case next.Error != nil:
		j.fault("%s could not judge: %s", path, next.Error.Message)
	case next.Shard == nil || !next.Shard.isValid() || !next.isWhole():
		j.fault("%s is not the report of a shard", path)
	case next.tip() != tree:
		j.fault("%s is of the tree %s, not of %s", path, git.Short(next.tip()), git.Short(tree))
	case first == nil:
		j.first, j.shards[next.Shard.Index] = next, next
	case next.Shard.Count != first.Shard.Count:
		j.fault("%s is shard %s, and another is %s", path, next.Shard, first.Shard)
	case j.shards[next.Shard.Index] != nil:
		j.fault("%s is a second report of shard %s", path, next.Shard)
	case !slices.EqualFunc(next.Subjects, first.Subjects, sameWork):
		j.fault("%s has another commit or base than shard %s", path, first.Shard)
	case next.Shard.Rules != first.Shard.Rules || !slices.Equal(next.Shard.Plan, first.Shard.Plan):
		j.fault("%s ran under other rules or flags than shard %s, so its split may differ", path, first.Shard)
	default:
		j.shards[next.Shard.Index] = next
	}
}

// tip is the tree that was asked about. With --each-commit, others come before it.
func (r *shardReport) tip() string { return r.Subjects[len(r.Subjects)-1].Tree }

// isWhole reports whether there is a subject for each result.
func (r *shardReport) isWhole() bool {
	return len(r.Subjects) > 0 && !slices.ContainsFunc(r.Results, func(result render.JSONResult) bool {
		return result.Subject < 0 || result.Subject >= len(r.Subjects)
	})
}

func (j *joined) merge() {
	j.report.Subjects = j.first.Subjects
	j.report.EachCommit = len(j.first.Subjects) > 1
	for index := 1; index <= j.first.Shard.Count; index++ {
		if shard := j.shards[index]; shard != nil {
			j.add(shard)
		} else {
			j.fault("shard %d/%d is missing", index, j.first.Shard.Count)
		}
	}
	slices.SortStableFunc(j.report.Results, func(a, b preflight.Result) int { return a.Subject - b.Subject })
	judged := map[assignment]bool{}
	var skipped []string
	for i := range j.report.Results {
		result := &j.report.Results[i]
		if result.Kind == preflight.KindCriterion {
			judged[assignment{Tree: j.report.Subjects[result.Subject].Tree, ID: result.ID}] = true
		}
		if result.Status == preflight.Skipped && j.excused.RuledOut(result.ID) == "" {
			skipped = append(skipped, result.ID)
		}
	}
	if len(skipped) > 0 {
		j.fault("the shards have skipped %s; if that is meant, give join the same --skip", words.List(skipped))
	}
	var unjudged []string
	for _, planned := range j.first.Shard.Plan {
		if !judged[assignment{Tree: planned.Tree, ID: planned.ID}] {
			unjudged = append(unjudged, planned.ID)
		}
	}
	if len(unjudged) > 0 {
		j.fault("no shard has judged %s", words.List(unjudged))
	}
}

func (j *joined) add(shard *shardReport) {
	unclaimed := slices.Concat(shard.Issues, shard.Warnings)
	blocked := false
	for i, found := range shard.Results {
		if found.ID == id && found.Kind == preflight.KindCheck {
			continue
		}
		result := resultOf(found)
		result.Excerpt, result.Waived = shard.Shard.Excerpts[i], shard.Shard.Waived[i]
		unclaimed = slices.DeleteFunc(unclaimed, func(issue render.JSONIssue) bool {
			isOwn := !result.Status.Satisfied() && issue.Check == result.ID && issue.Subject == result.Subject
			// A result without findings has an issue that only repeats it.
			if isOwn && issue.Message != result.Title+": "+result.Reason {
				result.Findings = append(result.Findings, issueOf(issue).Finding)
			}
			return isOwn
		})
		blocked = blocked || result.Blocks()
		j.report.Results = append(j.report.Results, result)
	}
	if shard.Verdict != preflight.VerdictPass && !blocked {
		j.fault("shard %s did not pass", shard.Shard)
	}
	for _, issue := range unclaimed {
		notice := issueOf(issue)
		notice.Subject = min(max(notice.Subject, 0), len(shard.Subjects)-1)
		if !slices.Contains(j.report.Notices, notice) {
			j.report.Notices = append(j.report.Notices, notice)
		}
	}
}

// resultOf leaves out the path of the log, which is on another machine.
func resultOf(r render.JSONResult) preflight.Result {
	return preflight.Result{
		ID: r.ID, Kind: r.Kind, Title: r.Title, Subject: r.Subject, Status: r.Status, Reason: r.Reason, Level: r.Level,
		Command: r.Command, ExitCode: r.ExitCode, Duration: time.Duration(r.DurationMS) * time.Millisecond,
		EvidenceID: r.EvidenceID, Hints: r.Hints, Rerun: r.Rerun, Tests: r.Tests, Vacuous: r.Vacuous,
		Cached: r.Cached, RanAt: r.RanAt, AttestedBy: r.AttestedBy,
	}
}

func issueOf(issue render.JSONIssue) preflight.Issue {
	finding := preflight.Finding{Message: issue.Message, File: issue.File}
	if issue.Line != nil {
		finding.Line = *issue.Line
	}
	return preflight.Issue{Finding: finding, Check: issue.Check, Subject: issue.Subject}
}
