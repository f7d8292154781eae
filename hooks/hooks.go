// Package hooks is the per-hook programs: the entries of .pre-commit-hooks.yaml,
// each of which also works when it is linked as a git hook.
package hooks

import (
	"os"

	"github.com/preflight/preflight/internal/cli"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/preflight"
)

// Gate runs every check and criterion, for the stage that it is called at, and returns the exit code.
func Gate() int { return cli.Plugin(os.Args, engine.Selection{}) }

// Check runs one built-in check, which blocks unless the configuration says otherwise.
func Check(check preflight.Check) int { return cli.Plugin(os.Args, engine.Selection{OneCheck: check}) }

// Criteria runs the criteria alone.
func Criteria() int { return cli.Plugin(os.Args, engine.Selection{CriteriaOnly: true}) }
