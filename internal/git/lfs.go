package git

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
)

// maxPointer is the size that a Git LFS pointer stays under.
const maxPointer = 1024

// FindPointers returns the Git LFS files of a tree that Update is to leave as pointers: those
// whose content this clone goes without on purpose. Any other missing content fails the checkout.
//
// With a patch it looks only at the changed files, and at those for which wasPointer is true.
func (c *Checkout) FindPointers(
	tree string, files Files, patch *Patch, wasPointer func(path string) bool,
) ([]string, error) {
	c.pointers = nil
	usesLFS, err := c.repo.mentionsLFS(tree, files)
	if !usesLFS {
		return nil, err
	}
	if patch != nil {
		files = files.Matching(func(path string) bool { return wasPointer(path) || patch.changed(path) })
	}
	settings, err := c.repo.Settings()
	if err != nil {
		return nil, err
	}
	treeSettings, err := c.repo.gitFile(tree, ".lfsconfig")
	if err != nil {
		return nil, err
	}
	installed := cmp.Or(settings.Get("filter.lfs.process"), settings.Get("filter.lfs.smudge")) != ""
	skips := c.repo.skipsLFS(settings, treeSettings)
	storage := c.repo.lfsStorage(settings)
	attributes := c.repo.Attributes(tree)
	for _, file := range files {
		oid, err := c.repo.lfsObject(attributes, file)
		if err != nil {
			return nil, err
		}
		if oid == "" || installed && c.repo.hasLFSObject(storage, oid) {
			continue
		}
		if !installed || skips || c.repo.isPointerOnDisk(file.Path) {
			c.pointers = append(c.pointers, file.Path)
		}
	}
	return c.pointers, nil
}

func (r *Repo) mentionsLFS(tree string, files Files) (bool, error) {
	for _, file := range files.Matching(isAttributes) {
		text, err := r.gitFile(tree, file.Path)
		if err != nil || strings.Contains(text, "filter=lfs") {
			return err == nil, err
		}
	}
	return false, nil
}

// skipsLFS reports whether any setting tells Git LFS to leave content out.
func (r *Repo) skipsLFS(settings Settings, treeSettings string) bool {
	isSet := func(name string) bool {
		return isOn(settings.Get("lfs."+name)) || strings.Contains(strings.ToLower(treeSettings), name)
	}
	return isOn(r.Env.Get("GIT_LFS_SKIP_SMUDGE")) ||
		strings.Contains(settings.Get("filter.lfs.process")+settings.Get("filter.lfs.smudge"), " --skip") ||
		slices.ContainsFunc([]string{"fetchexclude", "fetchinclude", "skipdownloaderrors"}, isSet)
}

func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// lfsObject returns the id of a file's content, or "" if Git LFS does not keep it.
func (r *Repo) lfsObject(attributes *Attributes, file Entry) (string, error) {
	values, err := attributes.Of(file.Path)
	if err != nil || values["filter"] != "lfs" || !file.IsFile() {
		return "", err
	}
	object, err := r.Read(file.ID, maxPointer)
	return parsePointer(object.Data), err
}

func parsePointer(data []byte) (oid string) {
	const length = 64
	_, rest, _ := bytes.Cut(data, []byte("\noid sha256:"))
	if !bytes.HasPrefix(data, []byte("version ")) || len(data) >= maxPointer || len(rest) < length {
		return ""
	}
	return string(rest[:length])
}

// isPointerOnDisk finds what is left of a setting that held only while cloning.
func (r *Repo) isPointerOnDisk(path string) bool {
	data, _ := textfile.ReadStart(filepath.Join(r.Root, path), maxPointer)
	return r.Root != "" && parsePointer(data) != ""
}

// hasLFSObject also looks beside the snapshot's alternates, as Git LFS does.
func (r *Repo) hasLFSObject(storage, oid string) bool {
	name := filepath.Join("objects", oid[:2], oid[2:4], oid)
	isBeside := func(objects string) bool { return fsutil.Exists(filepath.Join(filepath.Dir(objects), "lfs", name)) }
	return fsutil.Exists(filepath.Join(storage, name)) || slices.ContainsFunc(r.objectDirs, isBeside)
}

// lfsStorage prefers a folder that the user has named to the spare one.
func (r *Repo) lfsStorage(settings Settings) string {
	dir := ""
	for _, setting := range settings.keep("lfs.storage") {
		if dir == "" || setting.Value != r.spareLFS() {
			dir = setting.Value
		}
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(r.CommonDir, cmp.Or(dir, "lfs"))
}

// lfsSettings have Git LFS write content or fail, whatever the user's settings and .lfsconfig leave out.
func (r *Repo) lfsSettings(user Settings) Settings {
	settings := Settings{
		{Key: "lfs.storage", Value: filepath.ToSlash(r.lfsStorage(user))},
		{Key: "lfs.fetchexclude", Value: ""},
		{Key: "lfs.fetchinclude", Value: ""},
		{Key: "lfs.skipdownloaderrors", Value: "false"},
	}
	for _, setting := range user.keep("filter.lfs.smudge", "filter.lfs.process") {
		setting.Value = strings.Replace(setting.Value, " --skip", "", 1)
		required := Setting{Key: "filter.lfs.required", Value: fmt.Sprint(setting.Value != "")}
		settings = append(settings, setting, required)
	}
	return settings
}

// unfiltered returns attributes with which git writes some files as they are stored.
func unfiltered(paths []string) []byte {
	var attributes []byte
	for _, path := range paths {
		attributes = fmt.Appendln(attributes, quoteIfAny("/"+globSigns.Replace(path), " \t\r\n"), "-filter")
	}
	return attributes
}
