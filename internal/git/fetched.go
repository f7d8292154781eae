package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// TrackingLogs is what the reflogs say of some tracking refs.
type TrackingLogs struct {
	repo *Repo
	refs Refs
	// past holds the commits that each ref has had, newest first.
	past map[RefName][]string
	// pushed holds those that we put there. A commit that was made in this clone counts
	// however the ref came to it, as by a push to a URL and a fetch.
	pushed map[string]bool
}

// TrackingLogs reads the reflogs of some tracking refs.
func (r *Repo) TrackingLogs(ctx context.Context, refs Refs) (*TrackingLogs, error) {
	logs := &TrackingLogs{repo: r, refs: refs, past: map[RefName][]string{}, pushed: map[string]bool{}}
	if len(refs) == 0 {
		return logs, nil
	}
	all, refsErr := r.Refs()
	head, err := r.Head()
	if err := cmp.Or(refsErr, err); err != nil {
		return logs, err
	}
	var names []string
	for _, ref := range slices.Concat(refs, all.Under("refs/heads/")) {
		names = append(names, string(ref.Name))
	}
	if head.Commit != "" {
		names = append(names, "HEAD")
	}
	out, err := r.git.withRevisions(names, nil).output(ctx, "log", "--walk-reflogs", "--no-show-signature",
		"--encoding=UTF-8", "-z", "--format=%gD %H %gs", "--stdin", "--")
	ours := map[string]bool{}
	for _, record := range records(out) {
		entry, rest, _ := strings.Cut(record, " ")
		commit, message, _ := strings.Cut(rest, " ")
		name, _, _ := strings.Cut(entry, "@{")
		ours[commit] = ours[commit] || strings.HasPrefix(message, "commit") || message == "update by push"
		logs.past[RefName(name)] = append(logs.past[RefName(name)], commit)
	}
	for _, ref := range refs {
		// A ref may have no log, or have moved without an entry.
		logs.past[ref.Name] = slices.Insert(logs.past[ref.Name], 0, ref.ID)
		for _, commit := range logs.past[ref.Name] {
			if ours[commit] {
				logs.pushed[commit] = true
			}
		}
	}
	return logs, err
}

// AsFetched gives each ref the last commit that it had which holds only the work of others, and
// leaves out a ref that never had one. What we pushed does no harm beneath a commit of theirs if
// it is in the history of the accepted commits.
func (l *TrackingLogs) AsFetched(ctx context.Context, accepted []string) (Refs, error) {
	holdsOurs, err := l.holdingPushed(ctx, accepted)
	isTheirs := func(commit string) bool { return !l.pushed[commit] && !holdsOurs[commit] }
	var kept Refs
	for _, ref := range l.refs {
		past := l.past[ref.Name]
		if i := slices.IndexFunc(past, isTheirs); i >= 0 {
			kept = append(kept, Ref{Name: ref.Name, ID: past[i]})
		}
	}
	return kept, err
}

// holdingPushed finds the commits that descend from one of ours that is not accepted.
func (l *TrackingLogs) holdingPushed(ctx context.Context, accepted []string) (map[string]bool, error) {
	if len(l.pushed) == 0 {
		return nil, nil
	}
	var tips []string
	for _, ref := range l.refs {
		tips = append(tips, l.past[ref.Name]...)
	}
	out, err := l.repo.git.withRevisions(tips, accepted).
		output(ctx, "rev-list", "--topo-order", "--reverse", "--parents", "--stdin", "--")
	found := map[string]bool{}
	for line := range strings.Lines(out) {
		commit, parents, _ := strings.Cut(strings.TrimSpace(line), " ")
		isFound := func(parent string) bool { return found[parent] }
		found[commit] = l.pushed[commit] || slices.ContainsFunc(strings.Fields(parents), isFound)
	}
	return found, err
}
