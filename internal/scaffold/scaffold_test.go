package scaffold

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/shell"
)

type files = map[string]string

func propose(t rapid.TB, content files) (*Draft, *config.Config) {
	t.Helper()
	disk := fstest.MapFS{}
	for name, text := range content {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	draft, err := newTree(disk, slices.Collect(maps.Keys(content))).draft()
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := config.Parse([]byte(draft.Text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, draft.Text)
	}
	return draft, parsed
}

const (
	jest     = `{"scripts": {"test": "jest"}}`
	unitTest = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"
	pyTest   = "def test_a(): pass\n"
	crate    = "[package]\nname = \"a\"\n"
)

// Each case lists all the criteria's commands, and texts that the file or a note must hold.
var cases = map[string]struct {
	files       files
	runs, holds []string
}{
	"go module without code": {files{"go.mod": "module a\n", "tools/go.mod": "module t\n", "tools/t.go": ""},
		[]string{"gofmt -w {files}", "go vet ./...", "go test -json ./..."}, []string{`dir = "tools"`}},
	"go module outside go.work": {files{"go.work": "use (\n\t./b // only\n)\n", "a/go.mod": "", "a/a.go": ""},
		[]string{"gofmt -w {files}", "go vet ./...", "go test -json ./..."}, []string{`GOWORK = "off"`}},
	"go replace with an absolute path": {files{"go.mod": "replace b => /src/b\n", "a.go": ""}, nil, []string{"depends on /src/b"}},
	"vendored and fixtures": {files{"vendor/a/package.json": jest, "node_modules/a/package.json": jest, "tests/a/package.json": jest, "a/__fixtures__/package.json": jest},
		nil, []string{"examples: a/__fixtures__"}},

	"npm without a lock": {files{"package.json": jest}, []string{"npm run test"}, []string{"npm install --no-package-lock"}},
	"pnpm without a lock": {files{"package.json": `{"packageManager": "pnpm@9.0.0", "scripts": {"test": "jest"}}`},
		[]string{"pnpm run test"}, []string{"pnpm install --no-lockfile"}},
	"yarn berry by its lock": {files{"package.json": jest, "yarn.lock": "__metadata:\n"}, []string{"yarn run test"}, []string{"--immutable", `".pnp.*"`}},
	"bun":                    {files{"package.json": jest, "bun.lock": ""}, []string{"bun run test"}, []string{"bun install --frozen-lockfile"}},
	"poetry with copied dependencies": {files{
		"pyproject.toml": "[project]\ndependencies = ['a @ libs/a', 'c @ git+https://example.com/c.git']\n" +
			"[project.optional-dependencies]\ntest = []\n[tool.poetry]\npackage-mode=false\n",
		"test_x.py": "def test_x(): pass\n", "libs/a/pyproject.toml": "[tool.poetry.dependencies]\nb = [{path = '../b', develop = true}]\n",
		"libs/b/pyproject.toml": "",
	}, []string{".venv/bin/python -m pytest --ignore ./libs/a --ignore ./libs/b --junitxml=" + reportFile},
		[]string{"poetry install --no-interaction --extras test", "--quiet pytest", `"libs/a"`, `"libs/b"`, `"poetry.lock"`}},
	"deno":                {files{"package.json": `{"packageManager":"deno@2"}`}, nil, []string{"not npm, pnpm, Yarn or Bun"}},
	"broken package.json": {files{"package.json": "{"}, nil, []string{"package.json is left out"}},
	"workspace with a placeholder": {files{
		"package.json":       `{"workspaces": ["p/*"], "scripts": {"test": "npm test --workspaces"}}`,
		"p/a b/package.json": jest, "p/c/package.json": `{"scripts": {"test": "echo none && exit 1"}}`,
	}, []string{"npm --workspace './p/a b' run test"}, []string{"p/c/package.json is left out: it always fails"}},
	"workspace builds in order": {files{
		"package.json": `{"workspaces": {"packages": ["*"]}}`, "yarn.lock": "",
		"a/package.json": `{"name": "a", "dependencies": {"b": "1"}, "scripts": {"build": "tsc", "test": "jest"}}`,
		"b/package.json": `{"name": "b", "scripts": {"build": "tsc"}}`,
	}, []string{"yarn --cwd ./b run build && yarn --cwd ./a run build", "yarn --cwd ./a run test"}, []string{`needs = ["Node build passes"]`}},
	"copied file dependency": {files{"package.json": `{"dependencies": {"b": "file:lib"}, "scripts": {"test": "jest", "prepare": "husky"}}`, "yarn.lock": "", "lib/package.json": "{}"},
		[]string{"yarn run test"}, []string{`".yarnrc", "lib"]`, `HUSKY = "0"`}},
	"link out of the repository": {files{"package.json": `{"dependencies": {"b": "link:../b"}, "scripts": {"test": "jest"}}`}, nil, []string{"depends on ../b"}},
	"committed build":            {files{"package.json": `{"scripts": {"build": "ncc build"}}`, "dist/index.js": ""}, nil, []string{"it rewrites files"}},

	"python package": {files{"pyproject.toml": "[build-system]\nrequires = [\"setuptools\"]\n[project.optional-dependencies]\ntest = []\n", "src/a.py": "", "tests/test_a.py": pyTest},
		[]string{".venv/bin/python -m pytest --junitxml=preflight-junit.xml"}, []string{"-e '.[test]' pytest", `"src/*.egg-info"`}},
	"python application": {files{"pyproject.toml": "[project]\ndependencies = [\"b\"]\n", "tests/__init__.py": "", "tests/test_a.py": unitTest, "more/b_test.py": unitTest},
		[]string{".venv/bin/python -m unittest discover && .venv/bin/python -m unittest discover -s ./more -p '*_test.py'"}, []string{"-r .venv/requirements.txt"}},
	"python suite with requirements": {files{"requirements.txt": "", "test_a.py": unitTest, "tests/it/requirements.txt": "", "tests/it/test_b.py": unitTest},
		[]string{".venv/bin/python -m unittest discover && .venv/bin/python -m unittest discover -s ./tests/it"},
		[]string{"-r requirements.txt -r tests/it/requirements.txt", `inputs = ["requirements.txt", "tests/it/requirements.txt"]`}},
	"uv suite with requirements": {files{"pyproject.toml": "", "uv.lock": "", "tests/it/requirements.txt": "", "tests/it/test_b.py": pyTest},
		[]string{".venv/bin/python -m pytest --junitxml=preflight-junit.xml"}, []string{"uv pip install --python .venv -r tests/it/requirements.txt", `"uv.lock", "tests/it/requirements.txt"`}},
	"python suite alone":   {files{"tests/it/requirements.txt": "", "tests/it/test_b.py": pyTest}, []string{".venv/bin/python -m pytest --junitxml=preflight-junit.xml"}, []string{`dir = "tests/it"`}},
	"package below tests":  {files{"tests/it/pyproject.toml": "", "tests/it/test_b.py": pyTest}, nil, []string{"if it holds tests, add a criterion"}},
	"python without tests": {files{"requirements.txt": "", "a.py": ""}, nil, []string{"it has no tests"}},
	"included and copied requirements": {files{"requirements.txt": "-r deps/base.txt\n./lib[x] # ours\n", "deps/base.txt": "", "test_a.py": unitTest},
		[]string{".venv/bin/python -m unittest discover"}, []string{`inputs = ["requirements.txt", "deps/base.txt", "lib"]`}},
	"frozen editable install": {files{"requirements.txt": "-e /src/a\n", "test_a.py": unitTest}, nil, []string{"depends on /src/a"}},
	"python extension":        {files{"setup.py": "setup(ext_modules=[e])", "test_a.py": pyTest}, []string{".venv/bin/python -m pytest --junitxml=preflight-junit.xml"}, []string{"runs every time"}},
	"uv workspace": {files{"pyproject.toml": "[tool.uv.workspace]\nmembers = [\"p/*\"]\n[tool.uv.sources]\nc = { path = \"c\" }\n", "uv.lock": "", "p/a/pyproject.toml": "", "p/a/test_a.py": pyTest},
		[]string{"../../.venv/bin/python -m pytest --junitxml=preflight-junit.xml"}, []string{"uv sync --locked --all-packages\nuv pip install", `"p/*/pyproject.toml", "c", "p/a/pyproject.toml"]`}},

	"cargo workspace with an outsider": {files{"Cargo.toml": "[workspace]\nexclude = [\"fuzz\"]\n", "Cargo.lock": "", "a/Cargo.toml": crate, "fuzz/Cargo.toml": crate},
		[]string{"cargo test --workspace --locked", "cargo test"}, []string{`keep = ["target", "fuzz/target", "fuzz/Cargo.lock"]`}},

	"make": {files{"Makefile": "X := 1\n.PHONY: test\ntest: all\n\t./t\nlint: fmt\n\tvet\nfmt:\n\tgofmt -w .\ncheck:\n\t-./t\n\t@echo done\nall:\n\tcc a.c\n", "test/a": "", "sub/Makefile": "test:\n\t./t\n"},
		[]string{"make test"}, []string{"lint target of Makefile is left out: it rewrites", "check target of Makefile is left out: it cannot fail"}},
	"lint beside another": {files{"Makefile": "lint:\n\tvet\n", "package.json": jest}, []string{"npm run test"}, []string{"Makefile is left out"}},
	"make without tests":  {files{"Makefile": "all: a.o\n"}, []string{"make all"}, nil},
	"make beside another": {files{"Makefile": "test:\n\tjest\n", "package.json": jest}, []string{"npm run test"}, []string{"Makefile is left out"}},
}

func TestProjects(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			draft, parsed := propose(t, c.files)
			var runs []string
			for _, criterion := range parsed.Criteria {
				runs = append(runs, criterion.Run)
			}
			all := draft.Text + strings.Join(draft.Notes, "\n")
			if !slices.Equal(runs, c.runs) {
				t.Errorf("the commands are %q, want %q", runs, c.runs)
			}
			for _, text := range c.holds {
				if !strings.Contains(all, text) {
					t.Errorf("no %q in:\n%s", text, all)
				}
			}

			saved := files{}
			for file, text := range c.files {
				saved[file] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			if again, _ := propose(t, saved); again.Text != draft.Text {
				t.Errorf("with CRLF and a BOM it is:\n%s\nand without:\n%s", again.Text, draft.Text)
			}
		})
	}
}

func TestScriptFlaws(t *testing.T) {
	for script, want := range map[string]string{
		"jest --watch=false": "", "eslint . --fix-dry-run": "", "prettier --check .": "", "black --check .": "", "jest || exit 1": "",
		"jest || exit 1; echo done": "", "npm run unit": "", "echo start && jest": "",
		"": cannotFail, "echo ok": cannotFail, "exit 0": cannotFail, "jest || true": cannotFail, "jest; echo done": cannotFail, "jest | tee log": cannotFail,
		`echo "Error: no test specified" && exit 1`: alwaysFails, "false": alwaysFails,
		"eslint --fix .": rewrites, "prettier -w .": rewrites, "jest -u": rewrites, "black .": rewrites, "run-s unit fix:*": rewrites, "npm run fix:js && jest": rewrites,
		"jest --watchAll": neverEnds, "vitest watch": neverEnds,
	} {
		p := nodePackage{Scripts: map[string]string{"test": script, "unit": "jest", "fix:js": "eslint --fix"}}
		if got := flawOf("test", p.steps); got != want {
			t.Errorf("%q: the flaw is %q, want %q", script, got, want)
		}
	}
}

func TestPathsOnlyForAProjectThatStandsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		extra  files
		alone  bool
		setups []string
	}{
		"nothing":           {nil, true, []string{"node-a"}},
		"import within":     {files{"a/test/a.js": `require("../index.js")`}, true, []string{"node-a"}},
		"file dependency":   {files{"a/package.json": `{"dependencies": {"b": "file:../b"}, "scripts": {"test": "jest"}}`}, false, []string{"node-a", "node-b"}},
		"import of sibling": {files{"a/test/a.js": `require("../../b/index.js")`}, false, []string{"node-a", "node-b"}},
		"read from the cwd": {files{"a/test/a.js": `read("../shared/data.json")`, "shared/data.json": ""}, false, []string{"node-a"}},
		"computed path":     {files{"a/a.js": `path.join(__dirname, "..", name)`}, false, []string{"node-a"}},
		"settings above":    {files{".npmrc": ""}, false, []string{"node-a"}},
	} {
		content := files{"a/package.json": jest, "b/package.json": jest}
		maps.Copy(content, c.extra)
		_, parsed := propose(t, content)
		if got := parsed.Criteria[0]; (len(got.Paths) > 0) != c.alone || !slices.Equal(got.Setups, c.setups) {
			t.Errorf("%s: paths %q and set-ups %q", name, got.Paths, got.Setups)
		}
	}
}

func TestOddFolderNamesStayText(t *testing.T) {
	names := []string{`a"b`, "it's", "$(touch x)", "[id]", "{a,b}", "!not", "a*", "-rf", "a\nb", "a'''b", "日本", "%", "&", "a b", "a-b", "A-B", "\x1b[0m"}
	content := files{}
	for _, name := range names {
		content[name+"/requirements.txt"], content[name+"/"+name+"/test_a.py"] = "", unitTest
	}
	_, parsed := propose(t, content)
	if len(parsed.Criteria) != len(names) {
		t.Fatalf("%d criteria for %d projects", len(parsed.Criteria), len(names))
	}
	for _, c := range parsed.Criteria {
		setup := parsed.Setup(c.Setups[0])
		if !slices.Contains(names, c.Dir) || setup.Dir != c.Dir || !slices.Contains(shell.Inspect(c.Run).Words, "./"+c.Dir) {
			t.Errorf("the folder %q has the command %q and a set-up in %q", c.Dir, c.Run, setup.Dir)
		}
		for _, name := range names {
			got := fmt.Sprint(c.Paths.Match(name+"/a.py"), setup.Keep.Match(name+"/.venv"), setup.Inputs.Match(name+"/requirements.txt"))
			if own := name == c.Dir; got != fmt.Sprint(own, own, own) {
				t.Errorf("the globs of %q match %q: %s", c.Dir, name, got)
			}
		}
	}

	draft, parsed := propose(t, files{"a /package.json": jest})
	if len(parsed.Criteria) > 0 || len(draft.Notes) != 1 {
		t.Errorf("a folder whose name would be trimmed gives:\n%s%q", draft.Text, draft.Notes)
	}
}
