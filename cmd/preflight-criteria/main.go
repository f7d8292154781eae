// Command preflight-criteria is a hook that runs the criteria alone.
package main

import (
	"os"

	"github.com/preflight/preflight/hooks"
)

func main() { os.Exit(hooks.Criteria()) }
