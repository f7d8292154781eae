package progress

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

func (p *project) reportFile() string { return from(p.dir, own.ProgressFile) }

// publish opens the project anew for [project.publish], so that the evidence names the current HEAD.
func publish(ctx context.Context, options Options, o *outcome, ran *execution) error {
	p, err := open(ctx, options)
	if err != nil {
		return err
	}
	defer p.close()
	return p.publish(ctx, o, ran)
}

// publish keeps the latest report as evidence, with what an executor did before it, and writes it into the project.
func (p *project) publish(ctx context.Context, o *outcome, ran *execution) error {
	path, r := p.reportFile(), o.after
	if err := p.mayReplace(path); err != nil {
		return err
	}
	p.exclude(ctx, r)
	if err := p.record(r, ran); err != nil {
		return err
	}
	o.duration = time.Since(o.began)
	if err := textfile.Replace(path, indented(o.stored())); err != nil {
		hint := "make the project folder writable; the report is in " + r.Evidence
		return &preflight.Error{Message: fmt.Sprintf("cannot write %s: %v", path, err), Hint: hint}
	}
	p.prune()
	return nil
}

// mayReplace refuses to overwrite a later version's report, or another file through a symlink.
func (p *project) mayReplace(path string) error {
	old, err := readDocument(path)
	if err == nil && versionOf(old) > schema {
		return tooNew(path, versionOf(old))
	}
	isReport := json.Valid(old) && bytes.Contains(old, []byte(`"progress_detected"`))
	if link := filepath.Join(p.dir, own.ProgressFile); path != link && (err != nil || len(old) > 0 && !isReport) {
		const hint = "remove the link, or point it at an empty file"
		return &preflight.Error{Message: link + " is a link to " + path + ", which is not a report", Hint: hint}
	}
	return nil
}

// exclude keeps the report out of the work that it reports on.
func (p *project) exclude(ctx context.Context, r *Report) {
	if p.repo == nil {
		return
	}
	below, _ := fsutil.Within(p.repo.Root, filepath.Join(p.dir, own.ProgressFile))
	if _, err := own.Exclude(ctx, p.repo, filepath.ToSlash(below)); err != nil {
		name, why := verbatim(own.ProgressFile), verbatim(err.Error())
		r.risk(Unsaved, phrase("cannot make git ignore %s: %s", "无法让 git 忽略 %s：%s", name, why))
	}
}

func (p *project) record(r *Report, ran *execution) error {
	evidence := &preflight.Evidence{
		Check: "progress", Kind: preflight.KindProgress, Title: "Progress in " + p.dir,
		Status: preflight.Fail, Reason: r.Blocker.EN, Started: r.Time, Ended: time.Now(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Version: preflight.Version,
	}
	if r.Detected() {
		evidence.Status, evidence.Reason = preflight.Pass, words.Count(len(r.Deltas), "file")+" changed"
	}
	// The evidence names no tree, since it proves nothing about one.
	if p.evidenceRepo != nil {
		head, _ := p.evidenceRepo.Head()
		evidence.Commit = head.Commit
	}
	output := indented(r.JSON())
	if ran != nil {
		evidence.Command = string(ran.spec.Masker().Mask([]byte(ran.spec.Script)))
		evidence.ExitCode = &ran.exit.Code
		output = fmt.Appendf(output, "\nThe executor's output:\n%s", ran.output)
	}
	if err := p.evidence.WriteLog(evidence, output); err != nil {
		return err
	}
	r.Evidence = p.evidence.LogPath(evidence.ID)
	return p.evidence.Commit(evidence)
}

// writeStatus keeps some lines in the marked block of the status file, which it makes if there is none.
func writeStatus(ctx context.Context, options Options, lines []string) error {
	p, err := open(ctx, options)
	if err != nil {
		return err
	}
	defer p.close()
	lock, err := p.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	path := p.statusFile()
	if err := editStatus(path, lines); err != nil {
		const hint = "fix it, or leave out --write-status; the report is in " + own.ProgressFile
		return &preflight.Error{Message: fmt.Sprintf("cannot write into %s: %v", path, err), Hint: hint}
	}
	return nil
}

// editStatus tries again if the work, which goes on meanwhile, saves the file.
func editStatus(path string, lines []string) (err error) {
	if !fsutil.Exists(filepath.Dir(path)) {
		return errors.New("its folder does not exist")
	}
	const tries = 5
	for try := range tries {
		time.Sleep(time.Duration(try) * 20 * time.Millisecond)
		err = putBlock(path, lines)
		if !errors.Is(err, textfile.ErrChanged) && !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

func putBlock(path string, lines []string) error {
	old, err := readDocument(path)
	info, _ := os.Stat(path)
	switch {
	case err != nil && fsutil.Exists(path):
		return err
	case info != nil && info.Mode().Perm()&0o222 == 0:
		return errors.New("it is read-only")
	case !isProse(path, old):
		return errors.New("it is neither Markdown nor plain text, and the block would break it")
	}
	edited, err := tasks.WithBlock(old, lines)
	switch {
	case err != nil || bytes.Equal(edited, old):
		return err
	case info == nil:
		return textfile.Create(path, edited)
	}
	return textfile.Swap(path, old, edited, info.Mode().Perm(), filepath.Dir(path))
}

func isProse(path string, text []byte) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimPrefix(filepath.Base(path), ".")))
	return slices.Contains([]string{"", ".md", ".markdown", ".mdown", ".txt", ".text"}, extension) && !json.Valid(text)
}
