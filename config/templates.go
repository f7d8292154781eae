package config

// Template holds the claims that a kind of project must make, and must not.
type Template struct {
	Name string
}

// templateKeys gathers the keys of [audit] that choose and define templates.
type templateKeys struct{ name string }

func (t *templateKeys) fields() fields {
	return fields{"template": func(v value) { t.name = v.string() }}
}

func (t *templateKeys) chosen() *Template {
	if t.name == "" {
		return nil
	}
	return &Template{Name: t.name}
}
