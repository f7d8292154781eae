// Package module tests what holds for the module as a whole.
package module

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/preflight/preflight/"

// layers is the order of docs/architecture.md. A package imports only those before it.
var layers = []string{
	"preflight", "internal/words", "internal/claimid", "internal/fsutil", "internal/interrupt", "internal/textfile",
	"internal/shell", "internal/tomltext", "config",
	"internal/proc", "internal/cachedir", "internal/testreport", "internal/vacuous", "internal/secret", "internal/command",
	"internal/git", "internal/key", "internal/store", "internal/own", "internal/lex", "internal/scan",
	"internal/stock", "internal/testcode", "internal/markdown", "internal/tasks",
	"internal/snapshot", "internal/toolchain", "internal/subject", "internal/envelope", "internal/engine", "internal/attest",
	"internal/claims/hygiene", "internal/claims/weakened", "internal/claims/rules", "internal/claims/criteria",
	"internal/claims/message", "internal/claims/review", "internal/claims/plan", "internal/claims/prd", "internal/claims/prove",
	"internal/fix", "internal/render", "internal/check", "internal/shard", "internal/ahead",
	"internal/verify", "internal/sweep", "internal/gate", "internal/progress", "internal/audit",
	"internal/app", "internal/hooks", "internal/agents", "internal/peers", "internal/scaffold", "internal/doctor", "internal/cli", "hooks", "cmd",
	"internal/testutil",
}

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return dir == layer || strings.HasPrefix(dir, layer+"/") })
}

// owners names the only packages that may import something, so that each mechanism exists once.
var owners = map[string][]string{
	"os/exec":                    {"internal/proc"},
	"github.com/gofrs/flock":     {"internal/textfile"},
	"golang.org/x/text/encoding": {"internal/textfile", "internal/scan"},
	"unicode/utf16":              {},
	"mvdan.cc/sh":                {"internal/shell"},
	"github.com/yuin/goldmark":   {"internal/markdown"},
	"github.com/spf13/cobra":     {"internal/app", "internal/cli", "hooks"},
}

// source is one file that is no test.
type source struct {
	path, dir string
	file      *ast.File
	positions *token.FileSet
}

func (s source) imports() (names []string) {
	for _, spec := range s.file.Imports {
		names = append(names, strings.Trim(spec.Path.Value, `"`))
	}
	return names
}

func sources(t *testing.T) (all []source) {
	t.Helper()
	positions := token.NewFileSet()
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (path == "examples" || path == ".git" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		all = append(all, source{path, filepath.ToSlash(filepath.Dir(path)), file, positions})
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("read %d files: %v", len(all), err)
	}
	return all
}

func TestImportsPointOneWay(t *testing.T) {
	forRender := []string{"preflight", "config", "internal/words", "internal/claimid", "internal/fsutil", "internal/git"}
	for _, s := range sources(t) {
		if layerOf(s.dir) < 0 {
			t.Errorf("%s has no place in the layout", s.dir)
		}
		// pre-commit builds every main package.
		if s.file.Name.Name == "main" && !strings.HasPrefix(s.dir, "cmd/preflight") {
			t.Errorf("%s is a main package outside cmd", s.dir)
		}
		for _, name := range s.imports() {
			switch inner, ours := strings.CutPrefix(name, module); {
			case ours && layerOf(inner) > layerOf(s.dir):
				t.Errorf("%s imports %s, which comes after it", s.path, inner)
			case ours && s.dir == "internal/render" && !slices.Contains(forRender, inner):
				t.Errorf("%s imports %s, but render knows only a report", s.path, inner)
			case s.dir == "preflight" && strings.Contains(name, "."):
				t.Errorf("%s imports %s, which is not in the standard library", s.path, name)
			}
		}
	}
}

func TestEachMechanismHasOneOwner(t *testing.T) {
	for _, s := range sources(t) {
		for _, name := range s.imports() {
			for owned, allowed := range owners {
				if strings.HasPrefix(name, owned) && !slices.Contains(allowed, s.dir) {
					t.Errorf("%s imports %s, which belongs to %q", s.path, name, allowed)
				}
			}
		}
	}
}

func TestAPerHookProgramLinksOnlyWhatACheckNeeds(t *testing.T) {
	imports := map[string][]string{}
	for _, s := range sources(t) {
		imports[module+s.dir] = append(imports[module+s.dir], s.imports()...)
	}
	linked := map[string]bool{}
	var link func(string)
	link = func(name string) {
		if !linked[name] {
			linked[name] = true
			for _, imported := range imports[name] {
				link(imported)
			}
		}
	}
	for name := range imports {
		if strings.HasPrefix(name, module+"cmd/preflight-") {
			link(name)
		}
	}
	if !linked[module+"internal/engine"] {
		t.Fatal("no per-hook program was found")
	}
	for _, name := range []string{"agents", "audit", "progress", "peers", "scaffold", "doctor", "gate", "cli"} {
		if linked[module+"internal/"+name] {
			t.Errorf("a per-hook program links %s", name)
		}
	}
}

func TestTheEngineKnowsNoKindOfClaim(t *testing.T) {
	for _, s := range sources(t) {
		ast.Inspect(s.file, func(node ast.Node) bool {
			name, isName := node.(*ast.Ident)
			// A set-up is the engine's own.
			isKind := isName && strings.HasPrefix(name.Name, "Kind") && name.Name != "Kind" && name.Name != "KindSetup"
			if isKind && s.dir == "internal/engine" {
				t.Errorf("%s names %s", s.positions.Position(name.Pos()), name.Name)
			}
			return true
		})
	}
}

func TestAHeaderOnlyDeclaresOrChecksAnError(t *testing.T) {
	for _, s := range sources(t) {
		ast.Inspect(s.file, func(node ast.Node) bool {
			var header ast.Stmt
			var condition ast.Expr
			switch n := node.(type) {
			case *ast.IfStmt:
				header, condition = n.Init, n.Cond
			case *ast.SwitchStmt:
				header = n.Init
			}
			assignment, assigns := header.(*ast.AssignStmt)
			checksError := condition != nil && slices.Contains([]string{"err != nil", "err == nil"}, types.ExprString(condition))
			setsError := assigns && types.ExprString(assignment.Lhs[len(assignment.Lhs)-1]) == "err"
			isUsual := assigns && assignment.Tok == token.DEFINE || setsError && checksError
			if header != nil && !isUsual {
				t.Errorf("%s: give this statement a line of its own", s.positions.Position(header.Pos()))
			}
			return true
		})
	}
}
