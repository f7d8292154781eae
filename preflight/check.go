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
)

// Checks lists the built-in checks in the order of a report.
func Checks() []Check { return []Check{Uncommitted, Untracked, Todo, Debug, Behind} }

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
	}
	return string(c)
}

// ScansLines reports whether the check reads the lines that a change adds.
func (c Check) ScansLines() bool { return c == Todo || c == Debug }

// ReadsWorkspace reports whether the check is about the files on disk rather than a tree.
func (c Check) ReadsWorkspace() bool { return c == Uncommitted || c == Untracked }

// DefaultLevel is the check's level where the configuration sets none.
func (c Check) DefaultLevel(stage Stage) Level {
	switch {
	case c.ReadsWorkspace() && stage == Commit, c == Behind && stage == Push:
		return Warn
	case c == Behind && stage == Commit:
		return Off
	}
	return Block
}
