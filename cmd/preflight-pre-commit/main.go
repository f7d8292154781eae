// Command preflight-pre-commit is the whole gate, as a commit hook.
package main

import (
	"os"

	"github.com/preflight/preflight/hooks"
)

func main() { os.Exit(hooks.Gate()) }
