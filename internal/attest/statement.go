// Package attest shares passes across a team. It signs them as in-toto
// statements, keeps those in git notes, and lets a member's signed pass stand
// in for a run. docs/team.md has the trust model, docs/compatibility.md the stored format.
package attest

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

const (
	// format is the version of what we add to the standard statement.
	format = 1

	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://in-toto.io/attestation/test-result/v0.1"
	passed        = "PASSED"
	treeDigest    = "gitTree"
)

// statement says that some criteria have passed on a tree. It is published, so it has no output,
// no name of a test, no path outside the tree, and nothing of the machine part of a key.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     predicate  `json:"predicate"`
}

type resource struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

type predicate struct {
	Result        string     `json:"result"`
	Configuration []resource `json:"configuration"`
	PassedTests   []string   `json:"passedTests"`
	Run           run        `json:"preflight"`
}

type run struct {
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Platform string `json:"platform"`
	Passes   []pass `json:"passes"`
	// Replaces is the commit of the base, if the tree comes on top of it and has other rules or keys.
	Replaces string `json:"replaces,omitempty"`
}

// pass is one command's pass, with what a run elsewhere must have in common with it.
type pass struct {
	ID string `json:"id"`
	// Rule is the digest of its settings, and Content that of the portable part of its key.
	Rule    string `json:"rule"`
	Content string `json:"content"`
	// Tools holds a digest of each tool's version.
	Tools     map[string]string `json:"tools"`
	Variables []string          `json:"variables,omitempty"`
	// Vacuous is set for a command that is allowed to prove nothing, and does.
	Vacuous    bool      `json:"vacuous,omitempty"`
	Ended      time.Time `json:"ended"`
	DurationMS int64     `json:"duration_ms"`
	// Passed and Skipped count its tests, if it named them.
	Passed  int `json:"passed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

func newStatement(target *subject.Target) *statement {
	settings := resource{config.FileName, map[string]string{"gitBlob": target.Config.Blob}}
	return &statement{
		Type:          statementType,
		Subject:       []resource{{"tree", map[string]string{treeDigest: target.Tree}}},
		PredicateType: predicateType,
		Predicate: predicate{
			Result: passed, Configuration: []resource{settings}, PassedTests: []string{},
			Run: run{Format: format, Version: preflight.Version, Passes: []pass{}},
		},
	}
}

func (s *statement) add(p pass, platform string) {
	s.Predicate.PassedTests = append(s.Predicate.PassedTests, p.ID)
	s.Predicate.Run.Passes = append(s.Predicate.Run.Passes, p)
	s.Predicate.Run.Platform = platform
}

func (s *statement) tree() string { return s.Subject[0].Digest[treeDigest] }

func parseStatement(payload []byte) (*statement, error) {
	var s statement
	err := json.Unmarshal(payload, &s)
	switch {
	case s.Predicate.Run.Format > format:
		return nil, fmt.Errorf("its format is version %d, from a later preflight", s.Predicate.Run.Format)
	case err != nil || len(s.Subject) != 1 || s.tree() == "":
		return nil, errors.New("its statement is damaged")
	case s.Type != statementType || s.PredicateType != predicateType || s.Predicate.Run.Format != format:
		return nil, errors.New("its statement is of an unknown kind")
	case s.Predicate.Result != passed:
		return nil, errors.New("its result is not a pass")
	}
	return &s, nil
}
