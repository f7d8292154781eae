package testscripts

import (
	"encoding/json"
	"os/exec"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["gobuildenv"] = positive(0, cmdGoBuildEnv) }

// gobuildenv lends a script the developer's Go caches, so that it can build this module without the network.
func cmdGoBuildEnv(ts *testscript.TestScript, _ []string) {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOHOSTOS", "GOHOSTARCH").Output()
	ts.Check(err)
	settings := map[string]string{"GOPROXY": "off"}
	ts.Check(json.Unmarshal(out, &settings))
	for name, value := range settings {
		ts.Setenv(name, value)
	}
}
