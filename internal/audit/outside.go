package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// outsider is the project's own command: its extractor or its reviewer.
type outsider struct {
	name, script string
	timeout      time.Duration
}

// answerReader takes in what a command printed. The failure, if any, is its exit code, which the answer may explain.
type answerReader func(answer []byte, failure error) error

// ask runs a command on a request. A good answer is kept, until the command or a file that it names changes.
func (s *Session) ask(ctx context.Context, o outsider, request []byte, read answerReader) error {
	key := []string{"version 1", o.script, string(request)}
	for _, word := range shell.Inspect(o.script).Words {
		if !filepath.IsAbs(word) {
			word = s.project.abs(word)
		}
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() {
			sum, _ := fsutil.FileSHA256(word, io.Discard)
			key = append(key, sum)
		}
	}
	cache, cacheErr := cachedir.Folder(s.options.Env, "audit", s.project.root)
	kept := filepath.Join(cache, fsutil.NewDigest(key...).String())
	if answer, err := os.ReadFile(kept); cacheErr == nil && err == nil {
		_ = os.Chtimes(kept, time.Now(), time.Now())
		return o.explain(read(answer, nil))
	}
	run, err := command.Run(ctx, command.Spec{
		Script: o.script, Timeout: o.timeout, Dir: s.project.root, Env: s.options.Env,
		Stdin: string(request) + "\n", MaxStdout: review.MaxAnswer,
	})
	var failure error
	switch {
	case err != nil:
		return errors.Join(ctx.Err(), o.explain(fmt.Errorf("cannot start: %w", err)))
	case run.Exit.TimedOut:
		return o.explain(fmt.Errorf("took longer than its %s_timeout of %s", o.name, words.Duration(o.timeout)))
	case len(run.Stdout) > review.MaxAnswer:
		return o.explain(errors.New("printed more than " + words.Size(review.MaxAnswer)))
	case !run.Exit.OK():
		stderr := strings.TrimSpace(string(run.Stderr))
		lastLine := words.Clip(stderr[strings.LastIndexByte(stderr, '\n')+1:], 300)
		failure = fmt.Errorf("exited with code %d: %s", run.Exit.Code, cmp.Or(lastLine, "it said nothing"))
	}
	err = read(run.Stdout, failure)
	if err == nil && failure == nil && cacheErr == nil {
		forgetOld(cache)
		_ = textfile.WriteAtomic(kept, 0o600, run.Stdout)
	}
	return o.explain(err)
}

func (o outsider) explain(err error) error {
	if err == nil {
		return nil
	}
	return refusal(fmt.Sprintf("the %s %v", o.name, err), "it is set under [audit] in preflight.toml")
}

func unreadableAnswer(err error) error {
	return fmt.Errorf("gave an answer that cannot be read: %w", err)
}

// forgetOld removes the answers that were not used for a month.
func forgetOld(cache string) {
	for _, name := range fsutil.Names(cache) {
		if info, err := os.Stat(filepath.Join(cache, name)); err == nil && time.Since(info.ModTime()) > 30*24*time.Hour {
			_ = os.Remove(filepath.Join(cache, name))
		}
	}
}

// runExtractor asks for more statements.
func (s *Session) runExtractor(ctx context.Context) error {
	type document struct {
		File string `json:"file"`
		Text string `json:"text"`
	}
	request := struct {
		Version    int                  `json:"version"`
		Documents  []document           `json:"documents"`
		Statements []statement.Proposal `json:"statements"`
	}{Version: 1, Statements: []statement.Proposal{}}
	for _, d := range s.documents() {
		if !d.Role.Audited() {
			continue
		}
		request.Documents = append(request.Documents, document{d.Path, d.Markdown.Text()})
		for _, st := range statement.Extract(d, nil) {
			known := statement.Proposal{File: d.Path, Quote: st.Quote(), Line: st.From.Line, Kind: st.Kind}
			request.Statements = append(request.Statements, known)
		}
	}
	data, _ := json.Marshal(request) // strings and numbers cannot fail
	extractor := outsider{"extractor", s.project.settings.Extractor, s.project.settings.ExtractorTimeout}
	return s.ask(ctx, extractor, data, func(data []byte, failure error) error {
		var answer struct{ Statements []statement.Proposal }
		text := strings.TrimSpace(string(textfile.Decode(data)))
		if strings.HasPrefix(text, "[") {
			text = `{"statements":` + text + "}"
		}
		switch err := json.Unmarshal([]byte(text), &answer); {
		case failure != nil:
			return failure
		case err != nil:
			return unreadableAnswer(err)
		case answer.Statements == nil:
			return unreadableAnswer(errors.New(`it has no list "statements"`))
		}
		s.proposals = map[string][]statement.Proposal{}
		for _, proposal := range answer.Statements {
			s.propose(proposal)
		}
		return nil
	})
}

func (s *Session) propose(p statement.Proposal) {
	f := s.file(path.Clean(p.File))
	if f == nil || !f.doc.Role.Audited() {
		s.note("", "the extractor's quote %q is refused: %q is no audited document", words.Clip(p.Quote, 100), p.File)
		return
	}
	if _, _, err := statement.Locate(f.doc, p.Quote, p.Line); err != nil {
		s.note(f.doc.Path, "the extractor's statement is refused: %v", err)
		return
	}
	p.Kind = statement.Kind(strings.ToLower(strings.TrimSpace(string(p.Kind))))
	if !slices.Contains(statement.Kinds, p.Kind) {
		p.Kind = statement.Assumption
	}
	s.proposals[f.doc.Path] = append(s.proposals[f.doc.Path], p)
}
