package hygiene

import (
	"bytes"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// source is a file of a tree, read when it is first needed.
type source struct {
	repo  *git.Repo
	entry git.Entry

	loaded bool
	size   int64
	// whole is all of the file, and text what the line scan reads of it.
	whole, text []byte
	isText      bool
	// unreadable is set for source code that is not text.
	unreadable bool
}

func (f *source) load() error {
	if f.loaded || !f.entry.IsFile() {
		return nil
	}
	object, err := f.repo.Read(f.entry.ID, f.limit())
	if err == nil {
		f.loaded, f.size = true, object.Size
		f.whole = textfile.Decode(object.Data)
		f.text, f.isText = scan.Decode(f.entry.Path, object.Data)
		f.unreadable = !f.isText && scan.IsSource(f.entry.Path, object.Data)
	}
	return err
}

func (f *source) limit() int64 {
	if scan.IsNotebook(f.entry.Path) {
		return maxNotebookSize
	}
	return maxFileSize
}

func (f *source) tooLarge() bool { return f.size > f.limit() }

func (f *source) isLFSPointer() bool {
	return f.size < 1<<10 && bytes.HasPrefix(f.whole, []byte("version https://git-lfs"))
}

// textOf returns a file's text; nothing for what is absent, binary or too large.
func textOf(repo *git.Repo, entry git.Entry) ([]byte, error) {
	file := source{repo: repo, entry: entry}
	if err := file.load(); err != nil || !file.isText || file.tooLarge() {
		return nil, err
	}
	return file.text, nil
}

// attributeReaders holds the attributes of the tree and, if there is one, of what it is compared with.
type attributeReaders struct{ now, before *git.Attributes }

func (s *search) outOfScope(path string) string {
	switch {
	case s.settings.Exclude.Match(path):
		return "excluded"
	case s.check == preflight.Debug && !s.settings.IncludeTests && scan.IsTest(path):
		return "test"
	}
	return ""
}

// exempt reports whether a path's lines went unchecked. One that moves out of
// a test or a vendored file is new to the code that is checked.
func (s *search) exempt(path string) bool {
	return s.outOfScope(path) != "" || scan.LeftOutByPath(path) != ""
}

// leftOut says why a file is not scanned, and otherwise leaves it loaded.
func (s *search) leftOut(file *source, attributes attributeReaders) (string, error) {
	path := file.entry.Path
	if reason := s.outOfScope(path); reason != "" {
		return reason, nil
	}
	if own.InTree(s.change.Repo, file.entry) {
		return "preflight's own output", nil
	}
	values, err := attributes.now.Of(path)
	if err != nil {
		return "", err
	}
	// An attribute overrules the conventions, in both directions.
	denied := map[string]bool{}
	for _, kind := range []string{"generated", "vendored"} {
		value, set := values["linguist-"+kind]
		denied[kind] = strings.EqualFold(value, "false")
		if set && !denied[kind] {
			return kind + " (linguist-" + kind + ")", s.noteIfNew(attributes.before, path, "linguist-"+kind, value)
		}
	}
	if reason := scan.LeftOutByPath(path); reason != "" && !denied[reason] {
		return reason, nil
	}
	switch err := file.load(); {
	case err != nil:
		return "", err
	case !file.isText && !file.unreadable:
		return "binary", nil
	case file.unreadable && values["filter"] != "" && values["filter"] != "false":
		// git-crypt and its like store what only their filter can read.
		reason := "encoded by the filter " + values["filter"]
		return reason, s.noteIfNew(attributes.before, path, "filter", values["filter"])
	case values["filter"] == "lfs" && file.isLFSPointer():
		return "stored in Git LFS", nil
	case file.tooLarge() && scan.MayBeData(path, file.text):
		return "large data", nil
	case denied["generated"]:
		return "", nil
	}
	return scan.LeftOutByHeader(path, file.text), nil
}

// noteIfNew notes a file that the change itself exempts from the check.
func (s *search) noteIfNew(before *git.Attributes, path, attribute, value string) error {
	if before == nil {
		return nil
	}
	values, err := before.Of(path)
	if err == nil && values[attribute] != value {
		s.outcome.Exempted = append(s.outcome.Exempted, path)
	}
	return err
}

// withoutRenames drops each file that changed only its mode, or moved unchanged from a path that was not exempt.
// kindOf tells how a check reads a path, since a file that is now read in another way is new to it.
func withoutRenames(changes []git.Change, exempt func(path string) bool, kindOf func(path string) string) []git.Change {
	type content struct{ id, kind string }
	deleted := map[content][]string{}
	for _, change := range changes {
		if change.New.ID == "" && change.Old.IsFile() && !exempt(change.Path) {
			old := content{change.Old.ID, kindOf(change.Path)}
			deleted[old] = append(deleted[old], change.Path)
		}
	}
	moved := map[string]bool{}
	for _, change := range changes {
		now := content{change.New.ID, kindOf(change.Path)}
		if from := deleted[now]; change.Old.ID == "" && len(from) > 0 {
			moved[from[0]], moved[change.Path] = true, true
			deleted[now] = from[1:]
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return moved[change.Path] || change.Old.IsFile() && change.Old.ID == change.New.ID
	})
}
