package git

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// HeadNow returns the commit that is checked out at this moment, or "" if
// there is none. [Repo.Head] keeps its first answer.
func (r *Repo) HeadNow(ctx context.Context) (string, error) { return r.Tip(ctx, "HEAD^{commit}") }

// Move says when HEAD last moved.
type Move struct {
	// At is a whole second. From a reflog, it follows GIT_COMMITTER_DATE.
	At time.Time
	// Written is when git last wrote the file that tells of the move.
	Written time.Time
}

// LastMove says when HEAD came to the commit that it is on. Where no reflog
// file records that, the answer is the latest moment at which it can have been.
func (r *Repo) LastMove(ctx context.Context, commit string) (Move, error) {
	// Without a log of HEAD's own git would answer from the branch's, which lacks checkouts.
	if log, err := os.Stat(filepath.Join(r.GitDir, "logs", "HEAD")); err == nil && log.Size() > 0 {
		out, err := r.git.line(ctx, "log", "--walk-reflogs", "-1", "--no-show-signature", "--encoding=UTF-8",
			"--date=unix", "--format=%H %gd", "HEAD", "--")
		if err != nil {
			return Move{}, err
		}
		// An entry for another commit means that HEAD has moved unlogged since.
		if stamp, current := strings.CutPrefix(out, commit+" HEAD@{"); current {
			seconds, err := strconv.ParseInt(strings.TrimSuffix(stamp, "}"), 10, 64)
			if err != nil {
				return Move{}, malformed("log", out)
			}
			return Move{time.Unix(seconds, 0), log.ModTime()}, nil
		}
	}
	written, err := r.headWritten(ctx)
	return Move{written.Truncate(time.Second), written}, err
}

// headWritten returns the latest change to any file that says where HEAD is.
func (r *Repo) headWritten(ctx context.Context) (time.Time, error) {
	head, err := os.Lstat(filepath.Join(r.GitDir, "HEAD"))
	if err != nil {
		return time.Time{}, err
	}
	const tables = "reftable/tables.list"
	files := []string{filepath.Join(r.GitDir, tables), filepath.Join(r.CommonDir, tables)}
	branch, err := r.branch(ctx)
	if err != nil {
		return time.Time{}, err
	}
	if branch != "" {
		ref := filepath.Join(r.CommonDir, branch)
		if _, err := os.Stat(ref); err != nil {
			ref = filepath.Join(r.CommonDir, "packed-refs")
		}
		files = append(files, ref)
	}
	latest := head.ModTime()
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest, nil
}
