package hooks

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/shell"
)

// signature marks a hook as ours. It must never change, or older hooks would be kept as foreign ones.
const signature = "# Written by preflight install;"

const startTemplate = `#!/bin/sh
%s preflight uninstall removes it.
preflight=%s
[ -x "$preflight" ] || preflight=$(command -v preflight) || preflight=${GOBIN:-${GOPATH:-$HOME/go}/bin}/preflight
`

const callTemplate = `if [ ! -x "$preflight" ]; then
	echo "preflight: error: this hook cannot find the preflight program, so nothing was checked" >&2
	echo "hint: in a clone of preflight run go install ./cmd/preflight, and here run preflight install" >&2
	printf 'hint: or, to do without it, delete %%s and rename %%s to take its place if it exists\n' \
		"$0" "${0%%/*}/%[2]s%[3]s" >&2
	exit 2
fi
%[1]sexec "$preflight" hook %[2]s --hook-file "$0" -- "$@"
`

// onlyIfKept goes before the call in a hook that is there only for its trigger.
const onlyIfKept = "# preflight is needed here only to run an earlier hook.\n"

// ending is a command, since beads puts its lines above an exec that ends a hook. There they could take git's input.
const ending = ": Lines that are added at the end of this file run too, and preflight install keeps them.\n"

// duties says what a hook's script does.
type duties struct {
	// serves calls preflight hook, and triggers starts a run in the background.
	serves, triggers bool
}

// isScript reports whether text is our hook of this name. A link to another of our hooks is not.
func isScript(text []byte, name Name) bool {
	_, rest, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasPrefix(rest, []byte(signature)) && bytes.Contains(rest, []byte(`" hook `+name+" "))
}

// script writes a hook. A GUI client starts hooks with a bare PATH, so the
// binary is named in full, and path, if given, is searched after the client's.
func script(name Name, binary, path string, does duties) []byte {
	quoted := shell.Quote(filepath.ToSlash(binary))
	if home, err := os.UserHomeDir(); err == nil && path == "" {
		// A hook in the working tree may be committed, and should suit other users too.
		if rel, inside := fsutil.Within(home, binary); inside {
			quoted = `"$HOME"/` + shell.Quote(filepath.ToSlash(rel))
		}
	}
	var folders []string
	for _, folder := range filepath.SplitList(path) {
		if filepath.IsAbs(folder) {
			folders = append(folders, fsutil.ToShell(folder))
		}
	}
	extend := ""
	if len(folders) > 0 {
		extend = `export PATH="$PATH":` + shell.Quote(strings.Join(folders, ":")) + "\n"
	}
	text := fmt.Appendf(nil, startTemplate, signature, quoted)
	if does.triggers {
		text = append(text, trigger(name, extend)...)
	}
	call := fmt.Sprintf(callTemplate, extend, name, keptSuffix)
	if !does.serves {
		call = fmt.Sprintf("%sif [ -e \"${0%%/*}/%s%s\" ]; then\n%sfi\n", onlyIfKept, name, keptSuffix, call)
	}
	return withChecksum(append(text, call+ending...))
}
