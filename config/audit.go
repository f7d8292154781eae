package config

// Audit says which documents preflight audit reads, and how.
type Audit struct {
	// Template is nil if none is chosen.
	Template *Template
}

func (c *Config) readAudit(table value) {
	var templates templateKeys
	table.read(templates.fields())
	c.Audit.Template = templates.chosen()
}
