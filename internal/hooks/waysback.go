package hooks

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
)

// waysBack lists what in a project would give the hooks back to the runner.
func (m *Manager) waysBack(root string) (ways []string) {
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
	data, _ := os.ReadFile(filepath.Join(root, "package.json"))
	_ = json.Unmarshal(textfile.Decode(data), &manifest)
	calls := regexp.MustCompile(`(^|[\s/'";&|(.])` + regexp.QuoteMeta(m.Name) + `($|[\s/@'";&|)])`)
	for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
		if script := manifest.Scripts[name]; calls.MatchString(script) && runsOnInstall(name) {
			ways = append(ways, fmt.Sprintf("the %s script in package.json (%s)", name, script))
		}
	}
	dependencies := map[string]string{}
	maps.Copy(dependencies, manifest.Dependencies)
	maps.Copy(dependencies, manifest.DevDependencies)
	packages := m.packages
	if m.Name == "husky" && regexp.MustCompile(`^\D*[0-4]\b`).MatchString(dependencies[m.Name]) {
		packages = []string{m.Name} // it installed itself up to version 4
	}
	for _, name := range packages {
		if dependencies[name] != "" {
			ways = append(ways, "the package "+name+" in package.json, whose postinstall writes its hooks")
		}
	}
	if m.command != "" {
		ways = append(ways, "running "+m.command+", by hand or in a script")
	}
	return ways
}

func runsOnInstall(script string) bool {
	return script == "prepublish" || strings.HasSuffix(script, "install") || strings.HasSuffix(script, "prepare")
}
