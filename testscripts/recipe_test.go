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

// recipe NAME FILE [PAGE] saves a script from a page of the docs, by default ci.md: the step of
// that name in GitHub's workflow, GitLab's job, or else the sh block under that heading.
// For the name "workflow" it saves GitHub's workflow itself.
func cmdRecipe(ts *testscript.TestScript, args []string) {
	name, doc := args[0], ts.ReadFile(filepath.Join(root, "docs", append(args, "ci.md")[2]))
	under := func(heading, language string) string {
		_, section, _ := strings.Cut(doc, "# "+heading+"\n")
		return recipeBlock(section, language)
	}
	workflow := under("GitHub Actions", "yaml")
	script := under(name, "sh") + githubStep(ts, workflow, name) + gitlabJob(ts, under("GitLab", "yaml"), name)
	if name == "workflow" {
		script = workflow
	}
	if script == "" {
		ts.Fatalf("the page has no recipe %q", name)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(script), 0o600))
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
