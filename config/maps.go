package config

import (
	"slices"
)

// copyMark tells apart the criteria of maps that would have the same id.
const copyMark = "@"

// WithMap returns the configuration with the [criteria] of a PRD's map added
// after its own. There a criterion may have no command yet. Every error is an [*Error].
func (c *Config) WithMap(data []byte) (*Config, error) {
	root, err := parseTOML(data)
	if err != nil {
		return nil, err
	}
	merged := *c
	merged.Criteria = slices.Clip(c.Criteria)
	root.read(fields{"criteria": func(v value) { merged.readCriteria(v.entries(), true) }})
	if root.doc.err != nil {
		return nil, root.doc.err
	}
	return &merged, nil
}
