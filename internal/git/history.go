package git

import (
	"context"
	"slices"
	"strings"
)

// MergeBases lists the best common ancestors of two commits; none if their
// histories do not meet in this clone.
func (r *Repo) MergeBases(ctx context.Context, a, b string) ([]string, error) {
	if a == b {
		return []string{a}, nil
	}
	out, err := r.git.output(ctx, "merge-base", "--all", a, b)
	if saidNo(err) {
		return nil, nil
	}
	return strings.Fields(out), err
}

// withRevisions gives rev-list --stdin the commits to start from and those to leave out.
func (r runner) withRevisions(from, not []string) runner {
	lines := slices.Clone(from)
	for _, name := range not {
		lines = append(lines, "^"+name)
	}
	return r.withInput(strings.Join(lines, "\n") + "\n")
}

// Range is the history of one commit less that of others.
type Range struct {
	// Commits are in an order that puts parents first.
	Commits []string
	// Boundary holds the parents of those commits that are outside the range, newest first.
	Boundary []string
}

// Range lists the commits that tip has and none of the excluded commits has.
func (r *Repo) Range(ctx context.Context, tip string, excluded []string) (Range, error) {
	return r.Ranges(ctx, []string{tip}, excluded)
}

// Ranges is [Repo.Range] for all that any of several tips has.
func (r *Repo) Ranges(ctx context.Context, tips, excluded []string) (Range, error) {
	out, err := r.git.withRevisions(tips, excluded).
		output(ctx, "rev-list", "--topo-order", "--reverse", "--boundary", "--stdin", "--")
	var found Range
	for id := range strings.FieldsSeq(out) {
		if outside, ok := strings.CutPrefix(id, "-"); ok {
			found.Boundary = append([]string{outside}, found.Boundary...)
		} else {
			found.Commits = append(found.Commits, id)
		}
	}
	return found, err
}

// FolderWith names a folder of a commit whose content is this tree, or returns "".
func (r *Repo) FolderWith(ctx context.Context, commit, tree string) (string, error) {
	out, err := r.git.output(ctx, "ls-tree", "-r", "-d", "-z", "--full-tree", commit)
	_, rest, _ := strings.Cut(out, " tree "+tree+"\t")
	folder, _, _ := strings.Cut(rest, "\x00")
	return folder, err
}

// VersionsOf lists the commits that change some files, each after its parents, oldest first.
// They are those that tip has and none of the excluded commits has. Letter case does not matter.
func (r *Repo) VersionsOf(ctx context.Context, tip string, excluded []string, files ...string) ([]string, error) {
	git := r.git.withEnv("GIT_LITERAL_PATHSPECS", "0").withRevisions([]string{tip}, excluded)
	// Without --full-history, a merge that keeps one side's file would hide the other side.
	args := []string{"rev-list", "--full-history", "--topo-order", "--reverse", "--format=%P %H", "--stdin", "--"}
	for _, file := range files {
		args = append(args, ":(top,icase)"+globSigns.Replace(file))
	}
	out, err := git.output(ctx, args...)
	var commits []string
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, "commit ") {
			commits = append(commits, strings.Fields(line)...)
		}
	}
	return commits, err
}

// globSigns escapes a path, so that git does not read it as a pattern.
var globSigns = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// PastPaths lists the files that the history of some commits has ever had, as far
// as their names end in one of some texts. Letter case does not matter.
func (r *Repo) PastPaths(ctx context.Context, tips, endings []string) ([]string, error) {
	if len(tips) == 0 || len(endings) == 0 {
		return nil, nil
	}
	// -c shows a file that only a merge added.
	out, err := r.diffHistory(ctx, tips, endings, "-c", "--name-only")
	return slices.Compact(slices.Sorted(slices.Values(records(out)))), err
}

// PastFiles is like [Repo.PastPaths], but lists each version. It leaves out one that only a merge has.
func (r *Repo) PastFiles(ctx context.Context, tips, endings []string) ([]Entry, error) {
	if len(tips) == 0 || len(endings) == 0 {
		return nil, nil
	}
	out, err := r.diffHistory(ctx, tips, endings, "--raw", "--no-abbrev")
	if err != nil {
		return nil, err
	}
	changes, err := parseDiff(out)
	var versions []Entry
	for _, change := range changes {
		if change.New.IsFile() {
			versions = append(versions, change.New)
		}
	}
	return versions, err
}

func (r *Repo) diffHistory(ctx context.Context, tips, endings []string, format ...string) (string, error) {
	commits, err := r.git.withRevisions(tips, nil).output(ctx, "rev-list", "--stdin", "--")
	if err != nil {
		return "", err
	}
	args := strings.Fields("diff-tree --stdin --root -r -z --no-commit-id --no-renames")
	args = slices.Concat(args, format, []string{"--"})
	// Past so many, one walk over all paths is quicker, and fits a command line.
	const maxEndings = 100
	if len(endings) <= maxEndings {
		for _, ending := range endings {
			args = append(args, ":(top,icase)*"+globSigns.Replace(ending))
		}
	}
	git := r.git.withIndex(r.noIndex()).withEnv("GIT_LITERAL_PATHSPECS", "0").withInput(commits)
	return git.output(ctx, args...)
}
