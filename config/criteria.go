package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// readCriteria comes after the set-ups are read, since criteria refer to them.
func (c *Config) readCriteria(entries []value) {
	index := map[string]int{}
	needs := make([]value, len(entries))
	for i, entry := range entries {
		criterion := c.readCriterion(entry, &needs[i])
		id := strings.ToLower(criterion.ID)
		first, repeated := index[id]
		const hint = `give it an id of its own, as in { id = "name", run = "..." }`
		switch {
		case id == "":
			entry.fail("has no letter or digit to make an id from", hint)
		case repeated:
			entry.fail(fmt.Sprintf("has the id %q, as %q has", criterion.ID, c.Criteria[first].Title), hint)
		case id == FileName || slices.Contains(preflight.Checks(), preflight.Check(id)):
			entry.fail(fmt.Sprintf("has the id %q, which is a built-in check's", criterion.ID), hint)
		}
		index[id] = i
		c.Criteria = append(c.Criteria, criterion)
	}
	c.resolveNeeds(index, needs)
}

func (c *Config) readCriterion(entry value, needs *value) Criterion {
	criterion := Criterion{
		ID:      slug(entry.name()),
		Title:   strings.TrimSpace(entry.name()),
		Command: Command{Timeout: defaultTimeout},
		Stages:  []preflight.Stage{preflight.Commit, preflight.Push},
		Setups:  c.setupNames(),
		Cache:   true,
	}
	known := criterion.fields()
	known["id"] = func(v value) { criterion.ID = v.id() }
	known["stages"] = func(v value) { criterion.Stages = v.hookStages() }
	known["level"] = func(v value) { criterion.Levels = v.levels() }
	known["paths"] = func(v value) { criterion.Paths = v.globs() }
	known["needs"] = func(v value) { criterion.Needs, *needs = v.strings(), v }
	known["setup"] = func(v value) { criterion.Setups = v.subsetOf(c.setupNames()) }
	known["cache"] = func(v value) { criterion.Cache = v.bool() }
	known["depends_on_git"] = func(v value) { criterion.DependsOnGit = v.bool() }
	known["exclusive"] = func(v value) { criterion.Exclusive = v.bool() }
	known["tags"] = func(v value) { criterion.Tags = v.strings() }

	switch {
	case entry.isTable():
		entry.read(known)
		criterion.requireRun(entry)
	case entry.isString():
		criterion.Run = entry.command()
	default:
		entry.fail("must be a command or a table", fmt.Sprintf(`write "Tests pass" = "make test", or put settings under [%s]`, `criteria."Tests pass"`))
	}
	return criterion
}

func slug(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return !isWordRune(r) || r == '\uFE0F' // an emoji's selector counts as a mark
	}), "-"))
}

func (v value) id() string {
	id := strings.TrimSpace(v.string())
	if !validID(id) {
		v.fail(fmt.Sprintf("cannot be %q", id), "use letters, digits, - and _")
	}
	return id
}

func (v value) hookStages() []preflight.Stage {
	var list []preflight.Stage
	for _, text := range v.strings() {
		var stage preflight.Stage
		v.choice(text, &stage, "commit", "push", "manual")
		list = append(list, stage)
	}
	return list
}

func (c *Config) setupNames() []string {
	var names []string
	for i := range c.Setups {
		names = append(names, c.Setups[i].Name)
	}
	return names
}

// subsetOf reads a choice of set-ups, and returns it in the order of the file.
func (v value) subsetOf(names []string) []string {
	chosen := v.strings()
	has := func(list []string, name string) bool {
		return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(other, name) })
	}
	for _, name := range chosen {
		if !has(names, name) {
			v.fail(fmt.Sprintf("names the unknown set-up %q", name), words.Suggest(name, names))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !has(chosen, name) })
}

// resolveNeeds turns each need, written as an id or a title, into an id, and refuses cycles.
func (c *Config) resolveNeeds(index map[string]int, needs []value) {
	ids := make([]string, len(c.Criteria))
	for i := range c.Criteria {
		ids[i] = c.Criteria[i].ID
	}
	done := make([]bool, len(c.Criteria))
	var trail []string
	var visit func(int)
	visit = func(i int) {
		if done[i] {
			return
		}
		trail = append(trail, ids[i])
		for n, need := range c.Criteria[i].Needs {
			j, ok := index[strings.ToLower(need)]
			if !ok {
				j = slices.IndexFunc(c.Criteria, func(other Criterion) bool { return other.Title == need })
			}
			if j < 0 {
				needs[i].fail(fmt.Sprintf("names the unknown criterion %q", need), words.Suggest(need, ids))
				continue
			}
			c.Criteria[i].Needs[n] = ids[j]
			if start := slices.Index(trail, ids[j]); start >= 0 {
				needs[i].fail("makes a cycle: "+strings.Join(trail[start:], " -> ")+" -> "+ids[j], "remove one of these needs")
				continue
			}
			visit(j)
		}
		trail, done[i] = trail[:len(trail)-1], true
	}
	for i := range c.Criteria {
		visit(i)
	}
}
