package git

import (
	"context"
	"strings"
)

// VersionsOf lists the commits that change a file, each after its parents, oldest first.
// They are those that tip has and none of the excluded commits has. Letter case does not matter.
func (r *Repo) VersionsOf(ctx context.Context, file, tip string, excluded []string) ([]string, error) {
	git := r.git.withEnv("GIT_LITERAL_PATHSPECS", "0").withRevisions([]string{tip}, excluded)
	// Without --full-history, a merge that keeps one side's file would hide the other side.
	out, err := git.output(ctx, "rev-list", "--full-history", "--topo-order", "--reverse", "--format=%P %H", "--stdin",
		"--", ":(top,icase)"+globSigns.Replace(file))
	var commits []string
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, "commit ") {
			commits = append(commits, strings.Fields(line)...)
		}
	}
	return commits, err
}
