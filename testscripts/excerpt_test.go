package testscripts

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["excerpt"] = positive(3, cmdExcerpt) }

// excerpt PAGE LINE FILE saves part of an example in the docs: from that line to the next blank line or fence.
func cmdExcerpt(ts *testscript.TestScript, args []string) {
	_, text, found := strings.Cut(ts.ReadFile(filepath.Join(root, "docs", args[0])), "\n"+args[1]+"\n")
	if !found {
		ts.Fatalf("%s has no line %q", args[0], args[1])
	}
	text, _, _ = strings.Cut(text, "\n```")
	text, _, _ = strings.Cut(text, "\n\n")
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(args[1]+"\n"+text+"\n"), 0o600))
}
