package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

func init() { commands["recipe"] = positive(2, cmdRecipe) }

// recipe NAME FILE saves a script from docs/ci.md: the workflow's step of that
// name, or else the sh block under that heading. A step gets the value of
// ${{ a.b }} from the variable a_b, and stops at an error, as on GitHub.
func cmdRecipe(ts *testscript.TestScript, args []string) {
	doc := ts.ReadFile(filepath.Join(root, "docs", "ci.md"))
	script := ""
	if _, section, found := strings.Cut(doc, "# "+args[0]+"\n"); found {
		script = recipeBlock(section, "sh")
	}
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	ts.Check(yaml.Unmarshal([]byte(recipeBlock(doc, "yaml")), &workflow))
	expression := regexp.MustCompile(`^\$\{\{ ([\w.]+) \}\}$`)
	for _, step := range workflow.Jobs["preflight"].Steps {
		if step.Name != args[0] {
			continue
		}
		script = "set -e\n"
		for name, value := range step.Env {
			script += fmt.Sprintf("export %s=\"$%s\"\n", name, strings.ReplaceAll(expression.ReplaceAllString(value, "$1"), ".", "_"))
		}
		script += step.Run
	}
	if script == "" {
		ts.Fatalf("docs/ci.md has no recipe %q", args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(script), 0o600))
}

func recipeBlock(text, language string) string {
	_, text, _ = strings.Cut(text, "```"+language+"\n")
	block, _, _ := strings.Cut(text, "```\n")
	return block
}
