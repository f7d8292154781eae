package envelope

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const (
	keygen = "ssh-keygen"
	// namespace keeps a signature on a commit from counting as ours, and the reverse.
	namespace = "preflight"
)

// Key is the user's signing key.
type Key struct {
	// Either file names it, or public is a key whose private half an agent has.
	file, public string
	program      string
	env          proc.Env
}

// UserKey finds the SSH key that git's configuration names.
func UserKey(repo *git.Repo) (Key, error) {
	const hint = "name an SSH key: git config user.signingKey ~/.ssh/id_ed25519, " +
		"or preflight.signingKey if commits are signed with another kind"
	settings, err := repo.Settings()
	if err != nil {
		return Key{}, err
	}
	key := Key{program: cmp.Or(settings.Get("gpg.ssh.program"), keygen), env: repo.Env}
	name := cmp.Or(settings.Get("preflight.signingkey"), settings.Get("user.signingkey"))
	if name == "" {
		return key, &preflight.Error{Message: "there is no key to sign with", Hint: hint}
	}
	if public, isLiteral := strings.CutPrefix(name, "key::"); isLiteral || strings.HasPrefix(name, "ssh-") {
		key.public = public
		return key, nil
	}
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		home, _ := os.UserHomeDir()
		name = filepath.Join(home, rest)
	} else if !filepath.IsAbs(name) {
		name = filepath.Join(repo.Root, name)
	}
	if _, err := os.Stat(name); err != nil {
		return key, &preflight.Error{Message: "the signing key is no file of an SSH key: " + err.Error(), Hint: hint}
	}
	key.file = name
	return key, nil
}

// Sign puts a payload into an envelope. It may ask the user for a passphrase or a touch.
func (k Key) Sign(ctx context.Context, scratch string, payload []byte) (Envelope, error) {
	dir, err := folderWith(scratch, map[string][]byte{"message": signed(payload), "key.pub": []byte(k.public)})
	defer func() { _ = os.RemoveAll(dir) }()
	if err != nil {
		return Envelope{}, err
	}
	message := filepath.Join(dir, "message")
	args := []string{"-Y", "sign", "-n", namespace, "-f", cmp.Or(k.file, filepath.Join(dir, "key.pub")), message}
	if _, err := run(ctx, proc.Spec{Path: k.program, Args: args, Env: k.env}); err != nil {
		const hint = "it takes OpenSSH 8.2 or later, and the private key in a file or in ssh-agent"
		return Envelope{}, errors.Join(ctx.Err(), &preflight.Error{Message: "cannot sign: " + err.Error(), Hint: hint})
	}
	signature, err := os.ReadFile(message + ".sig")
	return Envelope{payload, signature}, err
}

// Signers says whose signatures count.
type Signers struct {
	// Allowed is an allowed-signers file. Revoked, if not nil, is a list of public keys or a KRL.
	Allowed, Revoked []byte
}

// publicKey matches a key's type and the start of its data, which is always that of a length.
const publicKey = `(ssh|ecdsa|sk)-\S+[ \t]+AAAA`

var (
	signerLine     = words.Pattern(`(?m)^[ \t]*[^#\s].*[ \t]` + publicKey)
	revocationLine = words.Pattern(`^[ \t]*($|#|` + publicKey + `)`)
)

// ListsAnyone reports whether some line has a name before a key.
func (s Signers) ListsAnyone() bool { return signerLine().Match(clean(s.Allowed)) }

// BadRevocation returns the number of a line that would make ssh-keygen take every key for revoked, or 0.
func (s Signers) BadRevocation() int {
	if s.hasKRL() {
		return 0
	}
	lines := bytes.Split(clean(s.Revoked), []byte("\n"))
	return 1 + slices.IndexFunc(lines, func(line []byte) bool { return !revocationLine().Match(line) })
}

func (s Signers) hasKRL() bool { return bytes.HasPrefix(s.Revoked, []byte("SSHKRL")) }

// Verify returns who has signed an envelope. A key's dates are held against our clock, never the signer's.
func (s Signers) Verify(ctx context.Context, scratch string, env proc.Env, e Envelope) (string, error) {
	files := map[string][]byte{"allowed": clean(s.Allowed), "revoked": s.Revoked, "signature": e.signature}
	if !s.hasKRL() {
		files["revoked"] = clean(s.Revoked)
	}
	dir, err := folderWith(scratch, files)
	defer func() { _ = os.RemoveAll(dir) }()
	if err != nil {
		return "", err
	}
	ask := func(verb string, args ...string) (string, error) {
		args = append([]string{"-Y", verb, "-s", "signature"}, args...)
		message := bytes.NewReader(signed(e.Payload))
		return run(ctx, proc.Spec{Path: keygen, Args: args, Dir: dir, Env: env, Stdin: message})
	}
	// It fails for a key that is not listed, and then names nobody.
	principals, _ := ask("find-principals", "-f", "allowed")
	principal := ""
	for line := range strings.Lines(principals) {
		principal = strings.TrimSpace(line)
		args := []string{"-f", "allowed", "-n", namespace, "-I", principal}
		if s.Revoked != nil {
			args = append(args, "-r", "revoked")
		}
		if _, err := ask("verify", args...); err == nil {
			return principal, nil
		}
	}
	// It does not count. All that is left is to say why.
	_, err = ask("check-novalidate", "-n", namespace)
	switch _, refused := errors.AsType[refusal](err); {
	case refused:
		return "", errors.New("its signature is damaged")
	case err != nil:
		return "", err
	case principal == "":
		return "", errors.New("its key is not among the signers, or is outside its dates")
	}
	return "", fmt.Errorf("the key of %s is revoked, or is not allowed the namespace %s", principal, namespace)
}

// clean makes a list of keys, however it was saved, one that ssh-keygen reads.
func clean(text []byte) []byte {
	return bytes.ReplaceAll(textfile.Decode(text), []byte("\r\n"), []byte("\n"))
}

func folderWith(scratch string, files map[string][]byte) (string, error) {
	dir, err := os.MkdirTemp(scratch, "ssh-")
	for name, data := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
		}
	}
	return dir, err
}

// refusal is what a program that ran said of its failure.
type refusal string

func (r refusal) Error() string { return string(r) }

func run(ctx context.Context, spec proc.Spec) (string, error) {
	stdout, stderr := &proc.Capture{Half: 4 << 10}, &proc.Capture{Half: 1 << 10}
	spec.Stdout, spec.Stderr = stdout, stderr
	exit, err := proc.Run(ctx, spec)
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot run %s: %w", spec.Path, err)
	case !exit.OK():
		said := strings.Join(strings.Fields(stderr.String()), " ")
		return "", refusal(spec.Path + ": " + cmp.Or(said, fmt.Sprint("exit code ", exit.Code)))
	}
	return stdout.String(), nil
}
