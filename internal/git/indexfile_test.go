package git

import (
	"bytes"
	"crypto/sha1"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/testutil"
)

func indexOf(t testing.TB, repo *testutil.Repo) []byte {
	data, err := os.ReadFile(filepath.Join(repo.Dir, ".git", "index"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAnIndexReadsAsGitListsIt(t *testing.T) {
	scratch := testutil.NewRepo(t)
	files := map[string]string{}
	for length := range 9 {
		files["d/"+strings.Repeat("n", length+1)] = "every padding"
	}
	scratch.Tree(files)
	// The flags cannot hold the length of this path.
	scratch.Git("update-index", "--add", "--cacheinfo", "100755,"+scratch.Git("rev-parse", ":d/n")+","+strings.Repeat("long/", 900)+"x")
	repo, err := Open(t.Context(), scratch.Dir, scratch.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	want, _ := repo.Files(t.Context(), scratch.Git("write-tree"))
	if index, err := parseIndex(indexOf(t, scratch), sha1.Size); err != nil || len(want) != 10 || !slices.Equal(index.files(), want) {
		t.Errorf("got %v, %v", index, err)
	}
	for _, change := range [][2]string{{"--index-version=4", "--index-version=2"}, {"--split-index", "--no-split-index"}, {"--assume-unchanged", "--no-assume-unchanged"}} {
		scratch.Git("update-index", change[0], "d/n")
		if _, err := parseIndex(indexOf(t, scratch), sha1.Size); err == nil {
			t.Errorf("an index after %s was taken for a plain one", change[0])
		}
		scratch.Git("update-index", change[1], "d/n")
	}
}

func FuzzParseIndex(f *testing.F) {
	scratch := testutil.NewRepo(f)
	scratch.Tree(map[string]string{"a": "", "b/c": ""})
	f.Add(indexOf(f, scratch))
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := parseIndex(data, sha1.Size)
		if err != nil {
			return
		}
		var file bytes.Buffer
		if err := index.encode(&file, sha1.New()); err != nil {
			t.Fatal(err)
		}
		if again, err := parseIndex(file.Bytes(), sha1.Size); err != nil || !slices.Equal(again.files(), index.files()) {
			t.Fatalf("written and read again, it is %v, %v", again, err)
		}
	})
}

func TestTheStagedTreeIsGitsWhateverTheIndexHasNoted(t *testing.T) {
	scratch := testutil.NewRepo(t)
	scratch.Tree(map[string]string{"a": "1", "d/b": "2", "d/e/c": "3"})
	repo, err := Open(t.Context(), scratch.Dir, scratch.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	blob := scratch.Git("rev-parse", ":a")
	for _, change := range [][]string{
		{"update-index", "--cacheinfo", "100644," + blob + ",d/e/c"},
		{"update-index", "--chmod=+x", "--add", "--cacheinfo", "100644," + blob + ",new"},
		{"update-index", "--force-remove", "d/b"},
		{"read-tree", "--empty"},
	} {
		scratch.Git(change...)
		if noted := repo.notedTree(); noted != "" && noted != repo.EmptyTree() {
			t.Errorf("after %v, the index still names %s", change, noted)
		}
		got, err := repo.StagedTree(t.Context(), t.TempDir())
		want := scratch.Git("write-tree")
		if noted := repo.notedTree(); err != nil || got != want || noted != want {
			t.Errorf("after %v: got %s, %v, and then %s, want %s", change, got, err, noted, want)
		}
	}
}
