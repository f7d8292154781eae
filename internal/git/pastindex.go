package git

import (
	"context"
	"errors"
	"io"
	"os"
)

// IndexFile is the path of the index in force. git never writes to that file, but puts a new one in its place.
func (r *Repo) IndexFile() string { return r.index }

// TreeOfIndex writes the tree of an index that was once in force. The scratch folder takes a copy of it.
func (r *Repo) TreeOfIndex(ctx context.Context, scratch string, index io.Reader) (string, error) {
	file, err := os.CreateTemp(scratch, "index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = io.Copy(file, index)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return r.scratchWriter(file.Name()).line(ctx, "write-tree")
}
