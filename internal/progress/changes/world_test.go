package changes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/testutil"
)

// world is a real repository, and the ledger of one folder in it.
type world struct {
	*testutil.Repo
	t      testing.TB
	folder string
	ledger *Ledger
	hours  int
}

func newWorld(t testing.TB) *world {
	w := &world{Repo: testutil.NewRepo(t), t: t, ledger: &Ledger{}}
	w.Dir = fsutil.Real(w.Dir)
	w.Env = w.Env.With("GIT_EDITOR", "true").With("TZ", "UTC")
	for _, who := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		w.Env = w.Env.With(who+"_NAME", "Test").With(who+"_EMAIL", "test@example.com")
	}
	return w
}

// copy returns another world with the same past, and with what lies beside the repository.
func (w *world) copy(t testing.TB) *world {
	t.Helper()
	home, repo := fsutil.Real(t.TempDir()), *w.Repo
	other := &world{Repo: &repo, t: t, ledger: &Ledger{}, hours: w.hours}
	other.run(w.Env, fmt.Sprintf("cp -RPp ../. %q", home))
	other.Dir, other.Env = filepath.Join(home, filepath.Base(w.Dir)), w.Env.With("HOME", home)
	other.settle()
	return other
}

// In a script, ci commits all, put and add write lines, and edit replaces one.
// In one of the past, each commit has a date of its own.
const prelude = `set -e
tick() { if [ -n "$PAST" ]; then PAST=$((PAST+1)); export GIT_AUTHOR_DATE="$PAST +0000" GIT_COMMITTER_DATE="$PAST +0000"; fi; }
ci() { tick; git add -A; git commit -q --allow-empty -m "$@"; }
put() { f=$1; shift; mkdir -p "$(dirname "$f")"; printf '%s\n' "$@" > "$f"; }
add() { f=$1; shift; printf '%s\n' "$@" >> "$f"; }
edit() { text=$(sed "s/^$2\$/$3/" "$1"); printf '%s\n' "$text" > "$1"; }
tick
`

func (w *world) run(env proc.Env, script string) {
	w.t.Helper()
	var out bytes.Buffer
	exit, err := proc.Run(w.t.Context(), proc.Spec{Path: "sh", Args: []string{"-c", prelude + script}, Dir: w.Dir, Env: env, Stdout: &out, Stderr: &out})
	if err != nil || !exit.OK() {
		w.t.Fatalf("%s: exit %d, %v\n%s", script, exit.Code, err, &out)
	}
}

// past runs a script as of some hours ago, each time an hour later.
func (w *world) past(script string) {
	w.t.Helper()
	w.hours++
	at := time.Now().Add(time.Duration(w.hours-6) * time.Hour).UTC()
	w.run(w.Env.With("PAST", fmt.Sprint(at.Unix())), fmt.Sprintf("%s\ncd %q; find . -name .git -prune -o -mmin -30 -exec touch -h -t %s {} +", script, w.Dir, at.Format("200601021504.05")))
	w.settle()
}

func (w *world) now(script string) {
	w.t.Helper()
	w.run(w.Env, script)
}

// settle lets the clock of the file system tick.
func (w *world) settle() { time.Sleep(time.Duration(2 * tick(1))) }

// look goes through the stored form, as a run does.
func (w *world) look(window time.Duration) *Found {
	w.t.Helper()
	repo, err := git.Open(w.t.Context(), w.Dir, w.Env)
	if err != nil {
		w.t.Fatal(err)
	}
	defer repo.Close()
	dir, now := filepath.Join(w.Dir, w.folder), time.Now()
	query := Query{Project: dir, Roots: []Root{{repo, dir}}, Start: now.Add(-window), Bookkeeping: []string{filepath.Join(dir, "STATUS.md")}}
	found, err := Find(w.t.Context(), query, w.ledger, now)
	if err != nil {
		w.t.Fatal(err)
	}
	if w.ledger, err = stored(w.ledger); err != nil {
		w.t.Fatal(err)
	}
	return found
}

// stored returns a copy of a ledger that has been through its stored form.
func stored(l *Ledger) (*Ledger, error) {
	l.Pack()
	data, err := json.Marshal(l)
	l.Unpack()
	back := &Ledger{}
	if err != nil || json.Unmarshal(data, back) != nil || !back.Unpack() {
		return nil, errors.Join(fmt.Errorf("the ledger does not survive: %s", data), err)
	}
	return back, nil
}

// longAgo returns a copy of the ledger, dated just after the last script of the past.
func (w *world) longAgo() *Ledger {
	w.t.Helper()
	l, err := stored(w.ledger)
	if err != nil {
		w.t.Fatal(err)
	}
	at := time.Now().Add(time.Duration(w.hours-6)*time.Hour + time.Minute).UnixNano()
	l.First, l.Last = min(l.First, at), at
	for _, r := range l.Files {
		for i := range r.Versions {
			r.Versions[i].At = min(r.Versions[i].At, at)
		}
	}
	return l
}

const window = 30 * time.Minute

// summary is the deltas, then the subjects of the commits, then the test results.
func summary(found *Found) string {
	var parts []string
	for _, d := range found.Deltas {
		part := fmt.Sprintf("%s+%d-%d", d.Path, d.Added, d.Removed)
		if d.Whole {
			part = d.Path + "*"
		} else if d.Blank {
			part += "w"
		}
		parts = append(parts, part)
	}
	for _, commit := range found.Commits {
		parts = append(parts, "@"+commit.Subject)
	}
	for _, result := range found.TestResults {
		parts = append(parts, "?"+result)
	}
	return strings.Join(parts, " ")
}
