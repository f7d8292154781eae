// Command preflight-pre-push is the whole gate, as a push hook.
package main

import (
	"os"

	"github.com/preflight/preflight/hooks"
)

func main() { os.Exit(hooks.Gate()) }
