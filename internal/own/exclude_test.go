package own

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/testutil"
)

func TestExcludeAddsEachLineOnceThroughALink(t *testing.T) {
	made := testutil.NewRepo(t)
	link, target := filepath.Join(made.Dir, ".git", "info", "exclude"), filepath.Join(t.TempDir(), "rules")
	_ = os.MkdirAll(filepath.Dir(link), 0o750)
	_ = os.Remove(link)
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	repo, err := git.Open(t.Context(), made.Dir, made.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	if _, err := Exclude(t.Context(), repo, StatusFile); err == nil {
		t.Fatal("a link to nothing was replaced")
	}
	if err := os.WriteFile(target, []byte("# mine\r\n*.o"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, want := range []bool{true, false} {
		for _, file := range []string{StatusFile, "a[p]/" + ProgressFile} {
			if needed, err := Exclude(t.Context(), repo, file); needed != want || err != nil {
				t.Errorf("%s: needed is %t, %v", file, needed, err)
			}
		}
	}
	if got, _ := os.ReadFile(target); string(got) != "# mine\r\n*.o\r\n/"+StatusFile+"\r\n"+ProgressFile+"\r\n" {
		t.Errorf("it holds %q", got)
	}
}
