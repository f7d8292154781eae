package progress

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// The file is as version 1 wrote it, and must never be written anew.
func TestACheckpointOfVersion1OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/v1/" + checkpointName)
	if err != nil {
		t.Fatal(err)
	}
	c, damaged, err := (&project{home: "testdata/v1"}).load()
	if err != nil || damaged {
		t.Fatalf("damaged: %t, error: %v", damaged, err)
	}
	again := &project{home: t.TempDir()}
	if err := again.save(c); err != nil {
		t.Fatal(err)
	}
	if saved, _ := os.ReadFile(filepath.Join(again.home, checkpointName)); !bytes.Equal(saved, bytes.ReplaceAll(stored, []byte("\r"), nil)) {
		t.Errorf("got %s\nwant %s", saved, stored)
	}
}
