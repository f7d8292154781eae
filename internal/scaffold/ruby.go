package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

// gemPath is a gem in a folder, or another Gemfile that is read.
var gemPath = words.Pattern(`(?:\bpath(?::|\s*=>)?|\beval_gemfile)[\s(]*["']([^"']+)["']`)

func (t *tree) rubyProjects() []*project {
	var projects []*project
	for _, dir := range t.folders("Gemfile") {
		if !t.skips(dir) {
			projects = append(projects, t.rubyProject(dir))
		}
	}
	return projects
}

func (t *tree) rubyProject(dir string) *project {
	p := &project{
		toolchain: "Ruby", dir: dir, requires: map[string]string{"bundle": "install Ruby"},
		manifests: t.present(dir, "Gemfile", "Gemfile.lock"), inherits: []string{".ruby-version", ".rubocop.yml"},
		env: map[string]string{"BUNDLE_PATH": "vendor/bundle"}, // Bundler starts from the Gemfile's folder
	}
	p.setup = &setup{
		comment: "The snapshot installs its own gems, and again only when the inputs change.",
		run:     "bundle install", env: p.env, keep: globsIn(dir, "vendor/bundle"),
		inputs: globsIn(dir, "Gemfile*", "**/*.gemspec", ".ruby-version", ".bundle/config", "vendor/cache"),
	}
	if t.has(dir, "Gemfile.lock") {
		p.env["BUNDLE_FROZEN"] = "true"
	} else {
		p.setup.keep = append(p.setup.keep, globsIn(dir, "Gemfile.lock")...)
		p.setup.inputs = append(p.setup.inputs, globsIn(dir, "**/version.rb")...)
	}
	gemfile := lineComment().ReplaceAllString(t.text(dir, "Gemfile"), "")
	for _, match := range gemPath().FindAllStringSubmatch(gemfile, -1) {
		// Bundler uses a folder in place, so only a file is an input.
		if target := p.dependOn(dir, match[1]); target != "" && t.has(".", target) {
			p.setup.inputs = append(p.setup.inputs, literal(target))
		} else if target != "" {
			p.setup.inputs = append(p.setup.inputs, globsIn(target, "**/*.gemspec")...)
		}
	}
	hasTests := func(folder, ending string) bool {
		isTest := func(file string) bool { return strings.HasSuffix(file, ending) }
		return slices.ContainsFunc(t.under(path.Join(dir, folder)), isTest)
	}
	c := check{claim: testsPass, env: p.env, doneBy: `\b(rspec|(rails|rake) test)\b`}
	switch {
	case hasTests("spec", "_spec.rb") && (t.has(dir, ".rspec") || strings.Contains(gemfile, "rspec")):
		c.run = "bundle exec rspec"
	case hasTests("test", ".rb") && t.has(dir, "bin/rails"):
		c.run = "bundle exec rails test"
	case hasTests("test", ".rb") && strings.Contains(t.text(dir, "Rakefile"), "TestTask"):
		c.run = "bundle exec rake test"
	default:
		t.note("the Ruby project in %s has no tests for RSpec, Rails or a TestTask of Rake", dir)
		return p
	}
	p.checks = []check{c}
	return p
}
