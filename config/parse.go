package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/tomltext"
	"github.com/preflight/preflight/preflight"
)

// MaxSize is the size, in bytes, of the largest file that [Parse] accepts.
const MaxSize = 1 << 20

// Error is a fault in the file.
type Error struct {
	Line    int
	Message string
	Hint    string
	// File is the path of the included file that has the fault; empty for the root's.
	File string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s", cmp.Or(e.File, FileName), e.Line, e.Message)
}

// Parse reads the root's file alone, without those that it includes. Every error is an [*Error].
func Parse(data []byte) (*Config, error) { return parse(data, nil, true) }

// ParseWith reads the root's file, and the files that its [Config.Include] names. Every error is an [*Error].
func ParseWith(data []byte, included []Included) (*Config, error) {
	return parse(data, included, false)
}

func parse(data []byte, included []Included, alone bool) (*Config, error) {
	root, err := parseTOML(data)
	if err != nil {
		return nil, err
	}
	root.checkMinVersion()
	config := Default()
	var criteria, reviews []value
	root.read(config.topLevel(&criteria, &reviews))
	root.doc.unread = alone && len(config.Include) > 0
	for _, file := range included {
		criteria = append(criteria, config.readIncluded(root.doc, file)...)
	}
	config.readCriteria(criteria, false)
	config.readReviews(reviews)
	if root.doc.err != nil {
		return nil, root.doc.err
	}
	return config, nil
}

// topLevel leaves the criteria and the reviews for later, since they refer to the set-ups.
func (c *Config) topLevel(criteria, reviews *[]value) fields {
	return fields{
		"min_version": func(value) {},
		"include":     func(v value) { c.Include = v.includeGlobs() },
		"base":        func(v value) { c.Base = v.nonEmpty(`name a branch, as in base = "origin/main"`) },
		"rules":       func(v value) { c.BindsBranches = v.rules() },
		"each_commit": func(v value) { c.EachCommit = v.bool() },
		"autofix":     func(v value) { c.Autofix = v.bool() },
		"fail_fast":   func(v value) { c.FailFast = v.bool() },
		"reuse_for":   func(v value) { c.ReuseFor = v.duration() },
		"ignore_env":  func(v value) { c.IgnoreEnv = v.variableNames() },
		"checks":      c.readChecks,
		"snapshot":    c.readSnapshot,
		"setup":       c.readSetups,
		"criteria":    func(v value) { *criteria = v.entries() },
		"reviews":     func(v value) { *reviews = v.entries() },
		"gate":        c.readGate,
		"plans":       c.readPlans,
		"hooks":       c.readHooks,
		"prove":       c.readProve,
		"audit":       c.readAudit,
		"attest":      c.readAttest,
	}
}

// checkMinVersion comes first, so that an old binary says "upgrade" rather than "unknown key".
func (v value) checkMinVersion() {
	for _, entry := range v.entries() {
		if strings.EqualFold(entry.name(), "min_version") {
			entry.checkVersion()
		}
	}
}

// WithMap returns the configuration with the [criteria] of a PRD's map added
// after its own. There a criterion may have no command yet. Every error is an [*Error].
func (c *Config) WithMap(data []byte) (*Config, error) {
	root, err := parseTOML(data)
	if err != nil {
		return nil, err
	}
	merged := *c
	merged.Criteria = slices.Clip(c.Criteria)
	root.read(fields{
		"criteria": func(v value) { merged.readCriteria(v.entries(), true) },
		"tasks":    func(value) {}, // a plan in the same folder may share the file
	})
	if root.doc.err != nil {
		return nil, root.doc.err
	}
	return &merged, nil
}

func parseTOML(data []byte) (value, error) {
	if len(data) > MaxSize {
		return value{}, &Error{
			Line: 1, Message: "the file is larger than the limit of 1 MiB", Hint: "move long commands into scripts",
		}
	}
	// A carriage return left in a multi-line string would reach the shell.
	data = bytes.ReplaceAll(textfile.Decode(data), []byte("\r\n"), []byte("\n"))

	if line := tomltext.TooDeep(string(data)); line > 0 {
		hint := fmt.Sprintf("the limit is %d levels, and no setting needs more than 5", tomltext.MaxNesting)
		return value{}, &Error{Line: line, Message: "the file nests too deeply", Hint: hint}
	}

	root := value{doc: &document{order: map[string]int{}}}
	meta, err := toml.Decode(string(data), &root.raw)
	if err != nil {
		return value{}, syntaxError(err)
	}
	root.doc.meta = meta
	for i, key := range slices.Backward(root.doc.meta.Keys()) {
		for n := range key {
			root.doc.order[key[:n+1].String()] = i
		}
	}
	return root, nil
}

func syntaxError(err error) *Error {
	const hint = `fix the TOML; a criterion reads "Tests pass" = "make test", with both sides in quotes`
	fault := &Error{Line: 1, Message: err.Error(), Hint: hint}
	if parseErr, ok := errors.AsType[toml.ParseError](err); ok {
		fault.Line, fault.Message = max(1, parseErr.Position.Line), parseErr.Message
	}
	switch {
	case strings.Contains(fault.Message, "escape"):
		fault.Hint = "put text that holds backslashes in single quotes"
	case strings.Contains(fault.Message, "already"):
		fault.Hint = "remove or rename one of the two"
	case strings.Contains(fault.Message, "UTF-8"), strings.Contains(fault.Message, "NULL"):
		fault.Hint = "save the file as UTF-8"
	}
	return fault
}

func (v value) nonEmpty(hint string) string {
	text := strings.TrimSpace(v.string())
	if text == "" {
		v.fail("is empty", hint)
	}
	return text
}

func (v value) checkVersion() {
	text := v.string()
	wanted, ok := versionNumbers(text)
	if !ok {
		v.fail(fmt.Sprintf("cannot be %q", text), `write a version such as "0.1"`)
	}
	if have, _ := versionNumbers(preflight.Version); slices.Compare(have[:], wanted[:]) < 0 {
		v.failWith(fmt.Sprintf("this project needs preflight %s or later, and this is %s", text, preflight.Version),
			"upgrade: in an up-to-date clone of preflight, run go install ./cmd/...")
	}
}

func versionNumbers(text string) (numbers [3]uint64, ok bool) {
	parts := strings.Split(strings.TrimLeft(strings.TrimSpace(text), "vV"), ".")
	if len(parts) > len(numbers) {
		return numbers, false
	}
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return numbers, false
		}
		numbers[i] = number
	}
	return numbers, true
}

func (c *Config) readSnapshot(table value) {
	table.read(fields{
		"copy": func(v value) { c.Snapshot.Copy = v.negatable(v.pathBelowRoot) },
		"link": func(v value) { c.Snapshot.Link = v.paths() },
		"keep": func(v value) { c.Snapshot.Keep = v.kept() },
	})
}
