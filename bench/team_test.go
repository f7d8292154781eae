//go:build linux

package bench

import (
	"bufio"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// team is a developer's clone and its remote. Its one test notes each run in a file.
type team struct {
	folder
	remote, runs string
	changes      int
}

func (l *lab) newTeam(name string, seconds int, onPush bool) *team {
	dir := filepath.Join(l.home, name)
	t := &team{folder: l.in(name), remote: dir + ".git", runs: dir + ".runs"}
	key := dir + ".key"
	l.in(".").run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	public, err := os.ReadFile(key + ".pub")
	l.must(err)
	t.write("signers", "bench@example.com "+string(public))
	t.write("state", "ok\n")
	t.write("preflight.toml", fmt.Sprintf(`attest = { signers = "signers", on_push = %t }
criteria.Tests = { run = "echo >>%s && sleep %d && grep -q ok state", share = true, versions = ["git version"] }
`, onPush, t.runs, seconds))
	t.run("git", "init", "-q", "--bare", t.remote)
	t.run("git", "init", "-q")
	t.run("git", "config", "user.signingKey", key)
	t.run("git", "remote", "add", "origin", t.remote)
	t.run("git", "add", ".")
	t.run("git", "commit", "-qm", "first")
	t.run("git", "push", "-q", "origin", "main")
	t.run("git", "switch", "-qc", "topic")
	t.run("preflight", "install")
	return t
}

// change commits and pushes.
func (t *team) change() (commit, push sample) {
	t.changes++
	t.write("state", fmt.Sprintln("ok", t.changes))
	return t.run("git", "commit", "-qam", "change"), t.run("git", "push", "-q", "origin", "topic")
}

// ci makes a fresh clone, as a CI job has.
func (t *team) ci() folder {
	clone := t.in("ci")
	t.must(os.RemoveAll(clone.dir))
	t.run("git", "clone", "-q", "-b", "topic", "file://"+t.remote, clone.dir)
	return clone
}

// attested runs the check of CI, which must take the signed pass.
func (f folder) attested() sample {
	s := f.run("preflight", "check", "--rev", "HEAD", "--attested", "origin")
	if !strings.Contains(s.output, "attested by bench@example.com") {
		f.Fatal("the signed pass was not accepted:\n", s.output)
	}
	return s
}

func BenchmarkTeam(b *testing.B) {
	l := newLab(b)
	seconds := sized(2, 0)
	header(fmt.Sprintf("A change with a %d s test", seconds), "Commit", "Push", "CI", "Test runs")
	for _, shares := range []bool{false, true} {
		t := l.newTeam(fmt.Sprint("team-", shares), seconds, shares)
		var commits, pushes series
		checks := repeat(5, func() sample {
			commit, push := t.change()
			commits, pushes = append(commits, commit), append(pushes, push)
			if shares {
				return t.ci().attested()
			}
			return t.ci().run("preflight", "check", "--rev", "HEAD")
		})
		runs, err := os.ReadFile(t.runs)
		l.must(err)
		what := map[bool]string{false: "CI runs it again", true: "`on_push`, and CI with `--attested`"}[shares]
		row(what, took(commits.whole()), took(pushes.whole()), took(checks.whole()),
			fmt.Sprintf("%d for %d changes", len(runs), t.changes))
	}
}

func BenchmarkAttestations(b *testing.B) {
	l := newLab(b)
	header("Attestations on the remote", "`check --attested`", "The same in a fresh clone", "Push with `on_push`")
	for _, count := range []int{0, sized(100_000, 300)} {
		t := l.newTeam(fmt.Sprint("among-", count), 0, true)
		t.change()
		t.addAttestations(count)
		t.change()
		pushes := repeat(5, func() sample {
			_, push := t.change()
			return push
		})
		clone := t.ci()
		fresh := clone.attested()
		again := repeat(*rounds, clone.attested)
		row(fmt.Sprint(count+t.changes), took(again.whole()), took(fresh.whole), took(pushes.whole()))
	}
}

// addAttestations gives the remote notes like that on HEAD's tree, for other trees, in one commit.
func (t *team) addAttestations(count int) {
	type signature struct {
		Sig []byte `json:"sig"`
	}
	var like struct {
		PayloadType string      `json:"payloadType"`
		Payload     []byte      `json:"payload"`
		Signatures  []signature `json:"signatures"`
	}
	t.must(json.Unmarshal([]byte(t.run("git", "notes", "--ref", "preflight", "show", "HEAD^{tree}").output), &like))
	random := func(length int) []byte {
		data := make([]byte, length/2)
		_, _ = rand.Read(data)
		return []byte(hex.EncodeToString(data))
	}
	importer := t.command("git", "-C", t.remote, "fast-import", "--quiet")
	pipe, err := importer.StdinPipe()
	t.must(err)
	t.must(importer.Start())
	stream := bufio.NewWriter(pipe)
	_, _ = fmt.Fprint(stream, "commit refs/notes/preflight\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n")
	_, _ = fmt.Fprint(stream, "from refs/notes/preflight^0\n")
	digest := regexp.MustCompile(`[0-9a-f]{40,}`)
	for range count {
		like.Payload = digest.ReplaceAllFunc(like.Payload, func(old []byte) []byte { return random(len(old)) })
		sig := like.Signatures[0].Sig
		copy(sig[len(sig)-160:], random(128))
		line, err := json.Marshal(like)
		t.must(err)
		// One note is on the tree, and one on the made-up object of its pass.
		for range 2 {
			id := random(40)
			_, _ = fmt.Fprintf(stream, "M 100644 inline %s/%s/%s\n", id[:2], id[2:4], id[4:])
			_, _ = fmt.Fprintf(stream, "data %d\n%s\n", len(line)+1, line)
		}
	}
	t.must(stream.Flush())
	t.must(pipe.Close())
	t.must(importer.Wait())
}
