package review

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/rules"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/testcode"
	"github.com/preflight/preflight/preflight"
)

// Source replays reviewers. No check runs them: [All] and [Ask] do.
func Source() engine.Source { return engine.Source{Replay: replay} }

// Assignment asks one reviewer for its opinion.
type Assignment struct {
	Role Role
	// Why says why the role applies.
	Why      string
	Criteria []Criterion
}

// Opinion is a reviewer's result, and what it said of criteria in all its runs.
type Opinion struct {
	Result  preflight.Result
	Rulings []Ruling
}

// Names lists the configured reviewers.
func Names(settings *config.Config) []string {
	names := make([]string, len(settings.Reviews))
	for i := range names {
		names[i] = settings.Reviews[i].Name
	}
	return names
}

// All runs every configured reviewer on a target's change. A critical or high finding blocks.
func All(ctx context.Context, scope *engine.Scope) ([]preflight.Result, error) {
	names := Names(scope.Target.Config.Config)
	if err := scope.Selection.Validate(names); err != nil {
		return nil, err
	}
	rules.NoticeDisk(scope)
	if len(names) == 0 {
		names = []string{string(CodeReviewer)}
	}
	var assignments []Assignment
	for _, name := range names {
		assignments = append(assignments, Assignment{Role: Role(name)})
	}
	opinions, err := Ask(ctx, scope, assignments, preflight.High)
	if err != nil {
		return nil, err
	}
	var results []preflight.Result
	allWaived := true
	for _, opinion := range opinions {
		results = append(results, opinion.Result)
		allWaived = allWaived && opinion.Result.Status == preflight.SetAside
	}
	if allWaived {
		results = append(results, preflight.Result{
			ID: "reviewed", Title: "Something was reviewed", Reason: "every reviewer is waived",
			Hints: []string{"give one a command, or bring a review with preflight review --import FILE"},
		})
	}
	return engine.RefuseSkips(results), nil
}

// Ask runs reviewers side by side. A finding blocks from the given severity, or from a milder fail_on.
func Ask(
	ctx context.Context, scope *engine.Scope, assignments []Assignment, failOn preflight.Severity,
) ([]Opinion, error) {
	opinions := make([]Opinion, len(assignments))
	var claims []*engine.Claim
	// asked holds the index of each claim's opinion.
	var asked []int
	for i, assignment := range assignments {
		name := string(assignment.Role)
		result, reviewer := unasked(scope, name)
		opinions[i].Result = result
		if reviewer == nil {
			continue
		}
		request, err := newRequest(ctx, scope, assignment)
		if err != nil {
			return nil, err
		}
		if reviewer.Baseline && scope.Target.Base != "" {
			if request.Baseline, err = takeBaseline(ctx, scope, reviewer, request); err != nil {
				return nil, err
			}
		}
		claim, err := newClaim(reviewer, request, max(failOn, reviewer.FailOn))
		if err != nil {
			return nil, err
		}
		claim.OfBase = scope.Target.Config.IsOfBase(claim.ID)
		claims = append(claims, claim)
		asked = append(asked, i)
	}
	results, err := scope.Gather(ctx, claims, scope.Options.Jobs)
	if err != nil {
		return nil, err
	}
	for n, i := range asked {
		opinions[i] = Opinion{Result: results[n], Rulings: rulingsOf(claims[n], assignments[i].Criteria)}
	}
	for i, assignment := range assignments {
		if assignment.Why != "" {
			opinions[i].Result.Reason += "; it applies " + assignment.Why
		}
	}
	return opinions, nil
}

// unasked returns the reviewer to run, or else the result of one that does not run.
func unasked(scope *engine.Scope, name string) (preflight.Result, *config.Review) {
	result := preflight.Result{ID: name, Kind: preflight.KindReview, Title: name}
	reviewer := scope.Target.Config.Review(name)
	switch skipped := scope.Selection.Skipped(name); {
	case reviewer == nil:
		result.Reason = "no reviewer is configured"
		result.Hints = []string{
			"add these lines to " + config.FileName + ", and commit it:",
			"  [reviews." + name + "]",
			`  run = "COMMAND THAT PRINTS SARIF OR JSON"  # or waive = "why"`,
		}
	case reviewer.Waive != "":
		result.Status, result.Reason = preflight.SetAside, "waived: "+reviewer.Waive
	case skipped != "":
		result.Status, result.Reason = preflight.Skipped, skipped
	default:
		return result, reviewer
	}
	return result, nil
}

func newRequest(ctx context.Context, scope *engine.Scope, assignment Assignment) (Request, error) {
	target := scope.Target
	if target.BaseErr != nil {
		return Request{}, target.BaseErr
	}
	changes, err := target.Diff(ctx, target.Base)
	if err != nil {
		return Request{}, err
	}
	request := Request{
		Role:     assignment.Role,
		Criteria: assignment.Criteria,
		Base:     cmp.Or(target.Base, scope.Repo.EmptyTree()),
		Commit:   target.Commit,
		Tree:     target.Tree,
	}
	for _, change := range changes {
		request.ChangedFiles = append(request.ChangedFiles, change.Path)
	}
	trailers, err := testcode.ReadTrailers(ctx, scope.Repo, target.Tips(), target.Known)
	if err != nil {
		return Request{}, err
	}
	for _, trailer := range trailers {
		request.ChangedTests = append(request.ChangedTests, trailer.Text)
	}
	return request, nil
}

// newClaim makes the claim that a reviewer finds nothing grave. An opinion is never reused.
func newClaim(reviewer *config.Review, request Request, failOn preflight.Severity) (*engine.Claim, error) {
	line, err := request.Encode()
	return &engine.Claim{
		ID:           reviewer.Name,
		Title:        reviewer.Name,
		Kind:         preflight.KindReview,
		Command:      reviewer.Command,
		Judge:        func(run *engine.Run) engine.Judgment { return judge(run, request, failOn) },
		Stdin:        line,
		MaxStdout:    MaxAnswer,
		Setups:       reviewer.Setups,
		DependsOnGit: true,
		Annotate:     func(evidence *preflight.Evidence) { evidence.FailOn = failOn },
	}, err
}

// judge goes by a reviewer's answer: a linter exits 1 for findings that may not
// block, and 0 proves nothing. A failure that no finding explains is a crash.
func judge(run *engine.Run, request Request, failOn preflight.Severity) engine.Judgment {
	if run.Exit.TimedOut {
		return engine.Judgment{Status: preflight.Errored, Reason: engine.ByExitCode(run).Reason}
	}
	answer, err := readAnswer(run.Stdout, request.Criteria)
	if err != nil {
		reason := fmt.Sprintf("its answer cannot be read (exit code %d): %v", run.Exit.Code, err)
		return engine.Judgment{Status: preflight.Errored, Reason: reason}
	}
	for i := range answer.Findings {
		file, dir := answer.Findings[i].File, run.Command.Dir
		if file != "" && !path.IsAbs(file) && !strings.HasPrefix(file, dir+"/") {
			answer.Findings[i].File = path.Join(dir, file)
		}
	}
	old, isExplained := 0, run.Exit.Code == 0
	if baseline := request.Baseline; baseline != nil {
		all := len(answer.Findings)
		answer.Findings = baseline.without(answer.Findings)
		old = all - len(answer.Findings)
		isExplained = isExplained || old > 0 && run.Exit.Code == baseline.ExitCode
	}
	if !isExplained && answer.verdicts() == 0 {
		const reason = "it failed with exit code %d and no findings, so it may not have reviewed anything"
		return engine.Judgment{Status: preflight.Errored, Reason: fmt.Sprintf(reason, run.Exit.Code)}
	}
	judgment := engine.Judgment{Status: preflight.Pass, Reason: answer.Counts(), Summary: answer.Summary}
	judgment.HideOutput = true
	judgment.Findings, judgment.Advice = answer.Split(failOn)
	if answer.violated > 0 {
		judgment.Reason += fmt.Sprintf(", %d violated", answer.violated)
	}
	if old > 0 {
		judgment.Reason += fmt.Sprintf(", besides %d that the base has too", old)
	}
	if answer.violated > 0 || len(judgment.Findings) > 0 {
		judgment.Status = preflight.Fail
	}
	return judgment
}

// readAnswer refuses an answer in which a criterion that was not asked about is violated.
func readAnswer(stdout []byte, criteria []Criterion) (Answer, error) {
	answer, err := Parse(stdout)
	for _, ruling := range answer.Criteria {
		isMeant := func(c Criterion) bool { return strings.EqualFold(c.ID, ruling.ID) }
		if ruling.Violated && !slices.ContainsFunc(criteria, isMeant) {
			return answer, fmt.Errorf("it says that %q is violated, which is no criterion's id", ruling.ID)
		}
	}
	return answer, err
}

func rulingsOf(claim *engine.Claim, criteria []Criterion) []Ruling {
	var rulings []Ruling
	for _, stdout := range claim.Answers() {
		if answer, err := readAnswer(stdout, criteria); err == nil {
			rulings = append(rulings, answer.Criteria...)
		}
	}
	return rulings
}

func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	reviewer := scope.Target.Config.Review(recorded.Check)
	if recorded.Kind != preflight.KindReview || reviewer == nil {
		return nil, nil
	}
	var request Request
	if err := json.Unmarshal([]byte(recorded.Request), &request); err != nil {
		return nil, err
	}
	claim, err := newClaim(reviewer, request, recorded.FailOn)
	claim.Stdin = recorded.Request // another release may have worded the prompt
	return claim, err
}
