package testscripts

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["member"] = positive(1, cmdMember)
	commands["clone"] = positive(1, cmdClone)
	commands["unpack"] = positive(1, cmdUnpack)
	commands["rewrite"] = positive(3, cmdRewrite)
}

// member NAME... makes the key $WORK/NAME for each, and lists it in the file signers.
func cmdMember(ts *testscript.TestScript, args []string) {
	list, _ := os.ReadFile(ts.MkAbs("signers"))
	for _, name := range args {
		key := filepath.Join(ts.Getenv("WORK"), name)
		ts.Check(ts.Exec("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key))
		list = fmt.Appendf(list, "%s@example.com %s", name, ts.ReadFile(key+".pub"))
	}
	ts.Check(os.WriteFile(ts.MkAbs("signers"), list, 0o600))
}

// clone FOLDER [FLAGS] clones origin afresh into $WORK/FOLDER, which has no evidence, and goes there.
func cmdClone(ts *testscript.TestScript, args []string) {
	work := ts.Getenv("WORK")
	dir := filepath.Join(work, args[0])
	ts.Check(ts.Chdir(work))
	ts.Check(os.RemoveAll(dir))
	ts.Check(ts.Exec("git", append([]string{"clone", "-q", "file://" + work + "/origin.git", dir}, args[1:]...)...))
	ts.Check(ts.Chdir(dir))
}

// dsse is an envelope as its specification has it. These tests share no code with the reader under test.
type dsse struct {
	PayloadType string `json:"payloadType"`
	Payload     []byte `json:"payload"`
	Signatures  []struct {
		Sig []byte `json:"sig"`
	} `json:"signatures"`
}

func (e dsse) signedBytes() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

func envelopeOnStdout(ts *testscript.TestScript) (e dsse) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &e))
	return e
}

// unpack NAME takes the envelope on stdout apart, into NAME.json, NAME.sig and the signed bytes NAME.pae.
func cmdUnpack(ts *testscript.TestScript, args []string) {
	e := envelopeOnStdout(ts)
	files := map[string][]byte{".json": append(e.Payload, '\n'), ".sig": e.Signatures[0].Sig, ".pae": e.signedBytes()}
	for ending, data := range files {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]+ending), data, 0o600))
	}
}

// rewrite KEY REGEXP TEXT edits the statement in $WORK/note, signs it with $WORK/KEY, or with - keeps the old
// signature, and makes it the only attestation that origin has of this clone's HEAD.
func cmdRewrite(ts *testscript.TestScript, args []string) {
	work := ts.Getenv("WORK")
	var e dsse
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(work, "note"))), &e))
	pattern := regexp.MustCompile(args[1])
	if !pattern.Match(e.Payload) {
		ts.Fatalf("no %s in %s", pattern, e.Payload)
	}
	e.Payload = pattern.ReplaceAll(e.Payload, []byte(args[2]))
	if args[0] != "-" {
		message := filepath.Join(work, "message")
		_ = os.Remove(message + ".sig")
		ts.Check(os.WriteFile(message, e.signedBytes(), 0o600))
		key := filepath.Join(work, args[0])
		ts.Check(ts.Exec("ssh-keygen", "-q", "-Y", "sign", "-n", "preflight", "-f", key, message))
		e.Signatures[0].Sig = []byte(ts.ReadFile(message + ".sig"))
	}
	line, err := json.Marshal(e)
	ts.Check(err)
	// The other alphabet of base64, which a reader must take too.
	usual, other := base64.StdEncoding.EncodeToString(e.Payload), base64.URLEncoding.EncodeToString(e.Payload)
	ts.Check(ts.Exec("git", "update-ref", "-d", "refs/notes/rewritten"))
	note := strings.Replace(string(line), usual, other, 1)
	ts.Check(ts.Exec("git", "notes", "--ref", "rewritten", "add", "-m", note, "HEAD^{tree}"))
	ts.Check(ts.Exec("git", "push", "-qf", "--no-verify", "origin", "refs/notes/rewritten:refs/notes/preflight"))
}
