package engine

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
)

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("env_windows_test.go has the paths of Windows")
	}
}

func TestEveryPathIntoAWorktreeLeadsToTheSnapshot(t *testing.T) {
	skipOnWindows(t)
	top := fsutil.Real(t.TempDir())
	for _, dir := range []string{"app/nested", "app copy", "my work"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o750); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("app", filepath.Join(top, "alias")); err != nil {
		t.Fatal(err)
	}
	roots := []string{top + "/my work", top + "/app/nested", top + "/app"}
	fill := strings.NewReplacer("@", top, "SNAP", anySnapshot).Replace
	for value, want := range map[string]string{
		"@/app":                      "SNAP",
		"@/app/":                     "SNAP/",
		"@/app/bin:/usr/bin:@/app":   "SNAP/bin:/usr/bin:SNAP",
		"-I@/app/include -L@/app -g": "-ISNAP/include -LSNAP -g",
		`--config="@/app/a.toml"`:    `--config="SNAP/a.toml"`,
		"file://@/app/db":            "file://SNAP/db",
		"sqlite:///@/app/db":         "sqlite:///SNAP/db",
		"@/app/nested/src":           "SNAP/src",
		"@/my work/src":              "SNAP/src",
		"@/alias/src":                "SNAP/src",
		"--require @/alias/a.js":     "--require SNAP/a.js",
		"@/app-old:@/app copy/src":   "@/app-old:@/app copy/src",
		"@/alias/../app/src":         "SNAP/src",
		"@//app/src":                 "SNAP/src",
		"@/app/../tools":             "@/tools",
		"/mirror@/app":               "/mirror@/app",
		"https://example.com@/app":   "https://example.com@/app",
		"::/usr/bin:":                "::/usr/bin:",
	} {
		if got := intoSnapshot(fill(value), roots); got != fill(want) {
			t.Errorf("%s became %s, want %s", value, got, fill(want))
		}
	}
}

func TestPathsOutsideTheTreeAreFoundInAnyLanguage(t *testing.T) {
	skipOnWindows(t)
	env := proc.Env{"HOME=/home/u", "TOOLS=/opt/tools", "PROJECT=" + anySnapshot}
	for text, want := range map[string]string{
		`~/bin/lint`:                         "/home/u/bin/lint",
		`"$HOME"/bin/lint --fix`:             "/home/u/bin/lint",
		"\t$(TOOLS)/lint $<":                 "/opt/tools/lint",
		`"lint": "${TOOLS}/v$N/lint"`:        "/opt/tools/v*/lint",
		`run(["/opt/x/lint"])`:               "/opt/x/lint",
		`${LINT:-/opt/lint}`:                 "/opt/lint",
		`"/opt/my tools/lint" -v`:            "/opt/my tools/lint",
		`$(TOOLS)/my\ tools/lint -v`:         "/opt/tools/my tools/lint",
		`PATH=/opt/bin:$PATH`:                "/opt/bin",
		`$PROJECT/lint $LOCAL/lint`:          "",
		`sed s/a/b/ ./x ../y https://host/z`: "",
		`/* a comment */`:                    "",
	} {
		got := outsidePaths(text, env)
		if slices.Contains(got, want) == (want == "") || want == "" && len(got) > 0 {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}

func TestTheManualListsEachVolatileVariable(t *testing.T) {
	page, err := os.ReadFile("../../docs/evidence.md")
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.Fields(strings.NewReplacer("`", " ", ",", " ").Replace(string(page)))
	for _, name := range slices.Concat(volatileVariables, neverInKey) {
		if !slices.Contains(listed, name) {
			t.Errorf("%s is missing", name)
		}
	}
}
