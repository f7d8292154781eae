package snapshot

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
)

func TestSavedOutputsGetTheRoomThatSnapshotsLeave(t *testing.T) {
	const megabyte = 1 << 20
	root := t.TempDir()
	if err := os.Chmod(root, 0o700); err != nil {
		t.Fatal(err)
	}
	latestFirst := []string{"aaaaaaaaaaaa-0", "aaaaaaaaaaaa-0/saved/new", "aaaaaaaaaaaa-0/saved/old", "bbbbbbbbbbbb-0"}
	for age, name := range latestFirst {
		home := filepath.Join(root, "snapshots", name)
		mustWrite(t, filepath.Join(home, "state.json"), `{"repository": "/", "setups": {}}`)
		mustWrite(t, filepath.Join(home, "data"), strings.Repeat("x", megabyte))
		mustWrite(t, filepath.Join(root, "snapshots", name[:14]+lockSuffix), "")
		if err := os.Chtimes(filepath.Join(home, "state.json"), time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	// Prune looks in the temporary folder too.
	t.Setenv("TMPDIR", t.TempDir())
	pruned, err := Prune(proc.Env{cachedir.Variable + "=" + root}, Pruning{Size: 3*megabyte + megabyte/2})
	gone := slices.DeleteFunc(latestFirst, func(name string) bool { return fsutil.Exists(filepath.Join(root, "snapshots", name)) })
	if err != nil || !slices.Equal(gone, []string{"aaaaaaaaaaaa-0/saved/old"}) || pruned.Freed < megabyte || pruned.Size < 3*megabyte {
		t.Errorf("removed %q, with %+v and error %v", gone, pruned, err)
	}
}
