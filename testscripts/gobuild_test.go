package testscripts

import (
	"encoding/json"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["gobuildenv"] = positive(0, cmdGoBuildEnv) }

// quickBuilds names a file of Go settings under which all copies of this module share the
// release's compiled packages, and link sooner. prek would drop them from the environment.
func quickBuilds() string { return filepath.Join(root, "testscripts", "go.env") }

// gobuildenv lends a script the developer's Go caches, so that it can build this module without the network.
func cmdGoBuildEnv(ts *testscript.TestScript, _ []string) {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOHOSTOS", "GOHOSTARCH").Output()
	ts.Check(err)
	settings := map[string]string{"GOPROXY": "off", "GOENV": quickBuilds()}
	ts.Check(json.Unmarshal(out, &settings))
	for name, value := range settings {
		ts.Setenv(name, value)
	}
}
