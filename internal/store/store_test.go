package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/testutil"
	"github.com/preflight/preflight/preflight"
)

func add(t testing.TB, s *Store, started time.Time, status preflight.Status, output string) *preflight.Evidence {
	t.Helper()
	evidence := &preflight.Evidence{Check: "tests", Status: status, Started: started, Ended: started}
	if err := s.WriteLog(evidence, []byte(output)); err != nil {
		t.Fatal(err)
	}
	if err := s.Commit(evidence); err != nil {
		t.Fatal(err)
	}
	return evidence
}

func all(*preflight.Evidence) bool { return true }

// The store in testdata/v1 was written by the first release. It must open for ever, so never regenerate it.
func TestVersion1StoreOpens(t *testing.T) {
	s := &Store{dir: filepath.Join("testdata", "v1")}
	list, damaged := s.List(0, all)
	var got []string
	for _, evidence := range list {
		log, err := s.Verify(evidence)
		if err != nil {
			t.Errorf("%s: %v", evidence.ID, err)
		}
		_, output, _ := ParseLog(log)
		got = append(got, fmt.Sprintf("%s %s %s %s %q", evidence.Kind, evidence.Check, evidence.Stage, evidence.Status, output))
	}
	want := []string{
		`criterion service-answers commit pass "up\n"`, `criterion service-answers commit pass "up\n"`, `criterion service-answers commit pass "up\n"`,
		`check todo commit fail "app/main.sh:1: # TODO: retry\n"`,
		`criterion service-answers commit fail "down\n"`, `setup setup:deps commit pass ""`,
	}
	if !reflect.DeepEqual(got, want) || len(damaged) > 0 {
		t.Fatalf("got %q, damaged %q", got, damaged)
	}
	pass := list[0]
	if pass.Dir != "app" || pass.Env[0] != "MODE" || pass.Copied[0] != ".env" || len(pass.Programs) == 0 || *pass.ExitCode != 0 ||
		len(pass.Tree) != 40 || len(pass.Config) != 40 || pass.Parents[0] != pass.Base || pass.Version != "0.1.0" {
		t.Errorf("fields were lost: %+v", pass)
	}
	marks, _ := filepath.Glob(filepath.Join(s.dir, "reuse", "*", "*.pass"))
	history := s.History(strings.TrimSuffix(filepath.Base(marks[0]), ".pass"))
	if history.Pass == nil || history.Pass.ID != pass.ID || history.Failure != list[4].ID || !history.Settled {
		t.Errorf("history %+v", history)
	}
}

func TestAnyTextSurvivesAndForgesNoRecord(t *testing.T) {
	s := Open(t.TempDir())
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "\n", "\r", "\n\n", "\nrecord: {}", "\x1b", "é", `"`, "\xff"})).Draw(t, "parts"), "")
	})
	testutil.Check(t, 100, func(t *rapid.T) {
		output := text.Draw(t, "output")
		written := &preflight.Evidence{Title: text.Draw(t, "title"), Command: text.Draw(t, "command"), Reason: text.Draw(t, "reason"), Started: time.Now()}
		if err := s.WriteLog(written, []byte(output)); err != nil || s.Commit(written) != nil {
			t.Fatal(err)
		}
		loaded, err := s.Load(written.ID)
		if err != nil {
			t.Fatal(err)
		}
		log, err := s.Verify(loaded)
		if _, got, _ := ParseLog(log); err != nil || string(got) != output {
			t.Fatalf("output %q, %v", got, err)
		}
	})
}

func TestARecordEditedIntoAPassIsNotReused(t *testing.T) {
	s, key := Open(t.TempDir()), fsutil.NewDigest("key").String()
	evidence := add(t, s, time.Now(), preflight.Fail, "")
	evidence.Status = preflight.Pass
	if s.Commit(evidence) != nil || s.RememberPass(key, evidence.ID, "") != nil {
		t.Fatal("cannot write")
	}
	if history := s.History(key); history.Pass != nil {
		t.Errorf("reused %+v", history.Pass)
	}
}

func TestAConcurrentPassDoesNotEraseAFailure(t *testing.T) {
	s, key := Open(t.TempDir()), fsutil.NewDigest("key").String()
	failure, pass := add(t, s, time.Now(), preflight.Fail, ""), add(t, s, time.Now(), preflight.Pass, "")
	if s.RememberFailure(key, failure.ID) != nil || s.RememberPass(key, pass.ID, "") != nil {
		t.Fatal("cannot write")
	}
	if history := s.History(key); !reflect.DeepEqual(history, History{Failure: failure.ID}) {
		t.Errorf("history %+v", history)
	}
}

func TestALaterFormatIsRefusedByName(t *testing.T) {
	if _, err := decode([]byte(`{"format":2,"id":"x","status":{"new":"shape"}}`)); err == nil || !strings.Contains(err.Error(), "later preflight") {
		t.Errorf("got %v", err)
	}
}

func TestPruneKeepsTheNewestThatFit(t *testing.T) {
	s := Open(t.TempDir())
	var ids []string
	for hours := range 5 {
		ids = append(ids, add(t, s, time.Now().Add(-time.Duration(hours)*time.Hour), preflight.Pass, strings.Repeat("x", 100<<10)).ID)
	}
	pruned, err := s.Prune(time.Time{}, 250<<10)
	left, _ := s.List(0, all)
	if err != nil || pruned.Removed != 3 || pruned.Size > 250<<10 || len(left) != 2 || left[0].ID != ids[0] || left[1].ID != ids[1] {
		t.Errorf("%+v, %v, left %v", pruned, err, left)
	}
	if _, err := os.Stat(s.LogPath(ids[4])); err == nil {
		t.Error("a pruned log is still there")
	}
}

func TestALargeLogBringsPruningForward(t *testing.T) {
	s := Open(t.TempDir())
	for size, want := range map[int]bool{10: false, largeLog + 1: true} {
		add(t, s, time.Now(), preflight.Pass, strings.Repeat("x", size))
		if daily, grown := s.Due(time.Now()); daily || grown != want {
			t.Errorf("after %d bytes: daily %v, grown %v", size, daily, grown)
		}
	}
}

func FuzzParseLog(f *testing.F) {
	f.Add([]byte("preflight log 1\r\nid: x\r\nrecord: {\"format\":1,\"id\":\"x\"}\r\n\r\noutput"))
	f.Fuzz(func(t *testing.T, log []byte) {
		if evidence, output, err := ParseLog(log); err == nil && (evidence.Format != format || !strings.HasSuffix(string(log), string(output))) {
			t.Fatalf("accepted %+v with %q", evidence, output)
		}
	})
}

func BenchmarkLookUp(b *testing.B) {
	for _, count := range []int{100, 100_000} {
		s, now := Open(b.TempDir()), time.Now()
		var id, key string
		for n := range count {
			// Spread over the 30 days that evidence is kept.
			id, key = add(b, s, now.Add(-MaxAge/time.Duration(count)*time.Duration(n)), preflight.Pass, "ok\n").ID, fsutil.NewDigest(fmt.Sprint(n)).String()
			if err := s.RememberPass(key, id, ""); err != nil {
				b.Fatal(err)
			}
		}
		for name, found := range map[string]func() bool{
			"reuse": func() bool { return s.History(key).Pass != nil },
			"show":  func() bool { _, err := s.Find(id); return err == nil },
			"log":   func() bool { list, _ := s.List(50, all); return len(list) == 50 },
		} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				for b.Loop() {
					if !found() {
						b.Fatal("not found")
					}
				}
			})
		}
	}
}

func TestAProgramBehindASymlinkIsReadAgainWhenItIsReplaced(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	s := Open(dir)
	digestOf := func(fill byte) string {
		// Package managers give every file the same mtime.
		err := os.WriteFile(target, bytes.Repeat([]byte{fill}, 1<<20), 0o600)
		if err := errors.Join(err, os.Chtimes(target, time.Time{}, time.Unix(1, 0))); err != nil {
			t.Fatal(err)
		}
		return s.ProgramSHA256(link)
	}
	first := digestOf('a')
	// The clock of the file system may need a moment to tick.
	for tries := 0; digestOf('b') == first; tries++ {
		if tries == 1000 {
			t.Fatal("the digest is still that of the old program")
		}
	}
}
