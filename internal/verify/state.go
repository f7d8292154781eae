package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

const (
	stateFormat = 1
	statePrefix = "\n<!-- preflight-state "
)

// State is the last line of a document: what it was written from. It travels
// with the document, so that any clone can tell whether that still holds.
type State struct {
	Format  int    `json:"format"`
	Verdict string `json:"verdict"`
	// Code is a digest of the verified tree, and Disk of the tracked files as
	// they then were on disk. Neither covers the PRD, its maps or our own files.
	Code string `json:"code"`
	Disk string `json:"disk"`
	// Inputs and Logs hold digests by path from the document's folder.
	Inputs map[string]string `json:"inputs"`
	Logs   map[string]string `json:"logs"`
}

// Link returns a path as seen from the document's folder.
func (in *Input) Link(path string) string {
	if rel, err := filepath.Rel(filepath.Dir(in.PRD.Path), path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func (in *Input) follow(link string) string {
	return filepath.Join(filepath.Dir(in.PRD.Path), filepath.FromSlash(link))
}

// codeIDs returns the digests of a tree and of the tracked files on disk.
func codeIDs(ctx context.Context, repo *git.Repo, tree string, inputs []File) (code, disk string, err error) {
	var except []string
	for _, file := range inputs {
		except = append(except, file.Name)
	}
	scratch, err := store.Open(repo.CommonDir).Scratch()
	if err != nil {
		return "", "", err
	}
	onDisk, err := repo.TrackedTree(ctx, scratch)
	if err == nil {
		disk, err = own.CodeID(ctx, repo, onDisk, except...)
	}
	if code = disk; err == nil && onDisk != tree {
		code, err = own.CodeID(ctx, repo, tree, except...)
	}
	return code, disk, err
}

// CheckDocument refuses to go on if the document's place holds a file of the user's.
func (in *Input) CheckDocument() error {
	path := in.DocumentPath()
	if !fsutil.Exists(path) || own.OnDisk(filepath.Dir(path), filepath.Base(path)) {
		return nil
	}
	return &preflight.Error{
		Message: filepath.Base(path) + " is there already, and preflight did not write it",
		Hint:    "rename or delete it; the verification document goes there",
	}
}

// WriteDocument writes the document for a report, with the state after its text.
func (in *Input) WriteDocument(ctx context.Context, repo *git.Repo, report *preflight.Report, logs map[string]string, text string) error {
	state := State{Format: stateFormat, Verdict: report.Verdict().String(), Inputs: map[string]string{}, Logs: map[string]string{}}
	var err error
	if state.Code, state.Disk, err = codeIDs(ctx, repo, report.Subjects[0].Tree, in.Files()); err != nil {
		return err
	}
	for _, file := range in.Files() {
		state.Inputs[in.Link(file.Path)] = file.digest()
	}
	for path, digest := range logs {
		state.Logs[in.Link(path)] = digest
	}
	line, err := json.Marshal(state) // it escapes >, so nothing in it ends the comment
	if err == nil {
		err = in.CheckDocument()
	}
	if err != nil {
		return err
	}
	return replaceFile(in.DocumentPath(), []byte(text+statePrefix), line, []byte(" -->\n"))
}

// Stale lists why the document no longer speaks of the code as it is, and
// returns the verdict that it records.
func (in *Input) Stale(ctx context.Context, repo *git.Repo, tree string) (reasons []preflight.Finding, verdict string, err error) {
	document, err := readFile(in.Root, in.DocumentPath())
	if err != nil {
		return nil, "", err
	}
	add := func(file, message string) { reasons = append(reasons, preflight.Finding{File: file, Message: message}) }
	var state State
	at := bytes.LastIndex(document.Text, []byte(statePrefix))
	switch {
	case document.Text == nil:
		add(document.Name, "has not been written")
		return reasons, "", nil
	case at < 0, json.NewDecoder(bytes.NewReader(document.Text[at+len(statePrefix):])).Decode(&state) != nil, state.Format < 1:
		add(document.Name, "does not say what it was written from")
		return reasons, "", nil
	case state.Format > stateFormat:
		return nil, "", &preflight.Error{Message: fmt.Sprintf("%s has format %d, from a later preflight", document.Name, state.Format), Hint: "upgrade preflight"}
	}

	for _, file := range in.Files() {
		if _, recorded := state.Inputs[in.Link(file.Path)]; !recorded {
			add(file.Name, "is not what the document was written from")
		}
	}
	var inputs []File
	for _, link := range slices.Sorted(maps.Keys(state.Inputs)) {
		file, err := readFile(in.Root, in.follow(link))
		if err != nil {
			return nil, "", err
		}
		if inputs = append(inputs, file); file.digest() != state.Inputs[link] {
			add(file.Name, "has changed")
		}
	}
	switch code, disk, err := codeIDs(ctx, repo, tree, inputs); {
	case err != nil:
		return nil, "", err
	case code != state.Code:
		add("", "the committed code has changed")
	case disk != state.Code && disk != state.Disk:
		add("", "the code has edits that are not committed")
	}
	for _, link := range slices.Sorted(maps.Keys(state.Logs)) {
		path := in.follow(link)
		name, _ := fsutil.Within(in.Root, path)
		if digest, err := fsutil.FileSHA256(path, io.Discard); err != nil {
			add(filepath.ToSlash(name), "is missing")
		} else if digest != state.Logs[link] {
			add(filepath.ToSlash(name), "has been altered")
		}
	}
	return reasons, state.Verdict, nil
}
