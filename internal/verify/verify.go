// Package verify is the verify command: it proves a PRD's criteria, and keeps
// the document and the logs that this leaves.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

// Request names a PRD. Its paths are as the user typed them, from Dir.
type Request struct {
	Dir                   string
	PRD, Map, EvidenceDir string
	// Sections are the headings that the user named.
	Sections []string
}

func (r Request) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Dir, name)
}

// commandLine verifies the same PRD.
func (r Request) commandLine() string {
	args := []string{"preflight", "verify", r.PRD}
	for _, flag := range [][2]string{{"--map", r.Map}, {"--evidence-dir", r.EvidenceDir}} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	for _, section := range r.Sections {
		args = append(args, "--section", section)
	}
	return shell.Join(args...)
}

// read opens the PRD and reads its criteria.
func (r Request) read(root string) (*document, *prd.Document, error) {
	doc, err := openDocument(root, r)
	if err != nil {
		return nil, nil, err
	}
	read, err := prd.Read(doc.input.PRD.Text, r.Sections...)
	if cause := engine.Explain(err); cause != nil {
		return nil, nil, &preflight.Error{Message: r.PRD + ": " + cause.Message, Hint: cause.Hint}
	}
	return doc, read, nil
}

// List shows the criteria that were read, or starts a map for them. It needs no repository.
func List(request Request, writeMap bool) (render.View, error) {
	here, err := filepath.Abs(request.Dir)
	if err != nil {
		return render.View{}, err
	}
	doc, read, err := request.read(fsutil.Real(here))
	if err != nil {
		return render.View{}, err
	}
	var written prd.File
	view := render.View{
		Verdict: preflight.VerdictPass,
		Text:    func(w io.Writer, style render.Style) error { return writeCriteria(w, request.PRD, read, style) },
		JSON:    func(w io.Writer) error { return writeCriteriaJSON(w, read, written.Path) },
	}
	if writeMap {
		written, err = doc.input.WriteSkeleton(read.Criteria)
		const then = ". Give each of its criteria a command, then run "
		view.Text = render.Lines("Wrote " + written.Name + then + request.commandLine())
	}
	return view, err
}

// Run verifies a PRD, and writes the logs and the document.
func Run(
	ctx context.Context, repo *git.Repo, request Request, options engine.Options, resolve engine.Resolve,
) (render.View, error) {
	if err := repo.NeedRoot(); err != nil {
		return render.View{}, err
	}
	doc, read, err := request.read(repo.Root)
	if err == nil {
		err = doc.checkPlace()
	}
	if err != nil {
		return render.View{}, err
	}
	usual := filepath.Join(repo.Root, ".verify", doc.slug)
	logsDir, err := filepath.Abs(cmp.Or(request.path(request.EvidenceDir), usual))
	if err != nil {
		return render.View{}, err
	}
	logsDir = fsutil.Real(logsDir)
	if logsDir == repo.Root {
		const hint = "--evidence-dir is the repository root"
		return render.View{}, &preflight.Error{Message: hint, Hint: "name a folder for the logs alone"}
	}
	report := engine.Do(ctx, repo, options, resolve, func(scope *engine.Scope) ([]preflight.Result, error) {
		return prd.Verify(ctx, scope, &doc.input, read)
	})
	view := render.ViewOf(report)
	if report.Error != nil {
		return view, nil
	}
	view.Text = func(w io.Writer, style render.Style) error {
		if err := render.Text(w, report, style); err != nil {
			return err
		}
		lines := []string{tally(report) + ". Wrote " + style.Path(doc.path)}
		if step := nextStep(report); step != "" {
			lines = append(lines, "Next: "+step)
		}
		return render.Lines(lines...)(w, style)
	}
	return view, save(ctx, repo, report, doc, cmp.Or(read.Title, doc.slug), logsDir)
}

// save writes the logs first, so that the document never cites one that is not there.
func save(ctx context.Context, repo *git.Repo, report *preflight.Report, doc *document, title, logsDir string) error {
	logs, err := exportLogs(report, store.For(repo), logsDir)
	if err != nil {
		return err
	}
	if paths := slices.Sorted(maps.Keys(logs)); len(paths) > 0 {
		name, inside := fsutil.Within(repo.Root, paths[0])
		if inside && repo.Ignored(ctx, filepath.ToSlash(name)) {
			const ignored = "git ignores the logs' folder, so a committed document would cite logs that others lack; " +
				"choose another with --evidence-dir"
			addNotice(report, prd.NoticeID, ignored)
		}
	}
	return doc.write(ctx, repo, report, logs, markdownOf(report, doc, title, time.Now()))
}

func addNotice(report *preflight.Report, id, message string) {
	report.Notices = append(report.Notices, preflight.Issue{Check: id, Finding: preflight.Finding{Message: message}})
}

// Stale runs nothing, and fails if the document no longer speaks of a revision.
func Stale(ctx context.Context, repo *git.Repo, request Request, rev string) (render.View, error) {
	if err := repo.NeedRoot(); err != nil {
		return render.View{}, err
	}
	doc, err := openDocument(repo.Root, request)
	if err != nil {
		return render.View{}, err
	}
	commit, err := findCommit(repo, rev)
	if err != nil {
		return render.View{}, err
	}
	reasons, verdict, err := doc.changes(ctx, repo, commit.Tree)
	if err != nil {
		return render.View{}, err
	}
	compared := filepath.Base(doc.path) + " against " + rev + " (" + git.Short(commit.ID) + ")"
	judged := preflight.Subject{Ref: rev, Commit: commit.ID, Tree: commit.Tree, Compared: compared}
	report := &preflight.Report{Subjects: []preflight.Subject{judged}}
	result := preflight.Result{ID: "fresh", Title: "The verification still holds"}
	if len(reasons) > 0 {
		result.Status, result.Reason = preflight.Fail, "the verification is stale"
		result.Findings = reasons
		result.Rerun = request.commandLine()
	} else {
		result.Status, result.Reason = preflight.Pass, "nothing has changed since its verdict of "+verdict
	}
	report.Results = []preflight.Result{result}
	view := render.ViewOf(report)
	if len(reasons) > 0 || verdict == preflight.VerdictPass.String() {
		return view, nil
	}
	// The exit code answers only whether the document is fresh. No output may read as a pass.
	warning := "the document is up to date, but its verdict is " + verdict
	addNotice(report, result.ID, warning)
	recorded := preflight.Result{
		ID: "verdict", Title: "The verification passed", Status: preflight.Fail, Reason: warning,
	}
	if verdict == preflight.VerdictPartial.String() {
		recorded.Status = preflight.NotRun
	}
	report.Results = append(report.Results, recorded)
	view.Text = func(w io.Writer, style render.Style) error {
		p := &render.Page{Style: style}
		p.Line(p.Paint(render.Strong, "preflight: "), render.Safe(compared))
		p.Line(p.Paint(render.Bad, report.Verdict().String()), ": ", render.Safe(warning))
		return p.Flush(w)
	}
	return view, nil
}

func findCommit(repo *git.Repo, rev string) (git.Commit, error) {
	id, err := repo.Resolve(rev + "^{commit}")
	if err == nil && id == "" {
		const hint = "commit the work first; only a committed tree is verified"
		err = &preflight.Error{Message: fmt.Sprintf("there is no commit %q here", rev), Hint: hint}
	}
	if err != nil {
		return git.Commit{}, err
	}
	return repo.Commit(rev)
}
