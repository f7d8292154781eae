package audit

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"

	"github.com/preflight/preflight/internal/audit/record"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// Options say what to audit.
type Options struct {
	// Dir is where the command runs. Folder, if set, holds the documents; else the configuration names them.
	Dir, Folder string
	// Since is a revision whose findings and statements are left out.
	Since string
	// Findings leaves the statements out. If nil, they are left out where there are no answers.
	Findings *bool
	Env      proc.Env
}

// Session is an audit that is open for verdicts.
type Session struct {
	options Options
	project *project
	scribe  Scribe
	lock    *textfile.Lock

	files []*file
	// saved is the state's file as it was last read or written.
	saved []byte
	state *state.State

	proposals map[string][]statement.Proposal
	review    *opinion
	before    baseline
	now       *analysis
	// whole is the result with nothing left out. report is what the report on disk probably shows.
	whole  *Result
	report []byte
	// notes are the warnings that no new reading of the documents would give again.
	notes []preflight.Finding
}

// file is a document, which verdicts change before the disk does. id is its [contentID].
type file struct {
	doc *spec.Document
	id  string
}

// Check reads an audit. It takes no lock and writes nothing in the project.
func Check(ctx context.Context, o Options) (*Result, error) {
	s, err := Open(ctx, o, nil)
	if err != nil {
		return nil, err
	}
	return s.Result(), nil
}

// Open reads an audit. With a scribe it takes the lock, and finishes what a killed run had saved.
func Open(ctx context.Context, o Options, scribe Scribe) (s *Session, err error) {
	s = &Session{options: o, scribe: scribe}
	s.project, err = findProject(o)
	if err == nil && scribe != nil {
		s.lock, err = s.project.lock(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := s.begin(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the lock. Every verdict is already saved.
func (s *Session) Close() {
	if s.lock != nil {
		s.lock.Release()
	}
}

func (s *Session) begin(ctx context.Context) error {
	_, err := s.reread()
	if err == nil && s.project.settings.Extractor != "" {
		err = s.runExtractor(ctx)
	}
	if err == nil && s.options.Since != "" {
		s.before, err = s.readBaseline(ctx)
	}
	if err == nil && s.project.settings.Reviewer != "" {
		s.review, err = s.runReviewer(ctx, s.analyse(spec.NewSet(s.documents())))
	}
	if err != nil {
		return err
	}
	if log, _ := s.project.readIfThere(s.project.logPath); s.saved == nil && record.HasOurRows(log) {
		const missing = "it is missing, although %s lists verdicts; until it is back, all is asked again under new ids"
		s.note(s.project.statePath, missing, s.project.logPath)
	}
	s.update(nil)
	if s.lock != nil {
		_ = os.Remove(s.project.tempFile(s.project.statePath))
	}
	return ctx.Err()
}

// Refresh takes in what was changed on disk since it was read.
func (s *Session) Refresh() error {
	changed, err := s.reread()
	if changed && err == nil {
		s.update(nil)
	}
	return err
}

// list finds the documents, which the audit's own report, log and ADRs are not.
func (s *Session) list(fsys fs.FS) ([]spec.File, error) {
	_, adrs := s.state.Changed()
	isOwn := func(file string) bool {
		return file == s.project.reportPath || file == s.project.logPath || slices.Contains(adrs, file)
	}
	if s.project.folder == "" {
		return spec.Configured(fsys, &s.project.settings, isOwn)
	}
	files, err := spec.Discover(fsys, s.project.folder, isOwn)
	if answers := s.project.settings.Answers; answers != "" && err == nil {
		files = slices.DeleteFunc(files, func(f spec.File) bool { return f.Path == answers || f.Role == spec.Decisions })
		files = append(files, spec.File{Path: answers, Role: spec.Decisions})
	}
	if err == nil && !slices.ContainsFunc(files, func(f spec.File) bool { return f.Role.Audited() }) {
		message := fmt.Sprintf("%s holds no spec: %s was taken for %s", s.project.folder, files[0].Path, files[0].Role)
		return nil, refusal(message, "name the folder of the specs")
	}
	return files, err
}

// reread parses only the files that differ from those that we hold.
func (s *Session) reread() (changed bool, err error) {
	data, err := s.project.readIfThere(s.project.statePath)
	if err == nil && (s.state == nil || !bytes.Equal(data, s.saved)) {
		changed, s.state, s.saved = true, &state.State{}, data
		if data != nil {
			s.state, err = state.Parse(s.project.statePath, data)
		}
	}
	if err == nil && s.lock != nil && s.state.Pending != nil {
		err = s.finish()
	}
	if err != nil {
		return false, err
	}
	listed, err := s.list(os.DirFS(s.project.root))
	if err != nil {
		return false, err
	}
	files, size := make([]*file, len(listed)), 0
	for i, name := range listed {
		var data []byte
		if name.Role != spec.Background { // which is only listed
			data, err = s.project.read(name.Path)
		}
		size += len(data)
		boundMemory(size)
		files[i] = s.file(name.Path)
		if err == nil && (files[i] == nil || files[i].doc.Role != name.Role || files[i].id != contentID(data)) {
			files[i], err = parse(name, data)
		}
		if err != nil {
			return false, err
		}
	}
	changed, s.files = changed || !slices.Equal(files, s.files), files
	return changed, nil
}

// boundMemory has the collector keep near what documents of a size need, where it would let the heap double.
func boundMemory(size int) {
	const least, perByte = 112 << 20, 28
	debug.SetMemoryLimit(max(least, perByte*int64(size)))
}

// releaseIfLarge gives back the memory of the analysis, whose scattered gaps would not hold a report.
func releaseIfLarge(entries int) {
	if entries > 10_000 {
		debug.FreeOSMemory()
	}
}

func parse(name spec.File, data []byte) (*file, error) {
	document, err := spec.Read(name.Path, name.Role, data)
	if err != nil {
		return nil, unreadable(name.Path, err)
	}
	// The passages hold all that is needed, but whether the last block is closed.
	blocks := document.Markdown.Blocks
	document.Markdown.Blocks = slices.Clone(blocks[max(len(blocks)-1, 0):])
	return &file{document, contentID(data)}, nil
}

func (s *Session) file(path string) *file {
	return first(s.files, func(f *file) bool { return f.doc.Path == path })
}

func (s *Session) documents() (all []*spec.Document) {
	for _, f := range s.files {
		all = append(all, f.doc)
	}
	return all
}

func (s *Session) note(file, format string, args ...any) {
	if note := (preflight.Finding{File: file, Message: fmt.Sprintf(format, args...)}); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}
