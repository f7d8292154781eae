package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// copyMark tells apart the criteria of maps that would have the same id.
const copyMark = "@"

// readCriteria comes after the set-ups are read, since criteria refer to them.
// A map's criteria are added to those that there are, and may lack a command.
func (c *Config) readCriteria(entries []value, inMap bool) {
	// last holds, by id in lower case, the index of each claim's last command.
	last := map[string]int{}
	for i := range c.Criteria {
		last[strings.ToLower(claimid.Whole(c.Criteria[i].ID))] = i
	}
	earlier := len(c.Criteria)
	needs := make([]value, earlier)
	for _, entry := range entries {
		d, listed, needsKey := c.readCriterion(entry, inMap)
		d.place(entry)
		id := strings.ToLower(d.ID)
		other, repeated := last[id]
		builtIn := id == FileName || isReserved(preflight.Check(id))
		const hint = `give it an id of its own, as in { id = "name", run = "..." }`
		switch {
		case inMap && (repeated || builtIn || id == ""):
			// A map's keys are a document's words, which cannot be chosen to suit us.
			d.ID = fmt.Sprintf("%s%s%d", d.ID, copyMark, len(c.Criteria))
		case id == "":
			entry.fail("has no letter or digit to make an id from", hint)
		case repeated:
			entry.fail(fmt.Sprintf("has the id %q, as %q has", d.ID, c.Criteria[other].Title), hint)
		case builtIn:
			entry.fail(fmt.Sprintf("has the id %q, which is a built-in check's", d.ID), hint)
		}
		for _, part := range listed.parts(d) {
			c.Criteria = append(c.Criteria, part)
			needs = append(needs, needsKey)
		}
		last[id] = len(c.Criteria) - 1
	}
	c.resolveNeeds(last, needs, earlier)
	c.splitMessageCriteria(needs)
}

// commandLists holds what a criterion's fix and run keys list.
type commandLists struct{ fix, run []string }

// parts makes a criterion of each command. Each run after the first needs the one before.
func (l commandLists) parts(whole Criterion) []Criterion {
	var parts []Criterion
	for n, command := range l.fix {
		part := whole
		part.Run, part.Fixes = command, true
		part.JUnit = nil
		part.Needs = slices.Clone(whole.Needs)
		if n > 0 || len(l.run) > 0 {
			part.ID = claimid.Fix(whole.ID, n+1)
		}
		parts = append(parts, part)
	}
	for n, command := range l.run {
		part := whole
		part.Run = command
		if n > 0 {
			part.ID = claimid.Part(whole.ID, n+1)
			part.Needs = []string{parts[len(parts)-1].ID}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return []Criterion{whole}
	}
	return parts
}

// readCriterion also returns all its commands, and its needs key for errors to point at.
func (c *Config) readCriterion(entry value, inMap bool) (d Criterion, listed commandLists, needsKey value) {
	d = Criterion{
		ID:      claimid.Slug(entry.name()),
		Title:   strings.TrimSpace(entry.name()),
		Command: Command{Dir: entry.doc.folder, Timeout: defaultTimeout},
		Stages:  []preflight.Stage{preflight.Commit, preflight.Push},
		Setups:  c.defaultSetups(entry.doc),
		Cache:   true,
	}
	ways := 0
	known := d.fields()
	known["run"] = func(v value) { listed.run = v.commands(inMap) }
	known["fix"] = func(v value) { listed.fix = v.fixCommands(inMap) }
	known["files"] = func(v value) { d.Files = v.files() }
	known["staged"] = func(v value) {
		d.Staged = v.bool()
		d.NeverStaged = !d.Staged
	}
	known["junit"] = func(v value) { d.JUnit = v.globs() }
	known["tests"] = func(v value) { d.Tests = v.testNames() }
	known["binary"] = func(v value) { d.Binary = v.bool() }
	known["evaluation"] = func(v value) { d.SetAside, ways = v.nonEmpty("say why it takes human judgment"), ways+1 }
	known["struck"] = func(v value) { d.SetAside, d.Struck, ways = v.nonEmpty("say why it is struck"), true, ways+1 }
	known["id"] = func(v value) { d.ID = v.id() }
	known["stages"] = func(v value) { d.Stages, d.ofMessage = v.stages() }
	known["level"] = func(v value) { d.Levels = v.levels() }
	known["paths"] = func(v value) { d.Paths = v.globs() }
	known["needs"] = func(v value) { d.Needs, needsKey = v.strings(), v }
	known["setup"] = func(v value) { d.Setups = v.subsetOf(c.setupNames()) }
	known["cache"] = func(v value) { d.Cache = v.bool() }
	known["depends_on_git"] = func(v value) { d.DependsOnGit = v.bool() }
	known["exclusive"] = func(v value) { d.Exclusive = v.bool() }
	known["tags"] = func(v value) { d.Tags = v.strings() }
	known["share"] = func(v value) { d.Share = v.bool() }
	known["versions"] = func(v value) { d.Versions = v.commands(false) }

	switch {
	case entry.isTable():
		entry.read(known)
	case entry.isString(), entry.isList():
		listed.run = entry.commands(inMap)
	default:
		entry.fail("must be a command or a table",
			`write "Tests pass" = "make test", or put settings under [criteria."Tests pass"]`)
	}
	if d.ofMessage && inMap {
		entry.fail("judges commit messages, which a map cannot", "move it to "+FileName)
	} else if d.ofMessage {
		entry.checkMessageKeys()
	}
	commands := slices.Concat(listed.run, listed.fix)
	d.checkFileList(entry, listed)
	d.checkSharing(entry)
	if len(commands) > 0 {
		d.Run = commands[0]
	}
	if len(commands)+len(d.Tests) > 0 {
		ways++
	}
	if ways > 1 {
		entry.fail("has more than one of run, evaluation and struck", "keep the one that holds")
	} else if ways == 0 && !inMap {
		d.requireRun(entry)
	}
	return d, listed, needsKey
}

// commands reads a command or a list of them. In a map, "" is one that is not written yet.
func (v value) commands(inMap bool) []string {
	if inMap && v.isString() && strings.TrimSpace(v.string()) == "" {
		return nil
	}
	commands := v.strings()
	for i, text := range commands {
		commands[i] = v.command(text)
	}
	return commands
}

func (v value) testNames() []string {
	return v.names("must list the names of tests", `write tests = ["TestLockout", "auth/*"], or remove the key`)
}

func (v value) id() string {
	id := strings.TrimSpace(v.string())
	if !claimid.Valid(id) {
		v.fail(fmt.Sprintf("cannot be %q", id), "use letters, digits, - and _")
	}
	return id
}

// stages also reports whether they make a criterion one about messages, which are judged at a commit and at a push.
func (v value) stages() (list []preflight.Stage, ofMessage bool) {
	for _, text := range v.strings() {
		if strings.EqualFold(strings.TrimSpace(text), messageStage) {
			ofMessage = true
			continue
		}
		var stage preflight.Stage
		v.choice(text, &stage, "commit", messageStage, "push", "manual")
		list = append(list, stage)
	}
	if !ofMessage {
		return list, false
	}
	if slices.Contains(list, preflight.Commit) {
		v.fail("has both commit and commit-msg",
			"a criterion judges either the files or the message; write one for each")
	}
	return []preflight.Stage{preflight.Commit, preflight.Push}, true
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
	for i, name := range chosen {
		meanings := v.doc.meanings(name)
		if at := slices.IndexFunc(meanings, func(meaning string) bool { return has(names, meaning) }); at >= 0 {
			chosen[i] = meanings[at]
		} else if !v.doc.isElsewhere(name) {
			v.fail(fmt.Sprintf("names the unknown set-up %q", name), words.Suggest(name, names))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !has(chosen, name) })
}

// resolveNeeds turns each need, written as an id or a title, into an id, and
// refuses cycles. The criteria before the index from are resolved already.
func (c *Config) resolveNeeds(last map[string]int, needs []value, from int) {
	ids, titles := make([]string, len(c.Criteria)), map[string]int{}
	for i := range c.Criteria {
		ids[i], titles[c.Criteria[i].Title] = c.Criteria[i].ID, i
	}
	done := make([]bool, len(c.Criteria))
	var trail []string
	var visit func(int)
	visit = func(i int) {
		if done[i] || i < from {
			return
		}
		trail = append(trail, ids[i])
		for n, need := range c.Criteria[i].Needs {
			j, ok := i-1, true
			if claimid.Whole(ids[i]) == ids[i] || c.Criteria[i].Fixes {
				j, ok = lookUp(needs[i].doc.meanings(need), last, titles)
			}
			switch {
			case !ok && needs[i].doc.isElsewhere(need):
			case !ok:
				needs[i].fail(fmt.Sprintf("names the unknown criterion %q", need), words.Suggest(need, ids))
			case c.Criteria[j].Run == "":
				needs[i].fail(fmt.Sprintf("names %q, which has no command", need), "give it one, or remove the need")
			case slices.Contains(trail, ids[j]):
				cycle := trail[slices.Index(trail, ids[j]):]
				needs[i].fail("makes a cycle: "+strings.Join(cycle, " -> ")+" -> "+ids[j], "remove one of these needs")
			default:
				c.Criteria[i].Needs[n] = ids[j]
				visit(j)
			}
		}
		trail, done[i] = trail[:len(trail)-1], true
	}
	for i := range c.Criteria {
		visit(i)
	}
}

// lookUp returns the index of the criterion that the first known name stands for.
func lookUp(names []string, byID, byTitle map[string]int) (int, bool) {
	for _, name := range names {
		if i, ok := byID[strings.ToLower(name)]; ok {
			return i, true
		}
		if i, ok := byTitle[name]; ok {
			return i, true
		}
	}
	return 0, false
}
