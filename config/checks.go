package config

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/preflight"
)

const defaultMaxSize = 5 << 20

// isReserved reports whether no criterion may have this id.
func isReserved(id preflight.Check) bool {
	return slices.Contains(preflight.Checks(), id) && !id.IsStock() && id != preflight.WeakenedTests
}

// BuiltIn lists the built-in checks, without those whose id a criterion has taken.
func (c *Config) BuiltIn() []preflight.Check {
	criteria := slices.Concat(c.Criteria, c.MessageCriteria)
	return slices.DeleteFunc(preflight.Checks(), func(check preflight.Check) bool {
		return slices.ContainsFunc(criteria, func(criterion Criterion) bool {
			return strings.EqualFold(criterion.ID, string(check))
		})
	})
}

// TestsNeedMessage reports whether weakened-tests blocks a commit, whose message may then accept the change.
func (c *Config) TestsNeedMessage() bool {
	const check = preflight.WeakenedTests
	level := c.Checks[check].Levels.At(preflight.Commit, check.DefaultLevel(preflight.Commit))
	return level == preflight.Block && slices.Contains(c.BuiltIn(), check)
}

func (c *Config) readChecks(table value) {
	known := fields{}
	for _, id := range append(preflight.Checks(), preflight.Vacuous) {
		known[string(id)] = func(v value) { c.Checks[id] = v.check(id, c.Checks[id]) }
	}
	table.read(known)
}

func (v value) check(id preflight.Check, check Check) Check {
	if !v.isTable() {
		v.fail("must be a table", "write "+v.name()+`.level = "block", "warn" or "off"`)
	}
	known := fields{"level": func(v value) { check.Levels = v.levels() }}
	if id != preflight.Behind && id != preflight.Vacuous {
		known["exclude"] = func(v value) { check.Exclude = v.globs() }
	}
	if id.ScansLines() || id == preflight.Vacuous {
		known["allow"] = func(v value) { check.Allow = v.regexps() }
	}
	if id == preflight.Todo {
		const hint = `write markers = ["TODO", "FIXME"], or level = "off" to turn the check off`
		known["markers"] = func(v value) { check.Markers = v.names("must list words that are not empty", hint) }
	}
	if id == preflight.Debug {
		known["patterns"] = func(v value) { check.Patterns = v.patterns() }
		known["include_tests"] = func(v value) { check.IncludeTests = v.bool() }
	}
	if id == preflight.LargeFile {
		known["max_size"] = func(v value) { check.MaxSize = v.size() }
	}
	v.read(known)
	return check
}

// size reads a number of bytes, such as "500 KiB" or "1.5MB".
func (v value) size() int64 {
	units := map[string]float64{"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
	var text string
	if v.isString() {
		text = strings.ToLower(strings.TrimSpace(v.string()))
	}
	unit := strings.TrimLeft(text, "0123456789.")
	number, _ := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	size := number * units[strings.TrimSpace(unit)]
	if size < 1 || size >= math.MaxInt64 {
		v.fail("must be a size above zero", "give it a unit, in quotes: "+v.name()+` = "500 KiB", "5 MiB" or "1 GB"`)
	}
	return int64(size)
}

func (v value) levels() Levels {
	levels, known := Levels{}, fields{}
	for _, stage := range []preflight.Stage{preflight.Commit, preflight.Push, preflight.Manual} {
		read := func(v value) {
			var level preflight.Level
			v.choice(v.string(), &level, "block", "warn", "off")
			levels[stage] = level
		}
		known[stage.String()] = read
		if !v.isTable() {
			read(v)
		}
	}
	if v.isTable() {
		v.read(known)
	}
	return levels
}

// patterns reads a table of glob to expressions, or a list that holds for every file.
func (v value) patterns() []Pattern {
	var patterns []Pattern
	add := func(glob string, list value) {
		for _, expression := range list.regexps() {
			patterns = append(patterns, Pattern{glob, expression})
		}
	}
	if !v.isTable() {
		add("**", v)
		return patterns
	}
	for _, entry := range v.entries() {
		add(entry.glob(entry.name()), entry)
	}
	return patterns
}
