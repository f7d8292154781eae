package cli

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

func (a *program) showCommand() *cobra.Command {
	var raw bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print one piece of evidence, and check its digest",
		Long: `Prints a run's log, and exits 1 if it is missing or does not match its digest.
The start or the end of an id will do. Saved to a file, the output is an
exported log, which preflight replay takes in any clone that has the commit.`,
		Example: `  preflight show 5f0c2a9e
  preflight show 5f0c2a9e --raw > failure.log`,
		Args: app.Exactly(1),
		RunE: a.inRepo(func(_ context.Context, repo *git.Repo, args []string) error {
			return a.showEvidence(store.For(repo), args[0], raw)
		}),
	}
	cmd.Flags().BoolVar(&raw, "raw", false, "print the log's exact bytes, terminal escapes and all")
	return cmd
}

func (a *program) showEvidence(from *store.Store, id string, raw bool) error {
	// A report prints the log's path, so that will do as well.
	evidence, err := from.Find(strings.TrimSuffix(filepath.Base(id), ".log"))
	if err != nil {
		return err
	}
	log, damage := from.Verify(evidence)
	problem := ""
	if damage != nil {
		a.Conclude(preflight.VerdictFail)
		problem = damage.Error()
	}
	if a.WantsJSON() {
		_, output, _ := store.ParseLog(log)
		return render.JSONLine(a.Stdout, struct {
			Schema int `json:"schema"`
			evidenceJSON
			Intact  bool   `json:"intact"`
			Problem string `json:"problem"`
			Output  string `json:"output"`
		}{render.Schema, evidenceJSON{evidence, from.LogPath(evidence.ID)}, damage == nil, problem, string(output)})
	}
	text := string(log)
	if !raw {
		text = render.SafeLines(text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
	}
	if _, err := io.WriteString(a.Stdout, text); err != nil {
		return err
	}
	if damage != nil {
		return render.Error(a.Stderr, damaged(evidence, damage), a.Style(a.Stderr))
	}
	if !a.Quiet {
		_, err = io.WriteString(a.Stderr, "digest ok: sha256 "+evidence.LogSHA256+"\n")
	}
	return err
}

func damaged(evidence *preflight.Evidence, damage error) *preflight.Error {
	return &preflight.Error{
		Message: "the evidence " + evidence.ID + " cannot be trusted: " + damage.Error(),
		Hint:    "it is never reused; preflight check gathers new evidence",
	}
}
