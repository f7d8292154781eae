package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/testutil"
)

func open(t *testing.T, scratch *testutil.Repo) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), scratch.Dir, scratch.Env)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(repo.Close)
	return repo
}

func TestDetachRemovesAllThatGitCallsLocal(t *testing.T) {
	env := proc.Env{"KEPT=1"}
	for name := range strings.FieldsSeq(testutil.NewRepo(t).Git("rev-parse", "--local-env-vars")) {
		env = env.With(name, "x")
	}
	if got := Detach(env); len(env) < 10 || !slices.Equal(got, proc.Env{"KEPT=1"}) {
		t.Errorf("of %d variables, %q are left", len(env), got)
	}
}

func TestDiffAndLookupAgreeWithTheFiles(t *testing.T) {
	scratch := testutil.NewRepo(t)
	repo := open(t, scratch)
	names := []string{"a", "-b", "c d", "e\nf", "g\th", "dir/世界", "dir/:i", `"j"`, "dir.k"}
	files := rapid.MapOf(rapid.SampledFrom(names), rapid.SampledFrom([]string{"", "1", "2"}))
	testutil.Check(t, 25, func(rt *rapid.T) {
		before, after := files.Draw(rt, "before"), files.Draw(rt, "after")
		from, to := scratch.Tree(before), scratch.Tree(after)
		changes, err := repo.Diff(t.Context(), from, to)
		listed, listErr := repo.Files(t.Context(), to)
		if err != nil || listErr != nil || len(listed) != len(after) {
			rt.Fatalf("%v, %v, %v", err, listErr, listed)
		}
		patched := maps.Clone(before)
		for _, change := range changes {
			found, _ := repo.Lookup(to, change.Path)
			if inList, _ := listed.Find(change.Path); found != change.New || inList != change.New {
				rt.Fatalf("%q: the diff has %v, Lookup %v and Files %v", change.Path, change.New, found, inList)
			}
			if delete(patched, change.Path); change.New.ID != "" {
				object, _ := repo.Read(change.New.ID, 10)
				patched[change.Path] = string(object.Data)
			}
		}
		if !maps.Equal(patched, after) {
			rt.Fatalf("the diff leads to %q, want %q", patched, after)
		}
	})
}

func TestAttributesAgreeWithGit(t *testing.T) {
	scratch := testutil.NewRepo(t)
	repo := open(t, scratch)
	paths := []string{"a.go", "b c.js", "gen", "sub/a.go", "sub/gen/b.js", "sub/deep/{x}.go", "vendor/x/a.go"}
	rule := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{
			"*", "*.go", "/a.go", "gen", "gen/", "gen/*", "gen/**", "sub/**", "**/gen/**", "vendor/*", "*.{go,js}", "{x}.go", `"b c.js"`, "[ab].go", "# *", "sub/**/*.go",
		}).Draw(t, "pattern") + " " + rapid.SampledFrom([]string{"mark", "-mark", "!mark", "mark=false", "other mark", "macro", "-macro"}).Draw(t, "setting")
	})
	testutil.Check(t, 40, func(rt *rapid.T) {
		rules := func(label string) string { return strings.Join(rapid.SliceOfN(rule, 0, 4).Draw(rt, label), "\r\n") }
		tree := scratch.Tree(map[string]string{".gitattributes": "[attr]macro mark\n" + rules("root"), "sub/.gitattributes": rules("sub")})
		attributes := repo.Attributes(tree)
		for answer := range slices.Chunk(records(scratch.Git(append([]string{"check-attr", "-z", "mark", "--"}, paths...)...)), 3) {
			want := strings.NewReplacer("unspecified", "", "unset", "false", "set", "true").Replace(answer[2])
			if got, err := attributes.Of(answer[0]); err != nil || got["mark"] != want {
				rt.Fatalf("%s: got %q, %v; git says %q", answer[0], got["mark"], err, want)
			}
		}
	})
}

func TestReadStopsAtTheLimitAndGoesOn(t *testing.T) {
	scratch := testutil.NewRepo(t)
	tree := scratch.Tree(map[string]string{"large": strings.Repeat("x", 1<<20), "small": "y"})
	repo := open(t, scratch)
	if large, err := repo.Read(tree+":large", 100); err != nil || large.Size != 1<<20 || len(large.Data) != headSize {
		t.Fatalf("size %d with %d bytes, %v", large.Size, len(large.Data), err)
	}
	if small, err := repo.Read(tree+":small", 100); err != nil || string(small.Data) != "y" {
		t.Fatalf("%q, %v", small.Data, err)
	}
	if _, err := repo.Read(strings.Repeat("1", 40), 100); err == nil {
		t.Fatal("a missing object was read")
	}
}

func FuzzParseDiff(f *testing.F) {
	f.Add(":100644 100755 aa bb M\x00a b\x00:000000 160000 00 cc A\x00sub\x00")
	f.Add(":100644 000000 aa 00 D\x00cut")
	f.Fuzz(func(t *testing.T, out string) {
		changes, err := parseDiff(out)
		// Whatever is accepted is accounted for in full: nothing may be dropped in silence.
		if err == nil && 2*len(changes) != strings.Count(out, "\x00") || err == nil && len(changes) == 0 && out != "" {
			t.Fatalf("%d changes from %q", len(changes), out)
		}
	})
}

func FuzzParseTree(f *testing.F) {
	f.Add([]byte("100644 a\x001240000 b\x0034"))
	f.Fuzz(func(t *testing.T, data []byte) {
		children, err := parseTree(data, 2)
		for name, entry := range children {
			if err != nil || len(entry.ID) != 4 || !strings.Contains(string(data), fmt.Sprintf(" %s\x00", name)) {
				t.Fatalf("%v from %q, %v", entry, data, err)
			}
		}
	})
}

func FuzzAttributes(f *testing.F) {
	f.Add("*.go a -b !c d=e\n\"q r\" x\n[attr]a a", "x.go")
	f.Fuzz(func(t *testing.T, text, file string) {
		a := &Attributes{rules: map[string][]attributeRule{"": parseAttributes(text)}}
		values, err := a.Of(strings.ReplaceAll(file, "/", ""))
		for name := range values {
			if err != nil || !strings.Contains(text, name) {
				t.Fatalf("%q from %q, %v", name, text, err)
			}
		}
	})
}
