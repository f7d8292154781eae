// Command preflight-uncommitted is a hook that runs the uncommitted check alone.
package main

import (
	"os"

	"github.com/preflight/preflight/hooks"
	"github.com/preflight/preflight/preflight"
)

func main() { os.Exit(hooks.Check(preflight.Uncommitted)) }
