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

func init() { commands["recipe"] = positive(3, cmdRecipe) }

// recipe SOURCE NAME FILE saves a script: a step of GitHub's or a job of GitLab's
// from a file in examples/ci, or the sh block under a heading in a page of the docs.
func cmdRecipe(ts *testscript.TestScript, args []string) {
	source, name := args[0], args[1]
	var script string
	switch example := filepath.Join(root, "examples", "ci", source); {
	case strings.HasPrefix(source, "github"):
		script = githubStep(ts, ts.ReadFile(example), name)
	case strings.HasPrefix(source, "gitlab"):
		script = gitlabJob(ts, ts.ReadFile(example), name)
	default:
		_, section, _ := strings.Cut(ts.ReadFile(filepath.Join(root, "docs", source)), "# "+name+"\n")
		script = recipeBlock(section, "sh")
	}
	if script == "" {
		ts.Fatalf("%s has no recipe %q", source, name)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(script), 0o600))
}

// githubStep gets the value of ${{ a.b }} from the variable a_b, and stops at an error, as on GitHub.
func githubStep(ts *testscript.TestScript, text, name string) (script string) {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	ts.Check(yaml.Unmarshal([]byte(text), &workflow))
	expression := regexp.MustCompile(`^\$\{\{ ([\w.]+) \}\}$`)
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Name != name {
				continue
			}
			script = "set -e\n"
			for name, value := range step.Env {
				variable := strings.ReplaceAll(expression.ReplaceAllString(value, "$1"), ".", "_")
				script += fmt.Sprintf("export %s=\"$%s\"\n", name, variable)
			}
			script += step.Run
		}
	}
	return script
}

func gitlabJob(ts *testscript.TestScript, text, name string) string {
	var jobs map[string]struct{ Script []string }
	ts.Check(yaml.Unmarshal([]byte(text), &jobs))
	if len(jobs[name].Script) == 0 {
		return ""
	}
	return "set -e\n" + strings.Join(jobs[name].Script, "\n")
}

func recipeBlock(text, language string) string {
	_, text, _ = strings.Cut(text, "```"+language+"\n")
	block, _, _ := strings.Cut(text, "```\n")
	return block
}
