package config

import (
	"time"
)

// Audit says which documents preflight audit reads, and how. A path that is
// empty, or a list that is nil, stands for the audit's default.
type Audit struct {
	// These are audited, in this order.
	Features, Spec, Journeys, Tests, Config string
	Further                                 Globs
	// These are sources.
	Answers, Brief string
	History        Globs
	// Reports and ADR are the folders that the audit writes to.
	Reports, ADR string
	// Extractor is a command that proposes more statements.
	Extractor        string
	ExtractorTimeout time.Duration
	// Reviewer is a command that reads related passages, and answers with findings.
	Reviewer        string
	ReviewerTimeout time.Duration
	// Template is nil if none is chosen.
	Template *Template
}

func (c *Config) readAudit(table value) {
	a := &c.Audit
	a.ExtractorTimeout = defaultTimeout
	a.ReviewerTimeout = defaultTimeout
	folder := func(into *string) func(value) {
		return func(v value) { *into = v.relativePath(v.string()) }
	}
	file := func(into *string) func(value) {
		return func(v value) {
			*into = v.relativePath(v.string())
			if *into == "." {
				v.fail("names the whole repository", "name the Markdown file that you mean")
			}
		}
	}
	// An empty list must not fall back to the default.
	list := func(into *Globs) func(value) {
		return func(v value) { *into = append(Globs{}, v.globs()...) }
	}
	var choice *value
	var defined []value
	table.read(fields{
		"features": file(&a.Features), "spec": file(&a.Spec), "journeys": file(&a.Journeys), "tests": file(&a.Tests),
		"config": file(&a.Config), "further": list(&a.Further),
		"answers": file(&a.Answers), "brief": file(&a.Brief), "history": list(&a.History),
		"reports": folder(&a.Reports), "adr": folder(&a.ADR),
		"extractor":         func(v value) { a.Extractor = v.nonEmpty("name a command, or remove the key") },
		"extractor_timeout": func(v value) { a.ExtractorTimeout = v.duration() },
		"reviewer":          func(v value) { a.Reviewer = v.nonEmpty("name a command, or remove the key") },
		"reviewer_timeout":  func(v value) { a.ReviewerTimeout = v.duration() },
		"template":          func(v value) { choice = &v },
		"templates":         func(v value) { defined = v.entries() },
	})
	a.Template = chosenTemplate(choice, defined)
}
