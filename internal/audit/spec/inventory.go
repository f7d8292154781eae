package spec

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// FeatureList is the default name of the first document.
const FeatureList = "docs/feature-list.md"

// File is a document that was found, and is yet to be read.
type File struct {
	Path string
	Role Role
}

var (
	specName = words.Pattern(`(?i)^(?:.+[-_.](?:spec|specification|contract)|` +
		`dependenc(?:ies|y[-_]inventory)|deploy|deployment.*|` +
		`acceptance[-_]criteria|architecture|data[-_]model|migration[-_]plan)\.md$`)
	reportName = words.Pattern(`(?i)(?:^|[-_.])(?:report|log|changelog|state|status|history|` +
		`notes|summary|checklist|audit|verification)\.md$|(?:^|[-_.])report[-_.]\d`)
)

// inventory gathers the files of a set, and what is missing from it.
type inventory struct {
	fsys fs.FS
	// own reports whether the audit itself writes a file.
	own     func(path string) bool
	files   []File
	missing []string
	keys    []string
	err     error
}

// Inventory is [Configured] for a folder on disk.
func Inventory(root string, settings *config.Audit, own func(path string) bool) ([]File, error) {
	return Configured(os.DirFS(root), settings, own)
}

// Configured finds the files that [audit] names: the audited ones in their order, then the sources.
// A pattern never picks a file that own claims.
func Configured(fsys fs.FS, settings *config.Audit, own func(path string) bool) ([]File, error) {
	in := &inventory{fsys: fsys, own: own}
	in.named(Features, "features", settings.Features, FeatureList, true)
	in.named(Design, "spec", settings.Spec, "docs/spec.md", true)
	in.named(Journeys, "journeys", settings.Journeys, "docs/user-journeys.md", true)
	in.named(Tests, "tests", settings.Tests, "docs/test-plan.md", true)
	in.named(Settings, "config", settings.Config, "docs/config-spec.md", false)
	in.named(Decisions, "answers", settings.Answers, "docs/decisions/requirements-decisions.md", false)
	in.named(Brief, "brief", settings.Brief, "docs/context-brief.md", false)
	if settings.Brief == "" && !in.hasRole(Brief) {
		in.named(Brief, "brief", "", "docs/decisions/context-brief.md", false)
	}
	if settings.History == nil {
		in.add(History, in.match("docs/hotfix-log.md"), in.match("docs/incidents"))
	}
	in.listed(History, "history", settings.History)
	if settings.Further == nil {
		in.add(Further, slices.DeleteFunc(in.glob(path.Join(find(fsys, "docs"), "*")), func(file string) bool {
			return !specName().MatchString(path.Base(file)) || reportName().MatchString(path.Base(file))
		}))
	}
	in.listed(Further, "further", settings.Further)
	if len(in.missing) > 0 {
		keys := strings.Join(slices.Compact(in.keys), ", ")
		verb := "is"
		if len(in.missing) > 1 {
			verb = "are"
		}
		return nil, &preflight.Error{
			Message: fmt.Sprintf("%s %s missing", strings.Join(in.missing, ", "), verb),
			Hint: "write what is missing, or say where it is with " + keys + " under [audit] in " + config.FileName +
				", or audit any folder with preflight audit DIR",
		}
	}
	return inOrder(in.files), in.err
}

func (in *inventory) hasRole(role Role) bool {
	return slices.ContainsFunc(in.files, func(f File) bool { return f.Role == role })
}

// has follows symlinks. Otherwise a file could be edited twice, or be both a spec and its own answers.
func (in *inventory) has(file string) bool {
	info, _ := fs.Stat(in.fsys, file)
	return slices.ContainsFunc(in.files, func(f File) bool {
		other, _ := fs.Stat(in.fsys, f.Path)
		return f.Path == file || os.SameFile(info, other)
	})
}

func (in *inventory) named(role Role, key, given, fallback string, required bool) {
	file := find(in.fsys, cmp.Or(given, fallback))
	_, err := fs.Lstat(in.fsys, file)
	switch needed := required || given != ""; {
	case err != nil && needed:
		in.missing = append(in.missing, file)
		in.keys = append(in.keys, key)
	case err != nil:
	case !in.has(file) && !in.own(file):
		in.files = append(in.files, File{file, role})
	case needed:
		in.err = &preflight.Error{
			Message: fmt.Sprintf("%s cannot be the audit's %s: it already plays another part", file, key),
			Hint:    "give each key under [audit] a file of its own",
		}
	}
}

// listed takes what patterns match. One that matches nothing is an error, since a document would go unread.
func (in *inventory) listed(role Role, key string, patterns config.Globs) {
	included, _ := patterns.Split()
	for _, pattern := range included {
		found := in.match(pattern)
		isGlob := strings.ContainsAny(pattern, "*?[{")
		if len(found) == 0 && (role == Further || !isGlob && !in.isFolder(find(in.fsys, pattern))) {
			in.missing = append(in.missing, pattern)
			in.keys = append(in.keys, key)
		}
		in.add(role, slices.DeleteFunc(found, patterns.Excludes))
	}
}

func (in *inventory) add(role Role, lists ...[]string) {
	for _, file := range slices.Concat(lists...) {
		if !in.own(file) && !in.has(file) {
			in.files = append(in.files, File{file, role})
		}
	}
}

func (in *inventory) isFolder(name string) bool {
	info, err := fs.Stat(in.fsys, name)
	return err == nil && info.IsDir()
}

// match returns the file of that name, the Markdown in the folder of that name, or else what the pattern matches.
func (in *inventory) match(pattern string) []string {
	name := find(in.fsys, pattern)
	if in.isFolder(name) {
		return in.glob(path.Join(strings.NewReplacer("[", `\[`, "{", `\{`, "*", `\*`, "?", `\?`).Replace(name), "**"))
	}
	if _, err := fs.Lstat(in.fsys, name); err == nil {
		return []string{name}
	}
	return in.glob(pattern)
}

func (in *inventory) glob(pattern string) (found []string) {
	err := doublestar.GlobWalk(in.fsys, pattern, func(file string, _ fs.DirEntry) error {
		if isMarkdown(file) {
			found = append(found, file)
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil && in.err == nil && len(in.missing) == 0 {
		in.err = unlisted(pattern, err)
	}
	slices.Sort(found)
	return found
}

// Find spells a path below root as the disk does, as far as it exists in any letter case.
func Find(root, name string) string { return find(os.DirFS(root), name) }

func find(fsys fs.FS, name string) string {
	found := "."
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := fs.ReadDir(fsys, found)
		i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == part })
		if i < 0 {
			i = slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), part) })
		}
		if i >= 0 {
			part = entries[i].Name()
		}
		found = path.Join(found, part)
	}
	return found
}
