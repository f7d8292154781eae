package fsutil

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAStampSeesAChangeThatKeepsSizeAndDate(t *testing.T) {
	date := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	save := func(file, text string) {
		must(t, os.WriteFile(file, []byte(text), 0o600))
		must(t, os.Chtimes(file, date, date))
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "a")
	folder, err := OpenFolder(dir)
	must(t, err)
	defer folder.Close()

	save(file, "good")
	first, ok := folder.Stamp("a")
	if again, _ := folder.Stamp("a"); !ok || again != first || first.Size != 4 || first.Written != date.UnixNano() {
		t.Fatalf("the stamp is %+v, and then %+v", first, again)
	}
	time.Sleep(50 * time.Millisecond) // for the file system's clock
	save(file, "evil")
	if edited, _ := folder.Stamp("a"); edited.Changed <= first.Changed {
		t.Errorf("after an edit the stamp is %+v, and was %+v", edited, first)
	}
	save(file+".new", "evil")
	must(t, os.Rename(file+".new", file))
	if replaced, _ := folder.Stamp("a"); replaced.Inode == first.Inode {
		t.Errorf("another file has the stamp %+v, and the first had %+v", replaced, first)
	}
	if _, ok := folder.Stamp("missing"); ok {
		t.Error("a missing file has a stamp")
	}
}
