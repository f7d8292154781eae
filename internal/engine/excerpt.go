package engine

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

const (
	excerptLines = 16
	excerptTail  = 4
	// excerptContext is how many lines after a telling one are shown with it.
	excerptContext = 2
	excerptWidth   = 300
)

var (
	colours = words.Pattern("\x1b\\[[0-9;]*[mKGHJ]")
	// telling matches how test runners and compilers mark a fault.
	telling = words.Pattern(`\bFAIL|\bERROR\b|\w(Error|Exception)\b[:\[]|` +
		`(?i:\b(error|fatal|panic)(\[\w+\]| TS\d+)?:)|panicked at|` +
		`^\s*(not ok|E  |[✕✖✗×●] )|^\S+\.\w+[:(]\d+[:,]|^\[preflight: the command`)
	succeeding = words.Pattern(`^\s*(ok\s|\?\s|=== RUN|--- PASS|PASS\b|[✓✔] )`)
)

// excerpt picks the lines of a failure's output that a person would look for:
// the first that name a fault, and the last. It adds nothing but "..." for a gap.
func excerpt(output []byte) []string {
	var lines []string
	for line := range strings.Lines(string(output)) {
		line = strings.TrimRight(line, " \t\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:] // what a progress bar left
		if strings.Contains(line, "\x1b") {
			line = colours().ReplaceAllString(line, "")
		}
		if line != "" {
			lines = append(lines, words.Clip(line, excerptWidth))
		}
	}
	if len(lines) <= excerptLines {
		return lines
	}
	tail := len(lines) - excerptTail
	var chosen []int
	for i, after := 0, 0; i < tail && len(chosen) < excerptLines-excerptTail; i++ {
		switch {
		case succeeding().MatchString(lines[i]):
			after = 0
		case telling().MatchString(lines[i]):
			chosen, after = append(chosen, i), excerptContext
		case after > 0:
			chosen, after = append(chosen, i), after-1
		}
	}
	for i := len(lines) - 1; len(chosen) < excerptLines; i-- {
		if i < tail && succeeding().MatchString(lines[i]) {
			break
		}
		if !slices.Contains(chosen, i) {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	var shown []string
	next := 0
	for _, i := range chosen {
		if i > next {
			shown = append(shown, "...")
		}
		shown, next = append(shown, lines[i]), i+1
	}
	return shown
}
