package hooks

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
)

const (
	// editedSuffix names the copy of a hook of ours that the user had changed.
	editedSuffix   = ".edited"
	checksumPrefix = "# Do not edit: preflight install writes this file anew. Checksum "
)

// Copy is the copy of a hook that had been edited.
type Copy struct {
	File      string
	StillRuns bool
}

// withChecksum ends a script with its checksum, by which any version can tell that it was changed.
func withChecksum(text []byte) []byte {
	sum := sha256.Sum256(text)
	return fmt.Appendf(bytes.Clone(text), "%s%x\n", checksumPrefix, sum[:8])
}

// Edited reports whether a hook is ours, but no longer as it was written. Lines at its end do not count.
func (f *Folder) Edited(name Name) bool { return isEdited(f.Path(name), name) }

func isEdited(file string, name Name) bool {
	text, _ := splitScript(startOf(file))
	body, _, _ := bytes.Cut(text, []byte(checksumPrefix))
	return isScript(text, name) && !bytes.Equal(text, withChecksum(body))
}

// saveCopy copies a hook that is about to go, and never over an earlier copy.
// stillRuns says that all that was added to it goes on running.
func (f *Folder) saveCopy(file string, stillRuns bool) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	saved := file + editedSuffix
	for n := 2; fsutil.Exists(saved); n++ {
		saved = fmt.Sprintf("%s%s-%d", file, editedSuffix, n)
	}
	if err := textfile.WriteAtomic(saved, 0o644, text); err != nil {
		return err
	}
	f.Saved = append(f.Saved, Copy{saved, stillRuns})
	return nil
}
