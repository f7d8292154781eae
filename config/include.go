package config

import (
	"errors"
	"path"
	"strings"
	"unicode"
)

// Included is a preflight.toml below the root.
type Included struct {
	// Path is relative to the repository root.
	Path string
	Data []byte
}

// A name from an included file is its folder, a slash and the name as written: apps/web/lint.
// No name as written has a slash, so those of two files cannot clash.

// qualify returns the name by which all files know a criterion or a set-up of this one.
func (d *document) qualify(name string) string {
	if d.folder == "" || name == "" {
		return name
	}
	// Ids stand in lists, and # starts the number of a command.
	return strings.Map(func(r rune) rune {
		if r == ',' || r == '#' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return '-'
		}
		return r
	}, d.folder) + "/" + name
}

// titled tells a criterion from those with the same words in other folders.
func (d *document) titled(title string) string {
	if d.folder == "" {
		return title
	}
	return d.folder + ": " + title
}

// meanings lists what a name in needs or setup may stand for, the nearest first.
// One that starts with a slash is meant from the root.
func (d *document) meanings(name string) []string {
	if fromRoot, ok := strings.CutPrefix(name, "/"); ok {
		return []string{fromRoot, name}
	}
	if d.folder == "" {
		return []string{name}
	}
	return []string{path.Clean(d.qualify(name)), d.titled(name), name}
}

// isElsewhere reports whether a name may be that of something in an included file which was not read.
func (d *document) isElsewhere(name string) bool { return d.unread && strings.Contains(name, "/") }

// includeGlobs reads the globs of the files to include. The files' name may be in any letter case.
func (v value) includeGlobs() Globs {
	globs := v.globs()
	for i, glob := range globs {
		dir, name := path.Split(glob)
		switch {
		case strings.EqualFold(glob, FileName):
			v.fail("names this very file", `name those in other folders, as in include = ["apps/*/preflight.toml"]`)
		case strings.EqualFold(name, FileName):
			globs[i] = dir + FileName
		case strings.EqualFold(path.Ext(name), ".toml") && !matchGlob(name, FileName):
			v.fail("names a file that is not a "+FileName+": "+glob,
				"give the file that name, in the folder that it is about")
		}
	}
	return globs
}

// readIncluded reads a file's set-ups and its part of the snapshot, and returns its criteria for later.
func (c *Config) readIncluded(root *document, file Included) (criteria []value) {
	top, err := parseTOML(file.Data)
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.File = file.Path
		root.record(fault)
		return nil
	}
	top.doc.file, top.doc.folder, top.doc.includer = file.Path, path.Dir(file.Path), root
	top.checkMinVersion()
	known := fields{
		"min_version": func(value) {},
		"setup":       c.readSetups,
		"criteria":    func(v value) { criteria = v.entries() },
		"snapshot": func(v value) {
			var own Config
			own.readSnapshot(v)
			c.Snapshot.Copy = append(c.Snapshot.Copy, own.Snapshot.Copy...)
			c.Snapshot.Link = append(c.Snapshot.Link, own.Snapshot.Link...)
			c.Snapshot.Keep = append(c.Snapshot.Keep, own.Snapshot.Keep...)
		},
	}
	ofRoot := c.topLevel(nil, nil)
	for _, entry := range top.entries() {
		if name := strings.ToLower(entry.name()); known[name] == nil && ofRoot[name] != nil {
			entry.fail("holds for the whole repository, so an included file cannot set it",
				"move it to the "+FileName+" at the root; here there may be criteria, setup, snapshot and min_version")
		}
	}
	top.read(known)
	return criteria
}

// place gives a criterion of an included file its names.
func (c *Criterion) place(entry value) {
	doc := entry.doc
	if doc.folder != "" && c.ofMessage {
		entry.fail("judges commit messages, which belong to no folder", "move it to the "+FileName+" at the root")
	}
	c.ID, c.Title, c.Folder = doc.qualify(c.ID), doc.titled(c.Title), doc.folder
}

// AsWritten returns the criterion's id and title without its folder.
func (c *Criterion) AsWritten() (id, title string) {
	if c.Folder == "" {
		return c.ID, c.Title
	}
	return path.Base(c.ID), strings.TrimPrefix(c.Title, c.Folder+": ")
}

// Triggers are the files for whose change a hook runs the criterion. It is empty for the whole tree.
func (c *Criterion) Triggers() Globs {
	if len(c.Paths) == 0 && c.Folder != "" {
		return Globs{quoteGlob(c.Folder)}
	}
	return c.Paths
}

// defaultSetups lists the set-ups of the root and of the file itself.
func (c *Config) defaultSetups(doc *document) []string {
	var names []string
	for i := range c.Setups {
		if folder := c.Setups[i].Folder; folder == "" || folder == doc.folder {
			names = append(names, c.Setups[i].Name)
		}
	}
	return names
}

// quoteGlob returns the glob that matches just this path.
func quoteGlob(name string) string {
	var glob strings.Builder
	for i, c := range []byte(name) {
		if strings.IndexByte(`*?[]{}\`, c) >= 0 || i == 0 && c == '!' {
			glob.WriteByte('\\')
		}
		glob.WriteByte(c)
	}
	return glob.String()
}
