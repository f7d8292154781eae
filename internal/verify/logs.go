package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// exportLogs copies each log that the report cites into dir, and makes the report
// cite the copy. It returns the copies' digests by path.
func exportLogs(report *preflight.Report, from *store.Store, dir string) (map[string]string, error) {
	e := &exporter{from: from, dir: dir, digests: map[string]string{}}
	copies := map[string]string{}
	for i := range report.Results {
		result := &report.Results[i]
		if result.EvidenceID == "" {
			continue
		}
		if copies[result.EvidenceID] == "" {
			path, err := e.export(result.EvidenceID)
			if err != nil {
				const hint = "name a folder that you can write to with --evidence-dir"
				return nil, &preflight.Error{Message: "cannot export a log: " + err.Error(), Hint: hint}
			}
			copies[result.EvidenceID] = path
		}
		result.Log = copies[result.EvidenceID]
	}
	return e.digests, nil
}

type exporter struct {
	from *store.Store
	dir  string
	// last is the highest number in use.
	last    int
	digests map[string]string
}

// export copies a log under the next free number.
func (e *exporter) export(id string) (path string, err error) {
	evidence, err := e.from.Load(id)
	if err != nil {
		return "", err
	}
	log, err := e.from.Verify(evidence)
	if err == nil && len(e.digests) == 0 {
		e.last, err = prepare(e.dir)
	}
	// Another run may take a number first.
	for tryNext := err == nil; tryNext; tryNext = errors.Is(err, fs.ErrExist) {
		e.last++
		path = filepath.Join(e.dir, fmt.Sprintf("run-%03d.log", e.last))
		err = textfile.Create(path, log)
	}
	e.digests[path] = evidence.LogSHA256
	return path, err
}

// prepare makes the folder, with the rules that let its logs be committed as
// they are, and returns the highest number in use.
func prepare(dir string) (last int, err error) {
	if err := fsutil.MakeFolders(dir, 0o755); err != nil {
		return 0, err
	}
	for name, rules := range map[string]string{".gitignore": own.IgnoreRules, ".gitattributes": own.AttributeRules} {
		if err := addRules(filepath.Join(dir, name), rules); err != nil {
			return 0, err
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		var number int
		if _, err := fmt.Sscanf(entry.Name(), "run-%d.log", &number); err == nil {
			last = max(last, number)
		}
	}
	return last, err
}

// addRules appends to a file that lacks the rules, in its own line endings.
func addRules(path, rules string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if strings.Contains(strings.ReplaceAll(string(text), "\r\n", "\n"), rules) {
		return nil
	}
	return textfile.Replace(fsutil.Real(path), textfile.WithLines(text, rules))
}
