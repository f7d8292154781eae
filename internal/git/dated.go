package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Dated is a commit with its dates.
type Dated struct {
	ID string
	// Parents is empty at the edge of a shallow clone too.
	Parents []string
	// Origin is the author and the author's date, which an amend, a rebase and a cherry-pick keep.
	Origin              string
	Authored, Committed time.Time
	Subject             string
}

// Walk says which commits to list.
type Walk struct {
	// From and Not are ids or names; those that name nothing are passed over.
	From, Not []string
	// Everything adds all refs and reflogs to From.
	Everything bool
	// Since ends each line of history at its first commit that is older.
	Since time.Time
	Limit int
}

// DatedCommits lists commits, newest first.
func (r *Repo) DatedCommits(ctx context.Context, walk Walk) ([]Dated, error) {
	const format = "--format=%x00%H%x00%P%x00%ae %at%x00%at%x00%ct%x00%s%x00"
	args := []string{"rev-list", "--ignore-missing", "--encoding=UTF-8", format}
	args = append(args, "--max-count="+strconv.Itoa(walk.Limit))
	if walk.Everything {
		args = append(args, "--exclude=refs/notes/*", "--all", "--reflog")
	}
	if walk.Since.Unix() > 0 {
		args = append(args, "--max-age="+strconv.FormatInt(walk.Since.Unix(), 10))
	}
	out, err := r.git.withRevisions(walk.From, walk.Not).output(ctx, append(args, "--stdin", "--")...)
	if err != nil {
		return nil, err
	}
	var commits []Dated
	for f := range slices.Chunk(strings.Split(out, "\x00")[1:], 7) {
		if len(f) != 7 {
			return nil, malformed("rev-list", out)
		}
		commits = append(commits, Dated{f[0], strings.Fields(f[1]), f[2], unixTime(f[3]), unixTime(f[4]), f[5]})
	}
	return commits, nil
}

// unixTime takes a date that cannot be read for a very old one.
func unixTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(n, 0)
}

// Logged is an entry of a reflog.
type Logged struct{ ID, Message string }

// Reflog lists the newest entries of a ref's log, which may be missing.
func (r *Repo) Reflog(ctx context.Context, ref string, limit int) ([]Logged, error) {
	out, err := r.git.output(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature",
		"--encoding=UTF-8", "-z", "--format=%H %gs", "--max-count="+strconv.Itoa(limit), ref, "--")
	var entries []Logged
	for _, record := range records(out) {
		id, message, _ := strings.Cut(record, " ")
		entries = append(entries, Logged{id, message})
	}
	return entries, err
}

// Patches lists, by commit, what each changed against its first parent, in some paths or folders or else in all.
func (r *Repo) Patches(ctx context.Context, commits []Dated, paths []string) (map[string][]Change, error) {
	patches := map[string][]Change{}
	if len(commits) == 0 {
		return patches, nil
	}
	var input strings.Builder
	for _, commit := range commits {
		firstParent := commit.Parents[:min(1, len(commit.Parents))]
		input.WriteString(strings.Join(append([]string{commit.ID}, firstParent...), " ") + "\n")
	}
	git := r.git.withIndex(r.noIndex()).withEnv("GIT_LITERAL_PATHSPECS", "1").withInput(input.String())
	out, err := git.output(ctx, slices.Concat(rawDiff, []string{"--stdin", "--root", "--"}, paths)...)
	if err != nil {
		return nil, err
	}
	commit := ""
	for rest := records(out); len(rest) > 0; {
		if !strings.HasPrefix(rest[0], ":") {
			commit, rest = rest[0], rest[1:]
			continue
		}
		pair := rest[:min(2, len(rest))]
		changes, err := parseDiff(strings.Join(pair, "\x00") + "\x00")
		if err != nil {
			return nil, err
		}
		patches[commit] = append(patches[commit], changes...)
		rest = rest[len(pair):]
	}
	return patches, nil
}
