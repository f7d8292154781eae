package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/proc"
)

func TestEachWindowsSpellingOfAWorktreeLeadsToTheSnapshot(t *testing.T) {
	for value, want := range map[string]string{
		`C:\Work\app\bin;C:\Windows;c:\work\APP`: `SNAP\bin;C:\Windows;SNAP`,
		`C:/Work/app/src`:                        `SNAP/src`,
		`/c/Work/app/src`:                        `SNAP/src`,
		`file:///C:/Work/app/db`:                 `file:///SNAP/db`,
		`-I"C:\Work\app\a b" -I"C:\x y"`:         `-I"SNAP\a b" -I"C:\x y"`,
		`C:\Work\app-old;D:\Work\app`:            `C:\Work\app-old;D:\Work\app`,
	} {
		if got := intoSnapshot(value, []string{`C:\Work\app`}); got != strings.ReplaceAll(want, "SNAP", anySnapshot) {
			t.Errorf("%s became %s, want %s", value, got, want)
		}
	}
}

func TestWindowsPathsOutsideTheTreeAreFound(t *testing.T) {
	env := proc.Env{`USERPROFILE=C:\Users\u`, `TOOLS=D:\tools`}
	for text, want := range map[string]string{
		`C:/tools/lint.exe --fix`: `C:/tools/lint.exe`,
		`'C:\tools\lint.exe'`:     `C:/tools/lint.exe`,
		`/c/tools/lint`:           `C:\tools\lint`,
		`~/bin/lint`:              `C:\Users\u/bin/lint`,
		`"$TOOLS"/lint`:           `D:\tools/lint`,
	} {
		if got := outsidePaths(text, env); !slices.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
	if got := outsidePaths(`https://host/z $LOCAL/lint C:/*/x`, env); len(got) > 0 {
		t.Errorf("found %q", got)
	}
}
