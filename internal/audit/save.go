package audit

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/preflight/preflight/internal/audit/edit"
	"github.com/preflight/preflight/internal/audit/record"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/markdown"
)

// save brings the disk up to date, and touches no file that is. The state goes first and
// lists what is to follow, so that a run that is killed is finished by the next.
func (s *Session) save() error {
	var report, body []byte
	var err error
	// An audit of a folder keeps no report, and nothing at all before its first verdict.
	if s.project.folder == "" {
		report, body, err = s.newReport()
		if err != nil {
			return err
		}
	} else if s.state.Pending == nil || s.lock == nil {
		return nil
	}
	if pending := s.state.Pending; pending != nil && len(pending.Rows) > 0 {
		_, pending.Seen, err = s.readLog(pending.Rows[0])
		if err != nil {
			return err
		}
	}
	if err := s.writeState(); err != nil {
		return err
	}
	if s.state.Pending != nil {
		if err := s.finish(); err != nil {
			return err
		}
		s.judge() // for its notes
	}
	s.report = body
	if report == nil {
		return nil
	}
	return s.project.write(s.project.reportPath, report)
}

// newReport returns the report's file, or nil if that is up to date, and our part of it.
func (s *Session) newReport() (report, body []byte, err error) {
	old, err := s.project.readIfThere(s.project.reportPath)
	if err != nil {
		return nil, nil, err
	}
	write := func(out *bytes.Buffer) { s.scribe.Report(out, s.whole) }
	if frame, untouched := record.FrameOf(old); untouched {
		releaseIfLarge(len(s.whole.Entries))
		report, body = frame.Fill(write)
		return report, body, nil
	}
	var out bytes.Buffer
	write(&out)
	report, err = record.Report(old, out.String(), string(s.report))
	if err != nil {
		return nil, nil, unreadable(s.project.reportPath, err)
	}
	if bytes.Equal(report, old) {
		report = nil
	}
	return report, out.Bytes(), nil
}

func (s *Session) writeState() error {
	s.state.Version = state.Version
	data := s.state.Encode()
	if bytes.Equal(data, s.saved) || s.saved != nil && contentID(data) == contentID(s.saved) {
		return nil
	}
	if bytes.Contains(s.saved, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	err := s.project.write(s.project.statePath, data)
	if err == nil {
		s.saved = data
	}
	return err
}

func (s *Session) readLog(row string) (log []byte, count int, err error) {
	log, err = s.project.readIfThere(s.project.logPath)
	if err != nil {
		return nil, 0, err
	}
	count, err = record.Count(log, row)
	if err != nil {
		return nil, 0, unreadable(s.project.logPath, err)
	}
	return log, count, nil
}

// finish does what the saved state lists, as far as it is not done.
func (s *Session) finish() error {
	pending := s.state.Pending
	if err := s.finishEdits(pending.Edits); err != nil {
		return err
	}
	for _, adr := range pending.ADRs {
		if !fsutil.Exists(s.project.abs(adr.File)) {
			if err := s.project.write(adr.File, []byte(adr.Text)); err != nil {
				return err
			}
		}
	}
	if len(pending.Rows) > 0 {
		log, count, err := s.readLog(pending.Rows[0])
		if err == nil && count <= pending.Seen {
			log, err = record.Append(log, pending.Rows)
			if err == nil {
				err = s.project.write(s.project.logPath, log)
			}
		}
		if err != nil {
			return err
		}
	}
	s.state.Pending = nil
	return s.writeState()
}

// finishEdits writes each document once. One that someone else has changed meanwhile is left alone.
func (s *Session) finishEdits(edits []state.Edit) error {
	done := map[string]bool{}
	for _, first := range edits {
		if done[first.File] {
			continue
		}
		done[first.File] = true
		old, err := s.project.readIfThere(first.File)
		if err != nil {
			return err
		}
		data, wanted := old, ""
		for _, e := range edits {
			if e.File != first.File {
				continue
			}
			wanted = e.To
			if contentID(data) == e.From {
				document, err := markdown.Decode(data)
				if err == nil {
					data, err = edit.Apply(document, e.Splices)
				}
				if err != nil {
					return unreadable(e.File, err)
				}
			}
		}
		if contentID(append([]byte{}, data...)) != wanted {
			s.note(first.File, "it was changed while a verdict was being saved, and is left as it is; "+
				"what the verdict did not reach is asked again")
		} else if !bytes.Equal(data, old) {
			if err := s.project.write(first.File, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// addADR numbers a verdict's record after those on disk, and those that are yet to be written.
func (s *Session) addADR(event *Event, verdict *state.Record) {
	var names []string
	dir := fsutil.Real(s.project.abs(s.project.adrDir))
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil {
			names = append(names, entry.Name())
		}
		return nil
	})
	for _, adr := range s.pending().ADRs {
		names = append(names, path.Base(adr.File))
	}
	title := event.Entry.Message()
	if event.Verdict.Edits() && !event.Entry.IsFinding() {
		// In a listing of the folder, the bare claim would read as the decision.
		title = event.Verdict.String() + " " + title
	}
	var name string
	event.ADR, name = record.NextADR(names, title)
	adr := state.ADR{File: path.Join(s.project.adrDir, name), Text: s.scribe.ADR(event)}
	verdict.ADR = event.ADR
	s.pending().ADRs = append(s.pending().ADRs, adr)
	for _, e := range event.Settles {
		e.record.ADR = event.ADR
	}
	s.state.Changes = append(s.state.Changes, state.Change{File: adr.File, To: contentID([]byte(adr.Text))})
}
