package config

import (
	"fmt"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
)

// fields returns the readers of the keys that criteria and set-ups share.
func (c *Command) fields() fields {
	return fields{
		"run":        func(v value) { c.Run = v.command(v.string()) },
		"timeout":    func(v value) { c.Timeout = v.duration() },
		"env":        func(v value) { c.Env = v.env() },
		"ignore_env": func(v value) { c.IgnoreEnv = v.variableNames() },
		"requires":   func(v value) { c.Requires = v.requires() },
		"dir": func(v value) {
			c.Dir = v.relativePath(v.string())
			if c.Dir == "." {
				c.Dir = ""
			}
		},
	}
}

func (c *Command) requireRun(table value) {
	if c.Run == "" {
		table.fail("has no command", `add run = "..."`)
	}
}

// command refuses a text that the shell would run as nothing, and so pass.
func (v value) command(text string) string {
	text = strings.TrimSpace(text)
	for line := range strings.Lines(text) {
		if line := strings.TrimSpace(line); line != "" && line[0] != '#' {
			return text
		}
	}
	v.fail("has an empty command", `write the command, or set level = "off" to turn a criterion off`)
	return ""
}

func (v value) env() map[string]string {
	env := map[string]string{}
	for _, entry := range v.entries() {
		name, text := entry.name(), entry.string()
		switch {
		case name == "" || strings.ContainsAny(name, "=\x00"):
			entry.fail("is not the name of a variable", `write env = { NAME = "value" }`)
		case strings.HasPrefix(name, "PREFLIGHT_"):
			entry.fail("is set by preflight", "choose a name that does not start with PREFLIGHT_")
		case strings.Contains(text, "$"+name):
			entry.fail("holds $"+name+", which would stay as it is written",
				"write ${"+name+"} for the inherited value")
		}
		env[name] = text
	}
	return env
}

func (v value) variableNames() []string {
	names := v.strings()
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		if names[i] == "" || strings.ContainsAny(names[i], `=$[?\, `) {
			v.fail(fmt.Sprintf("holds %q, which is not the name of a variable", names[i]),
				`write ignore_env = ["BUILD_ID", "CI_*"]`)
		}
	}
	return names
}

// requires reads a table of program to remedy, or a list of programs.
func (v value) requires() map[string]string {
	requires := map[string]string{}
	if v.isTable() {
		for _, entry := range v.entries() {
			if entry.isTable() {
				entry.fail("must be a string", `put a name with a dot in quotes: "python3.12" = "..."`)
			}
			requires[strings.TrimSpace(entry.name())] = entry.string()
		}
	} else {
		for _, program := range v.strings() {
			requires[strings.TrimSpace(program)] = ""
		}
	}
	if _, empty := requires[""]; empty {
		v.fail("names no program", `write requires = { k6 = "brew install k6" }`)
	}
	return requires
}

func (c *Config) readSetups(table value) {
	for _, entry := range table.entries() {
		setup := Setup{Name: table.doc.qualify(entry.name()), Folder: table.doc.folder}
		setup.Command = Command{Dir: setup.Folder, Timeout: defaultTimeout}
		if !entry.isTable() {
			entry.fail("must be a table", "give the set-up a name, as in [setup.deps], and put run under it")
		}
		if !claimid.Valid(entry.name()) {
			entry.fail("is not a valid name", "use letters, digits, - and _")
		}
		if c.Setup(setup.Name) != nil {
			entry.fail(fmt.Sprintf("has the name %q, as another folder's set-up has", setup.Name),
				"rename one of the two")
		}
		known := setup.fields()
		known["inputs"] = func(v value) { setup.Inputs = v.globs() }
		known["keep"] = func(v value) { setup.Keep = v.kept() }
		entry.read(known)
		setup.requireRun(entry)
		c.Setups = append(c.Setups, setup)
	}
}
