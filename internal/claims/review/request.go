package review

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/preflight/preflight/preflight"
)

// Role is the name of a reviewer.
type Role string

// The roles that verify asks for. A reviewer may have any other name too.
const (
	CodeReviewer    Role = "code-reviewer"
	SecurityAuditor Role = "security-auditor"
	CodeAnalyzer    Role = "code-analyzer"
)

// Roles lists the roles that verify asks for.
func Roles() []Role { return []Role{CodeReviewer, SecurityAuditor, CodeAnalyzer} }

// Request is what a reviewer reads on its standard input.
type Request struct {
	Schema       int         `json:"schema"`
	Role         Role        `json:"role"`
	Prompt       string      `json:"prompt"`
	Criteria     []Criterion `json:"criteria"`
	ChangedFiles []string    `json:"changed_files"`
	Base         string      `json:"base"`
	Commit       string      `json:"commit"`
	Tree         string      `json:"tree"`
	// ChangedTests holds the text of each Changes-test trailer, if there is any.
	ChangedTests []string `json:"changed_tests,omitempty"`
	// Baseline is set for a reviewer whose old findings do not count.
	Baseline *Baseline `json:"baseline,omitempty"`
}

// Criterion is a claim and what its commands showed.
type Criterion struct {
	ID       string           `json:"id"`
	Text     string           `json:"text"`
	Result   preflight.Status `json:"result"`
	Commands []string         `json:"commands"`
	// Focus is set for the criteria that caused the reviewer to be called.
	Focus bool `json:"focus"`
}

// Encode fills in the prompt, and returns the request as one line.
func (r Request) Encode() (string, error) {
	r.Schema = 1
	r.Prompt = r.prompt()
	r.Criteria = append([]Criterion{}, r.Criteria...) // an empty list is [], not null
	r.ChangedFiles = append([]string{}, r.ChangedFiles...)
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	return line.String(), err
}

func (r Request) prompt() string {
	var text strings.Builder
	switch r.Role {
	case SecurityAuditor:
		text.WriteString("Audit this change for security: " +
			"input validation, authentication and authorisation, secrets, injection, and dependencies.")
	case CodeAnalyzer:
		text.WriteString("Read the code and decide whether each structural criterion holds. " +
			"Do not take a passing command's word for it.")
	default:
		text.WriteString("Review this change for defects: wrong behaviour, unhandled errors, missing tests, " +
			"and checks that pass without proving their criterion.")
	}
	fmt.Fprintf(&text, "\n\nThe current folder holds the code. `git diff %s HEAD` shows the change. "+
		"Do not edit any file.\n", r.Base)
	if len(r.ChangedTests) > 0 {
		text.WriteString("\nThe author says that these tests change on purpose; judge whether each reason holds:\n")
	}
	for _, trailer := range r.ChangedTests {
		fmt.Fprintf(&text, "- %q\n", trailer)
	}
	if len(r.Criteria) > 0 {
		text.WriteString("\nThe criteria, with the results of their commands; judge those marked * above all:\n")
	}
	for _, c := range r.Criteria {
		mark := "-"
		if c.Focus {
			mark = "*"
		}
		fmt.Fprintf(&text, "%s %q [%s] %q\n", mark, c.ID, c.Result, c.Text)
	}
	text.WriteString("\nAnswer with one JSON object and nothing else. It has these keys. " +
		`"findings": a list, empty if there are none, of objects with "severity" (CRITICAL, HIGH, MEDIUM or LOW), ` +
		`"file", "line" and "message". ` +
		`"criteria": a list of objects with "id", "verdict" (HOLDS or VIOLATED), "file" and "line", ` +
		`for each criterion that you judged. ` +
		`"summary": a sentence or two. CRITICAL means that it must not ship.` + "\n")
	return text.String()
}
