package git

import (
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
		if again, err := parseIndex(index.encode(sha1.New()), sha1.Size); err != nil || !slices.Equal(again.files(), index.files()) {
			t.Fatalf("written and read again, it is %v, %v", again, err)
		}
	})
}
