package plan

import (
	"fmt"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/shell"
)

func TestDoubt(t *testing.T) {
	for want, commands := range map[string][]string{
		"whole test suite": {"npm test", "pnpm run test", "go test ./...", "go test -race -count 1 ./...", "python -m pytest -q", "cd web && yarn test", "cargo test", "npm run build && npm test", "./gradlew test"},
		"network":          {"curl -f localhost/health", "make && wget -q a"},
		"bare cat":         {"cat a.go", "cat a | head -n 3 && echo ok"},
		"lost in a pipe":   {"pytest | grep passed"},
		"finds nothing":    {"find src -name a"},
		"checks nothing":   {"echo x > out.txt", "mkdir -p a && touch a/b"},
		"": {
			"for f in a b; do test -f $f || exit 1; done", "for f in a b; do\ntest -f $f\ndone", "grep -q a b; test $? = 1", "find src -name a | grep -q .",
			"go test ./user", "go test -run TestA ./...", "pytest -k login", "pytest tests/test_a.py", "npm test -- a.test.ts", "cargo test login",
			"cat a | grep -q b", "test -f a && npm test", "grep -q curl a", "make build", "mvn test -Dtest=A",
		},
	} {
		for _, command := range commands {
			if got := Doubt(command); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%q: got %q, want %q", command, got, want)
			}
		}
	}
}

func TestWhatMustBeThereBeforeACommandRuns(t *testing.T) {
	for command, want := range map[string]string{
		"a && b": "", "! a": "a", "a || b": "a", "! ./a": "./a", "make && ! ./a": "", `test -z "$(a)"`: "a", "! cd a": "",
		"! command -v a || ! a": "", ". venv/bin/activate && ! a": "", "f() { b; }; ! f": "b", Runnable("! a &> log"): "a",
	} {
		if _, masked := Needs(command); strings.Join(masked, " ") != want {
			t.Errorf("%q: got %q, want %q", command, masked, want)
		}
	}
}

func TestSelfContained(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./a > /dev/null": true, "curl a": false, "test -f /etc/a": false, "test -d ~/a": false, "test -f $HOME/a": false,
		"docker ps": false, "a --url=http://b": false, "test -f ../a": false,
	} {
		if SelfContained(shell.Inspect(command), shell.Facts{}) != want {
			t.Errorf("%q is not %v", command, want)
		}
	}
}

// A task is written as file, number, title, command and status.
func TestMatch(t *testing.T) {
	entries := func(text string) (list []Entry) {
		for task := range strings.SplitSeq(text, ", ") {
			f := strings.Fields(task)
			list = append(list, parse(t, fmt.Sprintf("## %s. %s\nVerify: ´%s´\nStatus: %s", f[1], f[2], f[3], f[4])).Entries(f[0])...)
		}
		return list
	}
	for _, c := range []struct{ before, after, want string }{
		{"p 1 A a done, p 2 B b todo", "p 1 B b done, p 2 A a done", "B A"},
		{"p 1 A a done, p 1 A b todo", "p 1 A b done, p 1 A a done", "A/b A"},
		{"p 1 A a done, p 2 B b todo", "p 1 C c done", "B"},
		{"p 1 A a done, p 2 B b todo", "p 2 A b done", "B"},
		{"p 1 A a todo", "p 1 N n done, p 2 A a todo", "new A"},
		{"p 1 A a todo, p 2 B b todo", "q 7 A a done, q 8 C c done", "A B"},
		{"p 1 A a todo", "q 1 A z done", "A"},
		{"p 1 A a todo", "q 1 Z a done", "A"},
		{"p 1 A a todo", "q 1 Z z done", "new"},
		{"p 1 A a todo, p 2 B b todo", "p 1 A a todo, q 1 B b done", "A B"},
	} {
		was, _ := Match(entries(c.before), entries(c.after))
		var got []string
		for _, e := range was {
			switch {
			case e == nil:
				got = append(got, "new")
			case strings.EqualFold(e.Title, e.Command):
				got = append(got, e.Title)
			default:
				got = append(got, e.Title+"/"+e.Command)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s to %s: got %v, want %s", c.before, c.after, got, c.want)
		}
	}
}
