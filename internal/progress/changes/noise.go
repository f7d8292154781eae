package changes

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// cacheFolders are names that a tool reserves, so nothing in them is anyone's work.
var cacheFolders = strings.Fields(`node_modules __pycache__ .cache .pytest_cache .mypy_cache .ruff_cache .hypothesis
	.tox .nox .venv site-packages .ipynb_checkpoints .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .sass-cache
	.nyc_output .terraform .dart_tool .zig-cache .ccache .idea .vs .hg .svn .jj`)

var (
	// A package may well be called log or cache, so source code in these counts.
	scratchFolder = words.Pattern(`(?:^|/)[._]?(?:logs?|caches?|te?mp)/`)
	noiseName     = words.Pattern(`\.log(?:[.-]\d[\d_.t-]*)?(?:\.(?:gz|xz|zst|bz2|old|txt|jsonl?))?$|` +
		`^(?:.*[_-])?logs?\.(?:txt|jsonl|ndjson)$` +
		`|\.(?:(?:std)?(?:out|err)|pid|py[co]|sw[op]|te?mp|bak|orig|rej|cache|tsbuildinfo)$|~$|` +
		`^(?:\.#|\.tmp-|\.nfs\d|~\$)|^#.*#$` +
		`|^(?:\.ds_store|thumbs\.db|\.(?:eslint|stylelint)cache|\.(?:bash|zsh|python)_history)$`)

	fixtureFolder = words.Pattern(`(?:^|/)(?:testdata|_*fixtures_*)/`)
	resultFolder  = words.Pattern(`(?:^|/)(?:test[_-]?(?:results|reports)|(?:surefire|failsafe)-reports|` +
		`allure-results|playwright-report|htmlcov|lcov-report)/`)
	// These come with scripts of their own.
	reportSite = words.Pattern(`(?:^|/)(?:playwright-report|htmlcov|lcov-report)/`)
	resultName = words.Pattern(`^(?:.*[._-])?[jxn]unit(?:[._-].*)?\.xml$|` +
		`^test[_-]?(?:results?|reports?|output)(?:[._-].*)?\.(?:xml|json|txt|html)$` +
		`|\.(?:trx|tap|lcov)$|^(?:\.coverage(?:\..*\d.*)?|lcov\.info|cover(?:age)?\.(?:out|xml|json)|` +
		`coverage-(?:final|summary)\.json|clover\.xml|cobertura(?:-coverage)?\.xml)$`)
	resultXML = words.Pattern(`^(?s:\s|<\?.*?\?>|<!.*?>)*<(?:testsuites?|TestRun|test-run|test-results|` +
		`assemblies)[\s/>]`)
	// A pipe hides from us which file our output goes to, and so does a copy of the report.
	ourOutput = words.Pattern(`^\{\s*"schema":\s*\d+,\s*"(?:timestamp":\s*"[^"]*",\s*"project_dir|before)":|` +
		`^.*\n(?:In progress: |进行中：).*\n(?:Next \+ ETA: |下一步\+ETA：)`)
)

// role is what a file can show.
type role string

const (
	work       role = ""
	noise      role = "noise"
	testResult role = "test_result"
)

// roleByName judges a path below the project folder.
func roleByName(file string) role {
	lower := strings.ToLower(file)
	name := path.Base(lower)
	switch {
	case path.Base(file) == own.ProgressFile, name == own.StatusFile, name == own.AuditReport, name == own.AuditState,
		strings.HasPrefix(name, textfile.TempPrefix), inCache(lower):
		return noise
	case fixtureFolder().MatchString(lower) && !strings.HasPrefix(name, "."):
		return work
	case resultName().MatchString(name):
		return testResult
	case noiseName().MatchString(name):
		return noise
	case resultFolder().MatchString(lower) && (!isSource(name) || reportSite().MatchString(lower)):
		return testResult
	case scratchFolder().MatchString(lower) && !isSource(name):
		return noise
	}
	return work
}

// markedBy lists the paths that a marker file gives to a tool. A folder's path ends in a slash.
func markedBy(key string) []string {
	folder, name := path.Split(key)
	switch {
	case name != "CACHEDIR.TAG" && name != "pyvenv.cfg",
		folder == "", fixtureFolder().MatchString(strings.ToLower(folder)):
		return nil
	case name == "CACHEDIR.TAG":
		return []string{folder}
	}
	// People do keep their own code at the top of a virtual environment.
	var parts []string
	const layout = "pyvenv.cfg .gitignore lib64 bin/ include/ lib/ share/ Scripts/ Include/ Lib/"
	for part := range strings.FieldsSeq(layout) {
		parts = append(parts, folder+part)
	}
	return parts
}

func inCache(file string) bool {
	folders := strings.Split(path.Dir(file), "/")
	return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(cacheFolders, folder) })
}

func isSource(name string) bool {
	const documents = ".md .markdown .txt .json .jsonl .xml .yaml .yml .html .csv"
	return lex.Detect(name, nil) != nil && !slices.Contains(strings.Fields(documents), path.Ext(name))
}

// roleByText judges the start of a file that its name leaves as work.
func roleByText(file string, start []byte) role {
	switch {
	case ourOutput().Match(start):
		return noise
	case isXML(file) && !fixtureFolder().MatchString(strings.ToLower(file)) && resultXML().Match(start):
		return testResult
	}
	return work
}

func isXML(file string) bool { return strings.EqualFold(path.Ext(file), ".xml") }
