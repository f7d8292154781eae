package config

import (
	"cmp"
	"time"
)

// Plans says which plans the hooks watch.
type Plans struct {
	Files Globs
	// Timeout is zero if the file sets none.
	Timeout time.Duration
}

// TaskTimeout is how long a task's command may run.
func (p Plans) TaskTimeout() time.Duration { return cmp.Or(p.Timeout, 30*time.Second) }

func (c *Config) readPlans(table value) {
	table.read(fields{
		"files":   func(v value) { c.Plans.Files = v.globs() },
		"timeout": func(v value) { c.Plans.Timeout = v.duration() },
	})
	if len(c.Plans.Files) == 0 && c.Plans.Timeout == 0 {
		table.fail("names no plan", `add files = ["plans/*.md"], or remove the table`)
	}
}
