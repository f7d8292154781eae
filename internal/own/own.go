// Package own recognises the files that preflight itself writes into a working
// tree. They are no part of the code: they trip no check and make nothing stale.
package own

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
)

// The files that other tools know by name.
const (
	StatusFile   = "quality-gate-status.json"
	ProgressFile = "VERIFIER_REPORT.json"
)

// The audit's report and state, which any run of it rewrites. Only their folder can be configured.
const (
	AuditReport = "product-audit.md"
	AuditState  = "product-audit.json"
)

const (
	// DocumentSuffix ends the name of a verification document.
	DocumentSuffix = "-verification.md"
	// DocumentMark starts the line after its title. The name alone will not
	// do: email-verification.md is far more likely the user's.
	DocumentMark = "<!-- Written by preflight verify"

	// IgnoreRules is the .gitignore beside exported logs.
	IgnoreRules = "# preflight's logs are evidence, whatever *.log says.\n!run-*.log\n"
	// AttributeRules is the .gitattributes beside them.
	AttributeRules = "# preflight's logs keep their bytes, since their digests are recorded.\nrun-*.log -text -filter\n"
)

// startSize is how much of a file it takes to tell.
const startSize = 8 << 10

// is reports whether a file is ours. It reads the start of the file only if the name fits.
func is(file string, read func() []byte) bool {
	text := func() string { return string(bytes.ReplaceAll(read(), []byte("\r\n"), []byte("\n"))) }
	switch name := path.Base(file); {
	case file == StatusFile, name == ProgressFile:
		return true
	case strings.HasSuffix(name, DocumentSuffix):
		_, rest, _ := strings.Cut(text(), "\n")
		return strings.HasPrefix(strings.TrimLeft(rest, "\n"), DocumentMark)
	case strings.HasPrefix(name, "run-") && strings.HasSuffix(name, ".log"):
		return strings.HasPrefix(text(), "preflight log ")
	case name == ".gitignore" && file != name:
		return text() == IgnoreRules
	case name == ".gitattributes" && file != name:
		return text() == AttributeRules
	}
	return false
}

// InTree reports whether an entry of a tree is one of our files.
func InTree(repo *git.Repo, entry git.Entry) bool {
	return entry.IsFile() && is(entry.Path, func() []byte {
		object, _ := repo.Read(entry.ID, startSize)
		return object.Data
	})
}

// OnDisk reports whether a file below root is one of ours, or one that another run is still writing.
func OnDisk(root, file string) bool {
	if strings.HasPrefix(path.Base(file), textfile.TempPrefix) {
		return true
	}
	return is(file, func() []byte {
		start, _ := textfile.ReadStart(filepath.Join(root, file), startSize)
		return start
	})
}

// CodeID is a digest of a tree without our files, and without the paths in except.
func CodeID(ctx context.Context, repo *git.Repo, tree string, except ...string) (string, error) {
	files, err := repo.Files(ctx, tree)
	digest := fsutil.NewDigest("code 1")
	for _, file := range files {
		if !slices.Contains(except, file.Path) && !InTree(repo, file) {
			digest.Add(file.Path, file.Mode.String(), file.ID)
		}
	}
	return digest.String(), err
}
