package testscripts

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestBashCompletion stands apart because it needs a library, which [have:...] cannot ask for.
func TestBashCompletion(t *testing.T) {
	t.Parallel()
	for _, prefix := range []string{"/usr", "/usr/local", "/opt/homebrew"} {
		library := prefix + "/share/bash-completion/bash_completion"
		if _, err := os.Stat(library); err != nil {
			continue
		}
		p := params("cli/bash")
		p.Setup = func(env *testscript.Env) error {
			env.Setenv("BASH_COMPLETION_LIBRARY", library)
			return setUp(env)
		}
		testscript.Run(t, p)
		return
	}
	if os.Getenv("PREFLIGHT_TEST_ALL") == "1" {
		t.Fatal("PREFLIGHT_TEST_ALL is set, and bash-completion is not installed")
	}
	t.Skip("bash-completion is not installed")
}
