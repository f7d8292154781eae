package gate

import (
	"path/filepath"

	"github.com/preflight/preflight/internal/git"
)

// Exclude adds a pattern to the repository's info/exclude, unless it is there.
func Exclude(repo *git.Repo, pattern string) error {
	return addLine(filepath.Join(repo.CommonDir, "info", "exclude"), pattern)
}
