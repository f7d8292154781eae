package config

// Plans says which plans the hooks watch.
type Plans struct {
	Files Globs
}

func (c *Config) readPlans(table value) {
	table.read(fields{"files": func(v value) { c.Plans.Files = v.globs() }})
}
