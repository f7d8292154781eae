package scaffold

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestNoMemberIsDropped(t *testing.T) {
	const rootOnly, both = "npm run test", "npm run test --workspaces --if-present && npm run test"
	for script, want := range map[string]string{
		"npm test --workspaces": rootOnly, "tsc && npm run test -ws --if-present": rootOnly, "pnpm -r test": rootOnly, "turbo run test": rootOnly,
		"lerna run test --stream": rootOnly, "nx run-many -t test": rootOnly, "yarn workspaces foreach -Apt run test": rootOnly,
		"npm test -w a": both, "npm test --workspace=a": both, "pnpm -r --filter a test": both, "yarn workspace a test": both,
		"turbo run test --filter=a": both, "lerna run test --since": both, "nx affected -t test": both, "nx run-many -t test -p a": both,
		"npm run lint --workspaces && jest": both, "jest -w 2": both, "npm test --workspaces; jest": both,
	} {
		_, parsed := propose(t, files{
			"package.json":   fmt.Sprintf(`{"workspaces": ["*"], "scripts": {"test": %q}}`, script),
			"a/package.json": jest, "b/package.json": jest,
		})
		if got := parsed.Criteria[0].Run; got != want {
			t.Errorf("%q: the command is %q, want %q", script, got, want)
		}
	}
}

func TestCalledPackageIsSetUp(t *testing.T) {
	for _, script := range []string{"npm --prefix client test", "npm test --prefix=./client", "cd client/ && npm test"} {
		_, parsed := propose(t, files{"package.json": fmt.Sprintf(`{"scripts": {"test": %q}}`, script), "client/package.json": jest})
		if got := parsed.Criteria[0].Setups; !slices.Equal(got, []string{"node", "node-client"}) {
			t.Errorf("%q: the set-ups are %q", script, got)
		}
	}
}

func TestLocalDependencyIsBuiltFirst(t *testing.T) {
	const app = `{"dependencies": {"lib": "file:../lib"}, "scripts": {"build": "tsc", "test": "jest"}}`
	for lib, want := range map[string]string{
		`{"scripts": {"build": "tsc"}}`:                                         "app<-lib",
		`{"dependencies": {"app": "file:../app"}, "scripts": {"build": "tsc"}}`: "lib<-app",
	} {
		draft, _ := propose(t, files{"app/package.json": app, "lib/package.json": lib})
		user, used, _ := strings.Cut(want, "<-")
		_, table, _ := strings.Cut(draft.Text, `[criteria."Node build passes in `+user+`"]`)
		if table, _, _ = strings.Cut(table, "\n\n"); !strings.Contains(table, `needs = ["Node build passes in `+used+`"]`) {
			t.Errorf("%s does not wait for %s in:\n%s", user, used, draft.Text)
		}
	}
	draft, _ := propose(t, files{"app/package.json": app, "app/yarn.lock": "", "lib/package.json": `{"scripts": {"build": "tsc"}}`})
	if len(draft.Notes) != 1 || !strings.Contains(draft.Notes[0], "copies lib before it is built") {
		t.Errorf("a copied dependency has the notes %q", draft.Notes)
	}
}
