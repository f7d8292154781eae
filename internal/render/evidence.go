package render

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Log writes a line for each piece of evidence.
func Log(w io.Writer, list []*preflight.Evidence) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tSTATUS\tSTAGE\tCOMMIT\tTOOK\tCHECK")
	for _, e := range list {
		commit := git.Short(e.Commit)
		if commit == "" {
			commit = "(none yet)"
		}
		took := words.Duration(e.Ended.Sub(e.Started))
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", e.ID, e.Status, e.Stage, Safe(commit), took,
			Safe(e.Check))
	}
	return table.Flush()
}
