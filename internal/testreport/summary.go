package testreport

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// summary is a line in which a runner sums up. Its groups "ran" and "idle" are counts: a line
// tells of ran minus idle passes. The pattern is only tried on a line that holds the word.
type summary struct {
	word    string
	pattern func() *regexp.Regexp
	// passes is the count of a line that has none.
	passes int
}

func counted(word, pattern string) summary { return summary{word, words.Pattern(pattern), 0} }
func some(word, pattern string) summary    { return summary{word, words.Pattern(pattern), 1} }

var summaries = []summary{
	// Go
	counted("[no test", `^(?:ok|\?)\s.*\[no (?:tests to run|test files)\]$`),
	some("ns/op", `\sns/op`),
	some("fuzz: ", `^fuzz: elapsed`),
	// pytest and unittest
	counted(" in ", `^=* ?(?:no tests ran|(?:(?:(?P<ran>\d+) passed|[\d/]+ `+
		`(?:failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|subtests passed|rerun|`+
		`tests? collected(?: \(\d+ deselected\))?)),? ?)+) in [\d.]+ ?s`),
	counted("%]", `^[sx]+ +\[ *\d+%\]$`),
	some("%]", `^[.sxX]+ +\[ *\d+%\]$`),
	counted("Ran ", `^Ran (?P<ran>\d+) tests?(?: in |$)`),
	counted("skipped=", `^(?:OK|NO TESTS RAN) \(skipped=(?P<idle>\d+)`),
	// Jest, Vitest, Mocha, Node, Bun and Deno
	counted("Tests", `^Tests:? +(?:\d+ (?:failed|skipped|todo)(?:, | \| )?)*`+
		`(?:(?P<ran>\d+) passed)?.*(?:\d total|\(\d+\))$`),
	counted("No test", `^No test(?:s| files) found`),
	counted(" pass", `^(?P<ran>\d+) pass(?:ing \(|$)`),
	counted(" pass ", `^[#ℹ] pass (?P<ran>\d+)$`),
	counted(" passed", `^ok \| (?P<ran>\d+) passed`),
	// Cargo and nextest
	counted("test result", `^test result: ok\. (?P<ran>\d+) passed`),
	counted("Summary", `^Summary \[.*\] +\d+ tests? run: (?P<ran>\d+) passed`),
	// RSpec and Minitest
	counted(" example", `^(?P<ran>\d+) examples?, \d+ failures?(?:, (?P<idle>\d+) pending)?`),
	counted(" assertions", `^(?P<ran>\d+) runs, \d+ assertions, .* (?P<idle>\d+) skips`),
	// Maven, Gradle, PHPUnit, CTest and .NET
	counted("Tests run", `Tests run: (?P<ran>\d+), Failures: \d+, Errors: \d+, Skipped: (?P<idle>\d+)`),
	counted("[INFO]", `^\[INFO\] (?:No tests to run|Tests are skipped)\.`),
	counted("> Task", `^> Task \S*:test (?:NO-SOURCE|SKIPPED)$`),
	some("> Task", `^> Task \S*[tT]est(?: UP-TO-DATE| FROM-CACHE)?$`),
	counted("No test", `^No test(?:s executed!|s were found!!!| is available in| matches the given testcase filter)`),
	counted("Passed!", `^Passed! .* Passed: +(?P<ran>\d+)`),
	counted("OK (", `^OK \((?P<ran>\d+) tests?`),
	some("tests passed", `^100% tests passed`),
}

var (
	colours    = words.Pattern("\x1b\\[[0-9;]*[mKGHJ]")
	goResult   = words.Pattern(`^--- (PASS|SKIP): (\S+) \(`)
	goPackage  = words.Pattern(`^ok +\t\S+\t`)
	nodeResult = words.Pattern(`^(?:ok \d+ - (.+)|✔ (.+) \([\d.]+ms\))$`)
)

// SummedPasses is above zero if a known runner tells of a pass in some output. summed is set if any has summed up.
func SummedPasses(output []byte, dir string) (passes int, summed bool) {
	var verbose []preflight.Test
	for line := range strings.Lines(string(output)) {
		if strings.Contains(line, "\x1b") {
			line = colours().ReplaceAllString(line, "")
		}
		line = strings.TrimSpace(line)
		count, isSummary := passesIn(line)
		summed = summed || isSummary
		passes += count
		switch {
		case isSummary:
			verbose = nil
		case strings.HasPrefix(line, "--- "):
			if match := goResult().FindStringSubmatch(line); match != nil {
				verbose = append(verbose, preflight.Test{Name: match[2], Status: results[strings.ToLower(match[1])]})
			}
		case strings.HasPrefix(line, "ok ") && goPackage().MatchString(line):
			summed = true
			if len(verbose) == 0 || slices.ContainsFunc(skipEmptyParents(verbose), hasPassed) {
				passes++
			}
			verbose = nil
		case strings.HasPrefix(line, "ok ") || strings.HasPrefix(line, "✔ "):
			if match := nodeResult().FindStringSubmatch(line); match != nil && isScript(match[1]+match[2], dir) {
				passes--
			}
		}
	}
	if slices.ContainsFunc(skipEmptyParents(verbose), hasPassed) {
		passes++
	}
	return passes, summed
}

func hasPassed(test preflight.Test) bool { return test.Status == preflight.Pass }

func passesIn(line string) (passes int, isSummary bool) {
	const longest = 500
	for _, s := range summaries {
		if len(line) > longest || !strings.Contains(line, s.word) {
			continue
		}
		match := s.pattern().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		count := func(group string) int {
			at := s.pattern().SubexpIndex(group)
			if at < 0 {
				return 0
			}
			number, _ := strconv.Atoi(match[at])
			return number
		}
		return s.passes + count("ran") - count("idle"), true
	}
	return 0, false
}
