package config

import (
	"slices"

	"github.com/BurntSushi/toml"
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

// MapOf writes a map of claims and their commands. A claim that repeats gets a list of them.
func MapOf(entries [][2]string) ([]byte, error) {
	criteria := map[string][]string{}
	for _, entry := range entries {
		criteria[entry[0]] = append(criteria[entry[0]], entry[1])
	}
	return toml.Marshal(map[string]map[string][]string{"criteria": criteria})
}
