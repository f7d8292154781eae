package preflight

// Check is the id of a built-in check.
type Check string

// The built-in checks.
const (
	Uncommitted Check = "uncommitted"
	Untracked   Check = "untracked"
	Todo        Check = "todo"
	Debug       Check = "debug"
	Behind      Check = "behind"

	Conflict   Check = "conflict"
	PrivateKey Check = "private-key"
	LargeFile  Check = "large-file"
	Syntax     Check = "syntax"

	WeakenedTests Check = "weakened-tests"
)

// Vacuous is set up as a check is, but has no result of its own. It is about criteria that pass and prove nothing.
const Vacuous Check = "vacuous"

// Checks lists the built-in checks in the order of a report.
func Checks() []Check {
	return []Check{Uncommitted, Untracked, Todo, Debug, Behind, Conflict, PrivateKey, LargeFile, Syntax, WeakenedTests}
}

// Title states what the check claims.
func (c Check) Title() string {
	switch c {
	case Uncommitted:
		return "No uncommitted edits"
	case Untracked:
		return "No untracked files"
	case Todo:
		return "No new TODO markers"
	case Debug:
		return "No new debug statements"
	case Behind:
		return "Not behind the base branch"
	case Conflict:
		return "No conflict markers"
	case PrivateKey:
		return "No private keys"
	case LargeFile:
		return "No large files"
	case Syntax:
		return "JSON, YAML and TOML files parse"
	case WeakenedTests:
		return "No weakened tests"
	}
	return string(c)
}

// ScansLines reports whether the check reads the lines that a change adds.
func (c Check) ScansLines() bool { return c == Todo || c == Debug }

// IsStock reports whether the check is one of those that read each changed
// file whole. They warn by default, and give way to a criterion with the same id.
func (c Check) IsStock() bool {
	return c == Conflict || c == PrivateKey || c == LargeFile || c == Syntax
}

// ReadsWorkspace reports whether the check is about the files on disk rather than a tree.
func (c Check) ReadsWorkspace() bool { return c == Uncommitted || c == Untracked }

// DefaultLevel is the check's level where the configuration sets none.
func (c Check) DefaultLevel(stage Stage) Level {
	switch {
	case c == Vacuous, c.IsStock(), c == WeakenedTests:
		return Warn
	case c.ReadsWorkspace() && stage == Commit, c == Behind && stage == Push:
		return Warn
	case c == Behind && stage == Commit:
		return Off
	}
	return Block
}
