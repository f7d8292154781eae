package testscripts

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	// git exits with the same code whatever went wrong, so exits says no more about it than ! exec does.
	anyFailure = regexp.MustCompile(`^(\[\S+\] )*(! exec|exits [1-9]\d* git) `)
	// grep and test fail to say no, which is their whole answer.
	predicate = regexp.MustCompile(`^(\[\S+\] )*! exec (grep|test) `)
	// A match is positive, and more than "there is some output".
	causeMatch = regexp.MustCompile(`^(\[\S+\] )*(stdout|stderr|json|cmp(env)? std(out|err)) (-count=[1-9]\d* )?[^-\s]\S*\S`)
	// These lines leave the last command's output in place.
	keepsOutput = regexp.MustCompile(`^(#|$|(\[\S+\] )*(! )?(stdout|stderr|capture|exists|grep|lines|cp) )`)
)

// unexplainedFailures returns the numbers of the lines that expect a command to fail and do not match its cause.
func unexplainedFailures(script string) []int {
	var numbers []int
	lines := strings.Split(script, "\n")
	for i, line := range lines {
		if !anyFailure.MatchString(line) || predicate.MatchString(line) {
			continue
		}
		after := lines[i+1:]
		if strings.HasSuffix(line, "&") { // its output comes with the wait
			after = after[slices.IndexFunc(after, func(line string) bool { return strings.HasPrefix(line, "wait") })+1:]
		}
		if !matchesCause(after) {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}

func matchesCause(lines []string) bool {
	for _, line := range lines {
		if causeMatch.MatchString(line) {
			return true
		}
		if !keepsOutput.MatchString(line) {
			break
		}
	}
	return false
}

// A bare `! exec git commit` is satisfied by any crash, and by a commit with nothing to commit.
func TestEveryExpectedFailureMatchesItsCause(t *testing.T) {
	scripts := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".txtar" {
			return err
		}
		scripts++
		data, err := os.ReadFile(path)
		for _, line := range unexplainedFailures(string(txtar.Parse(data).Comment)) {
			t.Errorf("%s:%d: follow this with stderr or stdout, matched against the cause of the failure", path, line)
		}
		return err
	})
	if err != nil || scripts == 0 {
		t.Fatalf("read %d scripts: %v", scripts, err)
	}
}

func TestUnexplainedFailures(t *testing.T) {
	for script, explained := range map[string]bool{
		"! exec git commit\nstderr 'FAIL  Says ok'":                true,
		"! exec git push\n! stderr secret\nstdout -count=2 'a.py'": true,
		"! exec git commit &\nawait file\nwait\nstderr blocked":    true,
		"! exec grep secret file":                                  true,
		"! exec git commit":                                        false,
		"[linux] ! exec preflight check":                           false,
		"exits 1 git merge topic":                                  false,
		"! exec git commit\nstderr .":                              false,
		"! exec git commit\n! stderr panic":                        false,
		"! exec git commit\nexec git log\nstdout first":            false,
		"! exec git commit &\nstderr blocked\nwait":                false,
	} {
		if got := len(unexplainedFailures(script)) == 0; got != explained {
			t.Errorf("%q: explained is %t, want %t", script, got, explained)
		}
	}
}
