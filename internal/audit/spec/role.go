package spec

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Role is the part that a document plays.
type Role int

// The roles. Decisions, Brief and History are sources, and Background is only listed.
const (
	Further Role = iota
	Features
	Design
	Journeys
	Tests
	Settings
	Decisions
	Brief
	History
	Requirements
	Tasks
	Background
)

// order is that of a set's documents. Those before Decisions are audited.
var order = []Role{
	Features, Requirements, Design, Journeys, Tests, Settings, Tasks, Further, Decisions, Brief, History, Background,
}

// Audited reports whether the rules and the walk read a document in this role.
func (r Role) Audited() bool { return r.rank() < Decisions.rank() }

func (r Role) rank() int { return slices.Index(order, r) }

func (r Role) String() string {
	return [...]string{
		"further spec", "feature list", "design", "journeys", "test plan", "settings",
		"answers", "brief", "history", "requirements", "tasks", "background",
	}[r]
}

func inOrder(files []File) []File {
	slices.SortStableFunc(files, func(a, b File) int { return a.Role.rank() - b.Role.rank() })
	return files
}

// roles is tried in order on a file's path, with spaces between its words and without its extension.
var roles = []struct {
	role Role
	path func() *regexp.Regexp
}{
	{Decisions, words.Pattern(`/(?:requirements decisions|answers)$`)},
	{Brief, words.Pattern(`/context brief$`)},
	{History, words.Pattern(`/hotfix log$|/incidents/`)},
	{Background, words.Pattern(`/(?:archived?s?|templates?|checklists?|(?:\w+ )?reports|sessions|retrospectives|qa)/|` +
		`/(?:agents|claude|gemini|contributing|license|product decisions|product audit)$|\bchecklist$`)},
	{Tasks, words.Pattern(`/stories/[^/]*\d[^/]*$|\d story$`)},
	{Background, words.Pattern(`\b(?:change ?log|template|checklist|report|retro|retrospective)(?:$| [^/]*\d$)|` +
		`\b(?:notes|summary|completion|complete|progress|design review|code review|gap analysis|roadmap)$|` +
		`/brainstorming[^/]*$`)},
	{Features, words.Pattern(`/feature list$`)},
	{Journeys, words.Pattern(`\bjourneys$`)},
	{Tests, words.Pattern(`\btest (?:plan|cases|spec\w*)$`)},
	{Settings, words.Pattern(`/(?:config spec|config|configuration|settings)$`)},
	{Tasks, words.Pattern(`\b(?:tasks|task list|todo|implementation plan)$`)},
	{Design, words.Pattern(`/(?:architecture|contracts)/`)},
	{Requirements, words.Pattern(`\b(?:requirements?|prd|srs|bugfix|user stories|epics?|proposal)\b[^/]*$|/prd/|/spec$`)},
	{Design, words.Pattern(`\b(?:design|plan|architecture|data model|tech stack|contract|spec|specification)$`)},
}

var (
	betweenWords = strings.NewReplacer("-", " ", "_", " ", ".", " ")
	featureName  = words.Pattern(`\b(?:specs|changes|features)/([^/]+)/`)
	firstHeading = words.Pattern(`(?m)^# +([^:\r\n]*[^:\s])`)
)

func roleOf(name string) Role {
	name = "/" + betweenWords.Replace(strings.ToLower(name))
	for _, candidate := range roles {
		if candidate.path().MatchString(name) {
			return candidate.role
		}
	}
	return Further
}

// Editors keep their locks and backups under names that start with a dot.
func isMarkdown(file string) bool {
	ext := strings.ToLower(path.Ext(file))
	return (ext == ".md" || ext == ".markdown") && path.Base(file)[0] != '.'
}

// Discover finds the Markdown under a folder, but for what skip claims, and works out each file's role.
// It goes by the path below that folder, and else by the title.
func Discover(fsys fs.FS, dir string, skip func(path string) bool) (files []File, err error) {
	err = fs.WalkDir(fsys, dir, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != dir && isForeign(entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && isMarkdown(file) && (skip == nil || !skip(file)):
			files = append(files, File{file, guessRole(fsys, dir, file)})
		}
		return nil
	})
	if err != nil {
		return nil, unlisted(dir, err)
	}
	if len(files) == 0 {
		return nil, &preflight.Error{Message: dir + " holds no Markdown file", Hint: "name the folder of the specs"}
	}
	for i, file := range files {
		// Beside a list of features or requirements, spec.md says how they are built.
		if file.Role == Requirements && strings.EqualFold(path.Base(file.Path), "spec.md") {
			isList := func(other File) bool {
				// Only its name can say so. A title such as "Backend requirements" is that of an appendix.
				role := roleOf(strings.TrimSuffix(path.Base(other.Path), path.Ext(other.Path)))
				lists := role == Features || role == Requirements
				return lists && other.Path != file.Path && path.Dir(other.Path) == path.Dir(file.Path)
			}
			if slices.ContainsFunc(files, isList) {
				files[i].Role = Design
			}
		}
	}
	return inOrder(files), nil
}

func unlisted(name string, err error) error {
	return &preflight.Error{Message: fmt.Sprintf("cannot list %s: %v", name, err), Hint: "name a readable folder"}
}

// isForeign reports whether a folder holds a tool's files or another project's.
func isForeign(name string) bool {
	return name == "node_modules" || name == "vendor" || name[0] == '.' && name != ".kiro" && name != ".taskmaster"
}

func guessRole(fsys fs.FS, dir, file string) Role {
	name := strings.TrimSuffix(file, path.Ext(file))
	// A feature may be called "reports" or "sessions", so its name says nothing. The length stays, for the cut below.
	for _, at := range featureName().FindAllStringSubmatchIndex(name, -1) {
		if !strings.HasPrefix(strings.ToLower(name[at[2]:]), "archive") {
			name = name[:at[2]] + strings.Repeat("x", at[3]-at[2]) + name[at[3]:]
		}
	}
	role := roleOf(name[len(file)-len(strings.TrimPrefix(file, dir+"/")):])
	// The folder's own name counts, as in "audit docs/stories", but whoever names an archive wants it read.
	if whole := roleOf(name); role == Further && whole.Audited() {
		role = whole
	}
	if role != Further {
		return role
	}
	data, _ := fs.ReadFile(fsys, file) // reading it for the audit reports the error
	if title := firstHeading().FindSubmatch(textfile.Decode(data[:min(len(data), 2048)])); title != nil {
		if role := roleOf(strings.ReplaceAll(string(title[1]), "/", " ")); role.Audited() {
			return role
		}
	}
	return Further
}
