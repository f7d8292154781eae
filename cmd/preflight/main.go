// Command preflight judges the exact tree that is committed or pushed.
package main

import (
	"os"

	"github.com/preflight/preflight/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
