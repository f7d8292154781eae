package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
	"github.com/preflight/preflight/preflight"
)

const everything = `min_version = "0.1"
base = "origin/main"

[checks.todo]
level = { commit = "warn" }
exclude = ["./docs/"]
allow = ['TODO\(#\d+\)']

[setup.web]
run = "npm ci"
dir = "web"
inputs = ["web/package-lock.json"]
keep = ["web/node_modules"]

[snapshot]
copy = [".env"]

[criteria]
"Zwölf Tests: 通过 ✅️" = """
go vet ./...
go test ./...
"""

[criteria."P95 latency < 200ms"]
id = "latency"
run = "./scripts/latency.sh"
stages = ["push"]
timeout = "2m"
paths = ["api/**"]
needs = ["zwölf-tests-通过"]
requires = { k6 = "brew install k6" }
setup = []
env = { MODE = "fast" }
level = "warn"
cache = false
depends_on_git = true
exclusive = true
tags = ["slow"]
dir = "api"
`

func mustParse(t rapid.TB, text string) *Config {
	t.Helper()
	config, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return config
}

func TestEveryKey(t *testing.T) {
	config := mustParse(t, everything)
	want := []Criterion{{
		ID: "zwölf-tests-通过", Title: "Zwölf Tests: 通过 ✅️",
		Command: Command{Run: "go vet ./...\ngo test ./...", Timeout: 10 * time.Minute},
		Stages:  []preflight.Stage{preflight.Commit, preflight.Push}, Setups: []string{"web"}, Cache: true,
	}, {
		ID: "latency", Title: "P95 latency < 200ms",
		Command: Command{
			Run: "./scripts/latency.sh", Dir: "api", Timeout: 2 * time.Minute,
			Env: map[string]string{"MODE": "fast"}, Requires: map[string]string{"k6": "brew install k6"},
		},
		Stages: []preflight.Stage{preflight.Push}, Paths: Globs{"api/**"}, Needs: []string{"zwölf-tests-通过"}, Setups: []string{},
		Levels:       Levels{preflight.Commit: preflight.Warn, preflight.Push: preflight.Warn, preflight.Manual: preflight.Warn},
		DependsOnGit: true, Exclusive: true, Tags: []string{"slow"},
	}}
	if !reflect.DeepEqual(config.Criteria, want) {
		t.Errorf("criteria\n got %+v\nwant %+v", config.Criteria, want)
	}
	todo := config.Checks[preflight.Todo]
	if todo.Levels.At(preflight.Commit, preflight.Block) != preflight.Warn || todo.Levels.At(preflight.Push, preflight.Block) != preflight.Block ||
		!todo.Exclude.Match("docs/a/b.md") || len(todo.Markers) != 2 || !todo.Allow[0].MatchString("TODO(#1)") {
		t.Errorf("todo: %+v", todo)
	}
}

func TestSameHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(everything, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	want := mustParse(t, everything)
	for name, text := range map[string]string{
		"CRLF":             strings.ReplaceAll(everything, "\n", "\r\n"),
		"BOM":              "\uFEFF" + everything,
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(everything),
		"blank lines":      "\n \n" + strings.ReplaceAll(everything, "\n[", "\n\n\t\n  ["),
		"letter case": strings.NewReplacer("[criteria", "[Criteria", "run =", "RUN =", `"warn"`, `"Warn"`, `["push"]`, `["PUSH"]`,
			"checks.todo", "Checks.TODO", `"2m"`, `"2 M"`).Replace(everything),
	} {
		if got := mustParse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		text          string
		line          int
		message, hint string
	}{
		{"\n[criterria]\na = 'x'", 2, "unknown key criterria", `"criteria"`},
		{"\n\n[check.todo]\nlevel = 'off'", 3, "unknown key check", `"checks"`},
		{"[checks.tood]\nlevel = 'off'", 1, "unknown key checks.tood", `"todo"`},
		{"[checks.todo]\n\nlevel = 'blok'", 3, `cannot be "blok"`, `"block"`},
		{"[checks.todo]\nlevel = { comit = 'off' }", 2, "unknown key", `"commit"`},
		{"[checks.behind]\nallow = ['x']", 2, "unknown key", "level"},
		{"[checks]\ntodo = false", 2, "must be a table", "todo.level"},
		{"[checks.todo]\nmarkers = []", 2, "must list words", "off"},
		{"[checks.todo]\nallow = ['(']", 2, "malformed regular expression", "RE2"},
		{"[checks.todo]\nexclude = ['[a']", 2, "malformed glob", "close"},
		{"[checks.todo]\nexclude = ['!!a']", 2, "misplaced", "list"},
		{"[criteria]\na = ' '", 2, "empty command", "off"},
		{"[criteria]\na = '# later'", 2, "empty command", "off"},
		{"[criteria]\na = true", 2, "must be a command or a table", "make test"},
		{"[criteria.a]\ntimeout = '1m'", 1, "has no command", "run"},
		{"[criteria.a]\nrun = 'x'\nRun = 'y'", 3, "set twice", "remove"},
		{"[criteria.a]\nrun = 'x'\ntimeout = 30", 3, "length of time", `"90s"`},
		{"[criteria.a]\nrun = 'x'\ncache = 'no'", 3, "true or false", "quotes"},
		{"[criteria.a]\nrun = 'x'\nstages = ['pre-push']", 3, `cannot be "pre-push"`, "push"},
		{"[criteria.a]\nrun = 'x'\npaths = [1]", 3, "list of strings", "paths"},
		{"[criteria.a]\nrun = 'x'\nsetup = ['web']", 3, "unknown set-up", "none"},
		{"[criteria.test]\nrun = 'x'\nneeds = ['tests']", 3, "unknown criterion", `"test"`},
		{"[criteria.a]\nrun = 'x'\nneeds = ['a']", 3, "cycle: a -> a", "remove"},
		{"[criteria.a]\nrun = 'x'\ndir = '/tmp'", 3, "outside the repository", "relative"},
		{"[criteria.a]\nrun = 'x'\ndir = 'a\\..\\..'", 3, "outside the repository", "relative"},
		{"[criteria.a]\nrun = 'x'\nenv = { PATH = 'bin:$PATH' }", 3, "holds $PATH", "${PATH}"},
		{"[criteria]\n'A b' = 'x'\n'a-B' = 'y'", 3, `has the id "a-b"`, "id"},
		{"[criteria.a]\nrun = 'x'\nfiles = ['src\\*.py']", 3, "between folders", "with /"},
		{"[criteria.a]\nrun = 'x'\nbinary = true", 1, "but no files", "add files"},
		{"[criteria.a]\nrun = [\"x\\u0000\"]", 2, "NUL", "remove"},
		{"[criteria]\nTODO = 'x'", 2, "built-in", "id"},
		{"[criteria]\n'!!' = 'x'", 2, "no letter or digit", "id"},
		{"[criteria]\na = 'x'\na = 'y'", 3, "already", "rename"},
		{"[criteria]\nTests pass = 'x'", 2, "expected", "quotes"},
		{"[[criteria]]\nrun = 'x'", 1, "must be a table", "[criteria]"},
		{"[setup]\nrun = 'x'", 2, "must be a table", "[setup.deps]"},
		{"[snapshot]\ncopy = ['.git/config']", 2, "into .git", "working tree"},
		{"[snapshot]\nkeep = ['**']", 2, "whole repository", "folders"},
		{"future = 1\nmin_version = '99'", 2, "needs preflight 99", "upgrade"},
		{"min_version = 0.1", 1, "must be a string", "quotes"},
		{"\na = " + strings.Repeat("[", 100_000), 2, "nests", "limit"},
		{strings.Repeat("a.", 100_000) + "a = 1", 1, "nests", "limit"},
		{strings.Repeat("#", MaxSize+1), 1, "limit of 1 MiB", "scripts"},
	} {
		_, err := Parse([]byte(c.text))
		fault, ok := errors.AsType[*Error](err)
		if !ok || fault.Line != c.line || !strings.Contains(fault.Message, c.message) || !strings.Contains(fault.Hint, c.hint) {
			t.Errorf("%.60q: got %.200s, want line %d, %q and %q", c.text, fmt.Sprintf("%#v", err), c.line, c.message, c.hint)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, file string
		want       bool
	}{
		{"api", "api/a/b.go", true}, {"api", "apis/b.go", false}, {"api/**", "api/b.go", true}, {"api/**", "web/api/b.go", false},
		{"*.md", "a.md", true}, {"*.md", "docs/a.md", false}, {"**/*.md", "a.md", true}, {"**/*.md", "docs/.a.md", true},
		{"packages/*", "packages/a/src/b.ts", true}, {"app/[id]", "app/[id]/page.tsx", true}, {"go.{mod,sum}", "go.sum", true},
	} {
		if got := (Globs{c.glob}).Match(c.file); got != c.want {
			t.Errorf("%q on %q: %v", c.glob, c.file, got)
		}
	}
}

func TestCriteriaKeepTheirOrderAndCommands(t *testing.T) {
	testutil.Check(t, 200, func(t *rapid.T) {
		titles := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-zé世]{1,4}\d`), 1, 8, rapid.ID).Draw(t, "titles")
		var text, want, got []string
		for _, title := range titles {
			command := rapid.StringMatching(`[a-z][a-z "#$\n\\=\[]{0,12}[a-z]`).Draw(t, "command")
			text, want = append(text, fmt.Sprintf("[criteria.%q]\nrun = '''%s'''\n", title, command)), append(want, title, command)
		}
		saved := strings.ReplaceAll(strings.Join(text, ""), "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending"))
		for _, criterion := range mustParse(t, saved).Criteria {
			got = append(got, criterion.ID, criterion.Run)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything))
	f.Add([]byte("criteria.a = { run = 'x', needs = 'a' }\n'' = 1"))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, err := Parse(data)
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Line < 1 || fault.Hint == "" {
				t.Fatalf("an error without a line or a hint: %#v", err)
			}
			return
		}
		for _, criterion := range config.Criteria {
			if criterion.ID == "" || criterion.Run == "" || criterion.Timeout <= 0 {
				t.Fatalf("accepted %+v", criterion)
			}
		}
	})
}
