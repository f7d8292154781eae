package scaffold

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// reportFile is written in the snapshot only, under a name that no project tracks.
const reportFile = "preflight-junit.xml"

var (
	// lastRunner matches a script that ends in one call of a runner, which then gets any added flags.
	lastRunner = words.Pattern(`(?:^|&&)\s*(?:cross-env\s+)?(?:\w+=\S*\s+)*` +
		`(?:(jest|vitest)(?:\s[^&|;<>#\n]*)?|(node)\s(?:[^&|;<>#\n]*\s)?--test(?:\s[^&|;<>#\n]*)?)$`)
	anyRunner     = words.Pattern(`\b(jest|vitest)(\s|$)|\s--test(\s|$)|\b(npm|pnpm|yarn)\s+(run\s+)?test`)
	choosesReport = words.Pattern(`--(test-)?reporter|--outputFile|NODE_OPTIONS=.*--test|\s--(\s|$)`)
	rustTest      = words.Pattern(`#\[(\w+::)*\w*test`)
	rustDocTest   = words.Pattern("(?m)^\\s*//[/!]\\s*```")
)

// addReport has the test script name its tests, where flags or variables can bring that about.
// The report's path is absolute, since a script or a runner may change the folder.
func (w *nodeWorkspace) addReport(c *check) {
	script := strings.TrimSpace(w.root.Scripts["test"])
	runner := lastRunner().FindStringSubmatch(script)
	// Of two runs, the report would have only one.
	isAlone := c.run == w.manager.program+" run test" && len(anyRunner().FindAllString(script, -1)) == 1
	if runner == nil || !isAlone || choosesReport().MatchString(script) {
		return
	}
	flags := ""
	switch name := runner[1] + runner[2]; {
	case name == "vitest":
		flags = ` --reporter=default --reporter=junit --outputFile.junit="$PWD/` + reportFile + `"`
	case name == "node" && !strings.Contains(script, "NODE_OPTIONS"):
		// Node takes a flag after a file for another file.
		c.env["NODE_OPTIONS"] = "${NODE_OPTIONS} --test-reporter=spec --test-reporter-destination=stdout " +
			`--test-reporter=junit --test-reporter-destination="${PWD}/` + reportFile + `"`
	case name == "node":
		return
	case w.root.dependencies()["jest-junit"] == "":
		c.advice = "To have Jest name its tests, add the package jest-junit and see preflight init --print."
		return
	default:
		flags = " --reporters=default --reporters=jest-junit"
		c.env["JEST_JUNIT_OUTPUT_FILE"] = "${PWD}/" + reportFile
	}
	if flags != "" && w.manager == &npm {
		flags = " --" + flags
	}
	c.run += flags
	c.junit = reportFile
}

// useNextest runs a project's tests with nextest if it has settings for that.
func (t *tree) useNextest(p *project, flags string) {
	const file = ".config/nextest.toml"
	if !t.has(p.dir, file) || !t.hasRust(p.dir, rustTest()) {
		return
	}
	var settings struct {
		Store   struct{ Dir string }
		Profile map[string]struct{ JUnit struct{ Path string } }
	}
	if _, err := toml.Decode(t.text(p.dir, file), &settings); err != nil {
		t.note("%s is left out: %v", path.Join(p.dir, file), err)
		return
	}
	c := &p.checks[0]
	c.run = "cargo nextest run" + flags
	report := settings.Profile["default"].JUnit.Path
	if report == "" {
		report = "junit.xml"
		c.run = "mkdir -p target && echo 'profile.default.junit.path = \"junit.xml\"' > target/preflight.toml &&\n" +
			c.run + ` --tool-config-file "preflight:$PWD/target/preflight.toml"`
	}
	store := cmp.Or(settings.Store.Dir, "target/nextest")
	found := path.Join(store, "default", report)
	if !leaves(found) && !absolute().MatchString(store) && !absolute().MatchString(report) {
		c.junit = literal(found)
	}
	p.requires["cargo-nextest"] = "cargo install cargo-nextest --locked"
	hasLibrary := slices.ContainsFunc(t.under(p.dir), func(file string) bool { return path.Base(file) == "lib.rs" })
	if hasLibrary && t.hasRust(p.dir, rustDocTest()) { // nextest does not run them
		p.checks = append(p.checks, check{
			claim: "doc tests pass", run: "cargo test --doc" + flags, doneBy: `\bcargo test\b`, mayBeEmpty: true,
		})
	}
}

func (t *tree) hasRust(dir string, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(t.under(dir), func(file string) bool {
		return path.Ext(file) == ".rs" && pattern.MatchString(t.text(".", file))
	})
}

func isGoTest(module, file string) bool {
	return strings.HasSuffix(file, "_test.go") && !strings.Contains("/"+relative(module, file), "/testdata/")
}

// hasTests reports whether a folder has tests in some languages, or in any if none is named.
func (t *tree) hasTests(dir string, endings ...string) bool {
	isTest := func(file string) bool {
		ending := path.Ext(file)
		switch {
		case scan.IsVendored(file), len(endings) > 0 && !slices.Contains(endings, ending):
			return false
		case ending == ".go":
			return isGoTest(dir, file)
		case ending == ".rs":
			return rustTest().MatchString(t.text(".", file))
		}
		return scan.IsTest(file)
	}
	return slices.ContainsFunc(t.under(dir), isTest)
}

// mayProveNothing lists the ids of the criteria that [checks.vacuous] would block from the first day.
func (t *tree) mayProveNothing(projects []*project, moved *moved) (ids []string) {
	hasNoTests := len(moved.criteria) > 0 && !t.hasTests(".")
	for _, job := range moved.criteria {
		// A job with files may well find no test for them.
		mayFindNone := anyTestRun().MatchString(job.reach) && (hasNoTests || shell.TakesFiles(job.Run))
		if !job.fixes && (mayFindNone || !shell.CanFail(job.Run)) {
			ids = append(ids, claimid.Slug(job.title))
		}
	}
	for _, p := range projects {
		for _, c := range p.checks {
			runsTests := p.toolchain == makeToolchain && anyTestRun().MatchString(c.run)
			if c.mayBeEmpty || runsTests && !t.hasTests(p.dir) {
				ids = append(ids, claimid.Slug(c.title))
			}
		}
	}
	return ids
}

var anyTestRun = words.Pattern(`test|jest|mocha|spec|phpunit|check`)

func (d *document) vacuous(allowed []string) {
	d.write("# A pass in which no test ran, or of a command that cannot fail, proves nothing.\n" +
		"vacuous.level = \"block\"\n")
	if len(allowed) == 0 {
		return
	}
	for i, id := range allowed {
		allowed[i] = "^" + regexp.QuoteMeta(id) + "$"
	}
	d.write("# These may have no test to run yet, or cannot fail. Take each out once it can prove something.\n")
	d.list("vacuous.allow", allowed)
}
