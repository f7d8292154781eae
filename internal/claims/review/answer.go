// Package review is the protocol of reviewers: the request that one reads, and
// the answer that it writes. preflight itself calls no model.
package review

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// MaxAnswer is the size, in bytes, of the largest answer that is read.
const MaxAnswer = 32 << 20

// Answer is what a reviewer found.
type Answer struct {
	// Findings are sorted, most severe first.
	Findings []preflight.Finding
	// Cited holds the findings again, in the reviewer's order and with their passages. SARIF's are not among them.
	Cited    []CitedFinding
	Criteria []Ruling
	Summary  string

	summaries []string
	violated  int
}

// CitedFinding is a finding with the passages that it rests on, its own first.
type CitedFinding struct {
	preflight.Finding
	Passages []Passage
}

// Passage is a place, and what the reviewer quotes from it.
type Passage struct {
	File  string
	Line  int
	Quote string
}

// Ruling is a reviewer's verdict on one criterion.
type Ruling struct {
	ID       string
	Violated bool
	Passage
}

// wire is either kind of answer. A key that is absent or null leaves its field nil.
type wire struct {
	Findings []struct {
		wirePassage
		Severity, Message string
		Related           json.RawMessage
	}
	Criteria []struct {
		wirePassage
		ID, Verdict string
	}
	Summary string
	Runs    []sarifRun
}

type wirePassage struct {
	File string
	Line lineNumber
	// Quote may have any type, as a key that an answer adds for its own use may.
	Quote json.RawMessage
}

func (w wirePassage) passage() Passage {
	passage := Passage{File: w.File, Line: int(w.Line)}
	_ = json.Unmarshal(w.Quote, &passage.Quote)
	return passage
}

// lineNumber is a number, or what a model writes for one: "12", "12-14" or null.
type lineNumber int

func (n *lineNumber) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `" `)
	number, _ := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	*n = lineNumber(number)
	return nil
}

// Parse reads an answer in our JSON or in SARIF, bare or in the envelope of a coding
// agent. Text may surround it, as a model's remarks or a linter's totals do, if each
// object starts a line. Several answers count together.
func Parse(data []byte) (Answer, error) {
	if len(data) > MaxAnswer {
		return Answer{}, errors.New("it is larger than the limit of 32 MiB")
	}
	var answer Answer
	var agent transcript
	found, err := answer.read(textfile.Decode(data), &agent)
	switch {
	case err != nil:
		return Answer{}, err
	case agent.isOpen || agent.trouble != "":
		return Answer{}, agent.unfinished()
	case !found && !agent.answered:
		return Answer{}, errors.New(`it holds neither SARIF nor a JSON object with "findings"`)
	}
	answer.Summary = strings.Join(answer.summaries, " ")
	graverFirst := func(a, b preflight.Finding) int { return int(a.Severity) - int(b.Severity) }
	slices.SortStableFunc(answer.Findings, graverFirst)
	return answer, nil
}

// verdicts counts the findings and the violated criteria.
func (a *Answer) verdicts() int { return len(a.Findings) + a.violated }

func (a *Answer) add(o object) error {
	var w wire
	if err := json.Unmarshal(o.text, &w); err != nil {
		return fmt.Errorf("its JSON has the wrong shape: %w", err)
	}
	if summary := strings.TrimSpace(w.Summary); summary != "" {
		a.summaries = append(a.summaries, summary)
	}
	before := a.verdicts()
	switch {
	case o.isSet("error"): // a wrapper says that the model never answered
		return fmt.Errorf("it reports the error %.200s", o.keys["error"])
	case w.Runs != nil:
		if err := a.addSARIF(w.Runs); err != nil {
			return err
		}
	case w.Findings == nil && len(w.Criteria) == 0:
		return errors.New(`its "findings" is not a list; write [] for none`)
	}
	for _, f := range w.Findings {
		finding := preflight.Finding{Message: f.Message, File: f.File, Line: int(f.Line)}
		if err := finding.Severity.UnmarshalText([]byte(f.Severity)); err != nil {
			return fmt.Errorf("a finding's severity: %w", err)
		}
		var related []wirePassage
		_ = json.Unmarshal(f.Related, &related) // in another shape it names no passage
		cited := CitedFinding{finding, []Passage{f.passage()}}
		for _, other := range related {
			cited.Passages = append(cited.Passages, other.passage())
		}
		a.Findings, a.Cited = append(a.Findings, finding), append(a.Cited, cited)
	}
	for _, c := range w.Criteria {
		verdict := strings.ToUpper(strings.TrimSpace(c.Verdict))
		if verdict != "HOLDS" && verdict != "VIOLATED" {
			return fmt.Errorf("the verdict %q on %q is neither HOLDS nor VIOLATED", c.Verdict, c.ID)
		}
		a.Criteria = append(a.Criteria, Ruling{strings.TrimSpace(c.ID), verdict == "VIOLATED", c.passage()})
		if verdict == "VIOLATED" {
			a.violated++
		}
	}
	// SARIF's properties may hold any key.
	if o.has("runs") {
		return nil
	}
	if len(plainVerdict().FindAllIndex(o.text, -1)) > a.verdicts()-before {
		return errStray
	}
	if key := o.objection(); key != "" && a.verdicts() == before {
		return fmt.Errorf(`its "findings" is empty, but its %.40q finds fault`, key)
	}
	return nil
}

// Split returns the findings that are at least as severe as the threshold, and the rest.
func (a Answer) Split(threshold preflight.Severity) (blocking, advice []preflight.Finding) {
	i := slices.IndexFunc(a.Findings, func(f preflight.Finding) bool { return f.Severity > threshold })
	if i < 0 {
		i = len(a.Findings)
	}
	return a.Findings[:i:i], a.Findings[i:]
}

// Counts says how many findings there are of each severity.
func (a Answer) Counts() string {
	counts := map[preflight.Severity]int{}
	for _, finding := range a.Findings {
		counts[finding.Severity]++
	}
	var parts []string
	for severity := preflight.Critical; severity <= preflight.Low; severity++ {
		if counts[severity] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[severity], strings.ToLower(severity.String())))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}
