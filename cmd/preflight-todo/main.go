// Command preflight-todo is a hook that runs the todo check alone.
package main

import (
	"os"

	"github.com/preflight/preflight/hooks"
	"github.com/preflight/preflight/preflight"
)

func main() { os.Exit(hooks.Check(preflight.Todo)) }
