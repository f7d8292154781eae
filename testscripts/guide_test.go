package testscripts

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["guide"] = positive(1, cmdGuide) }

var (
	guideBlock = regexp.MustCompile("(?s)([^\n]*)\n\n```(\\w+)\n(.*?)```")
	guideFile  = regexp.MustCompile("(Add to|Save as) `([^`]+)`:$")
	// guideVarying matches what differs from run to run: ids, times and what a guide leaves out.
	guideVarying = regexp.MustCompile(`\d{8}-\d{6}-[0-9a-f]{8}|\d{8}-\d\d|\b[0-9a-f]{10}\b|\b[\d.]+m?s\b|\.\.\.`)
)

// guide NAME follows docs/guides/NAME.md word for word.
// It writes each block that follows "Save as `FILE`:" or "Add to `FILE`:", and runs each console block.
func cmdGuide(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(filepath.Join(root, "docs", "guides", args[0]+".md"))
	ran := 0
	for _, block := range guideBlock.FindAllStringSubmatch(text, -1) {
		intro, language, body := block[1], block[2], block[3]
		if file := guideFile.FindStringSubmatch(intro); file != nil {
			saveBlock(ts, ts.MkAbs(file[2]), body, file[1] == "Add to")
		} else if language == "console" {
			for _, step := range strings.Split("\n"+body, "\n$ ")[1:] {
				followStep(ts, step)
				ran++
			}
		}
	}
	if want := strings.Count(text, "\n$ "); ran == 0 || ran != want {
		ts.Fatalf("ran %d of the guide's %d commands", ran, want)
	}
}

func saveBlock(ts *testscript.TestScript, file, body string, appends bool) {
	if appends {
		body = ts.ReadFile(file) + "\n" + body
	}
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o750))
	ts.Check(os.WriteFile(file, []byte(body), 0o600))
}

// followStep runs a command. It must print the lines below it, in their order, and fail only if they say so.
func followStep(ts *testscript.TestScript, step string) {
	line, shown, _ := strings.Cut(strings.TrimSpace(step), "\n")
	ts.Logf("$ %s", line)
	if dir, changes := strings.CutPrefix(line, "cd "); changes {
		ts.Check(ts.Chdir(strings.Replace(dir, "~", ts.Getenv("HOME"), 1)))
		return
	}
	err := ts.Exec("sh", "-c", "exec 2>&1\n"+line)
	if fails := regexp.MustCompile(`(?m)^(FAIL|PARTIAL|ERROR)|- FAIL|: NO\b`).MatchString(shown); fails != (err != nil) {
		ts.Fatalf("it ended with %v", err)
	}
	pattern := "(?m)"
	for want := range strings.Lines(shown) {
		parts := guideVarying.Split(strings.TrimRight(want, "\n"), -1)
		for i, part := range parts {
			parts[i] = regexp.MustCompile(" +").ReplaceAllString(regexp.QuoteMeta(part), " +")
		}
		pattern += "(?s:.*?)^" + strings.Join(parts, ".*") + "$"
	}
	if !regexp.MustCompile(pattern).MatchString(ts.ReadFile("stdout")) {
		ts.Fatalf("it does not print:\n%s", shown)
	}
}
