package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	stateFormat = 1
	statePrefix = "\n<!-- preflight-state "
)

// state is the last line of a document: what it was written from. It travels
// with the document, so that any clone can tell whether that still holds.
type state struct {
	Format  int    `json:"format"`
	Verdict string `json:"verdict"`
	// PRD is the PRD's file name, and Section has a line for each that was named.
	PRD     string `json:"prd"`
	Section string `json:"section"`
	// Code is a digest of the verified tree, and Disk of the tracked files as
	// they then were on disk. Neither covers the PRD, its maps or our own files.
	Code string `json:"code"`
	Disk string `json:"disk"`
	// Inputs and Logs hold digests by path from the document's folder.
	Inputs map[string]string `json:"inputs"`
	Logs   map[string]string `json:"logs"`
}

// The parts of a document's key that are not files. No path starts with a NUL.
const (
	codePart = "\x00code"
	diskPart = "\x00disk"
)

// key is all that the document depends on.
func (s *state) key() key.Key {
	k := key.Key{Portable: key.Parts{codePart: s.Code}, Machine: key.Parts{diskPart: s.Disk}}
	maps.Copy(k.Portable, s.Inputs)
	maps.Copy(k.Machine, s.Logs)
	return k
}

// readState returns a document's state; its format is zero if it has none.
func readState(file prd.File) state {
	var s state
	at := bytes.LastIndex(file.Text, []byte(statePrefix))
	if at < 0 || json.NewDecoder(bytes.NewReader(file.Text[at+len(statePrefix):])).Decode(&s) != nil {
		return state{}
	}
	return s
}

// document is the verification document of one PRD. It need not exist yet.
type document struct {
	root, path    string
	slug, section string
	input         prd.Input
}

// openDocument reads a PRD and its maps.
func openDocument(root string, request Request) (*document, error) {
	d := &document{root: root, section: strings.Join(slices.Sorted(slices.Values(request.Sections)), "\n")}
	var err error
	if d.input.PRD, err = prd.ReadFile(root, request.path(request.PRD)); err != nil {
		return nil, err
	}
	if d.input.PRD.Text == nil {
		const hint = "name the PRD, as in preflight verify docs/login.md"
		return nil, &preflight.Error{Message: "there is no file " + request.path(request.PRD), Hint: hint}
	}
	d.slug = slugOf(d.input.PRD.Path)
	d.path = d.follow(d.slug + own.DocumentSuffix)
	d.input.Beside, err = prd.ReadFile(root, d.follow(d.slug+claimid.MapSuffix))
	if err != nil || request.Map == "" {
		return d, err
	}
	given, err := prd.ReadFile(root, request.path(request.Map))
	if given.Path != d.input.Beside.Path {
		d.input.Given = given
	}
	return d, err
}

// slugOf keeps to the slug in use for a PRD that is named after the
// repository's own folder, since each clone and worktree has another.
func slugOf(file string) string {
	slug := prd.Slug(filepath.ToSlash(file))
	dir, name := filepath.Split(file)
	has := func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) }
	namedByFolder := prd.Slug("/one/"+name) != prd.Slug("/other/"+name)
	if !namedByFolder || !has(".git") || has(slug+claimid.MapSuffix) {
		return slug
	}
	entries, _ := os.ReadDir(dir)
	var unowned []string
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), own.DocumentSuffix); ok {
			other, _ := prd.ReadFile(dir, filepath.Join(dir, entry.Name()))
			if readState(other).PRD == name {
				return stem
			}
		}
		stem, isMap := strings.CutSuffix(entry.Name(), claimid.MapSuffix)
		if isMap && (!has(stem+".md") || stem+".md" == name) {
			unowned = append(unowned, stem)
		}
	}
	if len(unowned) == 1 {
		return unowned[0]
	}
	return slug
}

// link returns a path as seen from the document's folder, and follow does the reverse.
func (d *document) link(file string) string {
	if rel, err := filepath.Rel(filepath.Dir(d.input.PRD.Path), file); err == nil {
		file = rel
	}
	return filepath.ToSlash(file)
}

func (d *document) follow(link string) string {
	return filepath.Join(filepath.Dir(d.input.PRD.Path), filepath.FromSlash(link))
}

// inRepository returns a link as seen from the root of the repository.
func (d *document) inRepository(link string) string {
	name, _ := fsutil.Within(d.root, d.follow(link))
	return filepath.ToSlash(name)
}

// digestCode fills in the digests of a tree and of the tracked files on disk.
func (d *document) digestCode(ctx context.Context, repo *git.Repo, tree string, s *state) error {
	var except []string
	for link := range s.Inputs {
		except = append(except, d.inRepository(link))
	}
	for log := range s.Logs {
		// These may be the user's own, with our rules added. All logs have one folder.
		dir := d.inRepository(path.Dir(log))
		except = append(except, path.Join(dir, ".gitignore"), path.Join(dir, ".gitattributes"))
		break
	}
	scratch, err := store.For(repo).Scratch()
	if err != nil {
		return err
	}
	onDisk, err := repo.TrackedTree(ctx, scratch)
	if err != nil {
		return err
	}
	s.Disk, err = own.CodeID(ctx, repo, onDisk, except...)
	s.Code = s.Disk
	if err == nil && onDisk != tree {
		s.Code, err = own.CodeID(ctx, repo, tree, except...)
	}
	return err
}

// checkPlace refuses to go on if the document's place holds a file of the user's, or another PRD's document.
func (d *document) checkPlace() error {
	file, err := prd.ReadFile(d.root, d.path)
	if err != nil || file.Text == nil {
		return err
	}
	dir, name := filepath.Split(file.Path)
	if !own.OnDisk(dir, name) {
		return &preflight.Error{
			Message: name + " is there already, and preflight did not write it",
			Hint:    "rename or delete it; the verification document goes there",
		}
	}
	owner := readState(file).PRD
	if owner != "" && !strings.EqualFold(owner, filepath.Base(d.input.PRD.Path)) && fsutil.Exists(d.follow(owner)) {
		return &preflight.Error{
			Message: fmt.Sprintf("%s is the verification of %s, which has the same slug and so the same map",
				name, owner),
			Hint: "give one of the two PRDs a name of its own",
		}
	}
	return nil
}

// write writes the document for a report, with the state after its text.
func (d *document) write(
	ctx context.Context, repo *git.Repo, report *preflight.Report, logs map[string]string, text string,
) error {
	s := state{
		Format: stateFormat, Verdict: report.Verdict().String(),
		PRD: filepath.Base(d.input.PRD.Path), Section: d.section,
		Inputs: map[string]string{}, Logs: map[string]string{},
	}
	for _, file := range d.input.Files() {
		s.Inputs[d.link(file.Path)] = file.Digest()
	}
	for log, digest := range logs {
		s.Logs[d.link(log)] = digest
	}
	if err := d.digestCode(ctx, repo, report.Subjects[0].Tree, &s); err != nil {
		return err
	}
	line, err := json.Marshal(s) // it escapes >, so nothing in it ends the comment
	if err != nil {
		return err
	}
	if err := d.checkPlace(); err != nil {
		return err
	}
	return textfile.Replace(fsutil.Real(d.path), []byte(text+statePrefix), line, []byte(" -->\n"))
}

// recordedSections returns the sections that were named when the document was written.
func (d *document) recordedSections() []string {
	file, _ := prd.ReadFile(d.root, d.path) // changes reports a fault
	return strings.FieldsFunc(readState(file).Section, func(r rune) bool { return r == '\n' })
}

// changes lists why the document no longer speaks of a tree, and returns the verdict that it records.
func (d *document) changes(
	ctx context.Context, repo *git.Repo, tree string,
) (reasons []preflight.Finding, verdict string, err error) {
	file, err := prd.ReadFile(d.root, d.path)
	recorded := readState(file)
	switch {
	case err != nil:
		return nil, "", err
	case file.Text == nil:
		return []preflight.Finding{{File: file.Name, Message: "has not been written"}}, "", nil
	case recorded.Format < 1:
		return []preflight.Finding{{File: file.Name, Message: "does not say what it was written from"}}, "", nil
	case recorded.Format > stateFormat:
		message := fmt.Sprintf("%s has format %d, from a later preflight", file.Name, recorded.Format)
		return nil, "", &preflight.Error{Message: message, Hint: "upgrade preflight"}
	}
	if d.section != "" && !strings.EqualFold(d.section, recorded.Section) {
		reasons = append(reasons, preflight.Finding{File: file.Name, Message: "is not about that section"})
	}
	now, err := d.stateNow(ctx, repo, tree, &recorded)
	if err != nil {
		return nil, "", err
	}
	changed := key.Changes(recorded.key(), now.key())
	for _, part := range changed {
		// Once the committed code has changed, its state on disk is beside the point.
		if part != diskPart || !slices.Contains(changed, codePart) {
			reasons = append(reasons, d.describe(part, &recorded, now))
		}
	}
	return reasons, recorded.Verdict, nil
}

// stateNow looks again at all that a recorded state names, and at the maps in use now.
func (d *document) stateNow(ctx context.Context, repo *git.Repo, tree string, recorded *state) (*state, error) {
	now := &state{Inputs: map[string]string{}, Logs: map[string]string{}}
	for link := range recorded.Inputs {
		file, err := prd.ReadFile(d.root, d.follow(link))
		if err != nil {
			return nil, err
		}
		now.Inputs[link] = file.Digest()
	}
	for link := range recorded.Logs {
		now.Logs[link], _ = fsutil.FileSHA256(d.follow(link), io.Discard)
	}
	if err := d.digestCode(ctx, repo, tree, now); err != nil {
		return nil, err
	}
	// Edits that were on disk at the time may since have been dropped.
	if now.Disk == recorded.Code {
		now.Disk = recorded.Disk
	}
	for _, file := range d.input.Files() {
		now.Inputs[d.link(file.Path)] = file.Digest()
	}
	return now, nil
}

func (d *document) describe(part string, recorded, now *state) preflight.Finding {
	_, isLog := recorded.Logs[part]
	_, wasInput := recorded.Inputs[part]
	message := "is not what the document was written from"
	switch {
	case part == codePart:
		return preflight.Finding{Message: "the committed code has changed"}
	case part == diskPart:
		return preflight.Finding{Message: "the code has edits that are not committed"}
	case isLog && now.Logs[part] == "":
		message = "is missing"
	case isLog:
		message = "has been altered"
	case wasInput:
		message = "has changed"
	}
	return preflight.Finding{File: d.inRepository(part), Message: message}
}
