package fsutil

import "strings"

// Cursor stamps many files below a folder, and follows no symlink on the way to one. It keeps
// the folders of the last file open, which makes it quick for paths that are sorted.
type Cursor struct {
	// dir is "" or ends in a slash. open holds the root, and then each folder of dir.
	dir  string
	open []Folder
}

// Cursor returns a cursor at the folder. It must be closed, which leaves the folder open.
func (f Folder) Cursor() *Cursor { return &Cursor{open: []Folder{f}} }

// Stamp is [Folder.Stamp] for a path with slashes.
func (c *Cursor) Stamp(path string) (Stamp, bool) {
	for !strings.HasPrefix(path, c.dir) {
		c.leave()
	}
	for {
		folder := c.open[len(c.open)-1]
		name, _, isFolder := strings.Cut(path[len(c.dir):], "/")
		if !isFolder {
			return folder.Stamp(name)
		}
		inner, err := folder.Enter(name)
		if err != nil {
			return Stamp{}, false
		}
		c.open = append(c.open, inner)
		c.dir = path[:len(c.dir)+len(name)+1]
	}
}

func (c *Cursor) leave() {
	last := len(c.open) - 1
	c.open[last].Close()
	c.open = c.open[:last]
	c.dir = c.dir[:strings.LastIndexByte(c.dir[:len(c.dir)-1], '/')+1]
}

// Close lets go of the folders that the cursor has opened.
func (c *Cursor) Close() {
	for c.dir != "" {
		c.leave()
	}
}
