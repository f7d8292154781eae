package testreport

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// nodeClass is the class that node --test gives every test.
const nodeClass = "test"

var endings = []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}

// isScript reports whether a test's name is that of a file.
// Node reports a file in which no test ran as one that passed.
func isScript(name, dir string) bool {
	if !slices.Contains(endings, filepath.Ext(name)) {
		return false
	}
	// After a cd the file is not where we look.
	return filepath.IsAbs(name) || !strings.Contains(name, " ") || fsutil.Exists(filepath.Join(dir, name))
}

var declaration = words.Pattern(`\b(describe|suite|test|it)(?:\.only)?\(\s*(?:'([^'\n]*)'|"([^"\n]*)"|` + "`([^`]*)`)")

// declared holds what the scripts give a name to. It is empty for a name that they compute.
type declared uint8

const (
	asGroup declared = 1 << iota
	asTest
)

// declaredNames finds the names that the scripts below a folder write out.
func declaredNames(dir string) map[string]declared {
	const maxScript = 1 << 20
	names := map[string]declared{}
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, _ error) error {
		if entry != nil && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if !slices.Contains(endings, filepath.Ext(file)) {
			return nil
		}
		data, _ := textfile.ReadStart(file, maxScript)
		if text := string(textfile.Decode(data)); strings.Contains(text, "node:test") {
			for _, match := range declaration().FindAllStringSubmatch(text, -1) {
				name, kind := match[2]+match[3]+match[4], asTest
				if match[1] == "describe" || match[1] == "suite" {
					kind = asGroup
				}
				names[name] |= kind
			}
		}
		return nil
	})
	return names
}

var nodeCounts = words.Pattern(`<!-- suites [1-9]\d* -->\s*<!-- pass (\d+) -->`)

// dropEmptyGroups takes out each describe with no test in it, which Node writes just as a test that passed.
// Node's own count tells if there is one with a computed name. Then no test that may be it counts as a pass.
func (s *junitSuite) dropEmptyGroups(report []byte, dir string) {
	counts := nodeCounts().FindSubmatch(report)
	if counts == nil {
		return
	}
	passes, _ := strconv.Atoi(string(counts[1]))
	names := declaredNames(dir)
	var doubtful []*junitCase
	var visit func(*junitSuite)
	visit = func(suite *junitSuite) {
		suite.Cases = slices.DeleteFunc(suite.Cases, func(c junitCase) bool {
			return names[c.Name] == asGroup && len(c.Inner) == 0
		})
		for i := range suite.Cases {
			if c := &suite.Cases[i]; c.status() == preflight.Pass {
				passes--
				if names[c.Name] != asTest {
					doubtful = append(doubtful, c)
				}
			}
		}
		for i := range suite.Suites {
			// Node counts a test that has subtests, too.
			if inner := &suite.Suites[i]; names[inner.Name] == asTest && inner.Failures == "0" {
				passes--
			}
			visit(&suite.Suites[i])
		}
	}
	visit(s)
	for _, c := range doubtful {
		if passes < 0 && !isScript(c.Name, dir) {
			c.Status = "skipped"
		}
	}
}
