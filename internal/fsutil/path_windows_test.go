package fsutil

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADriveIsAFolderToTheShell(t *testing.T) {
	for native, inShell := range map[string]string{`C:\Program Files\Go`: "/c/Program Files/Go", `D:\`: "/d/"} {
		if ToShell(native) != inShell || FromShell(inShell) != native {
			t.Errorf("%s became %s, and %s became %s", native, ToShell(native), inShell, FromShell(inShell))
		}
	}
	if got := ToShell(`\\host\share\bin`) + " " + FromShell("/usr/bin"); got != "//host/share/bin /usr/bin" {
		t.Errorf("paths without a drive became %s", got)
	}
}

func TestRealTakesAPathOfAnyLengthWithEitherSlash(t *testing.T) {
	dir := filepath.Join(Real(t.TempDir()), strings.Repeat("a", 150), strings.Repeat("b", 150))
	must(t, os.MkdirAll(dir, 0o700))
	if got := Real(filepath.ToSlash(dir) + "/missing"); got != dir+`\missing` {
		t.Errorf("%s became %s", dir, got)
	}
	folder, _ := OpenFolder(dir)
	if _, ok := folder.Stamp("."); !ok {
		t.Errorf("%s has no stamp", dir)
	}
}
