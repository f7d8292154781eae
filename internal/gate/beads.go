package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

const (
	beadsID      = "bd"
	beadsTimeout = 2 * time.Minute
	// beadsOutput is how much of bd's answer is kept; a longer list fails to parse.
	beadsOutput = 32 << 20
)

// beads is the bd program of the beads issue tracker.
type beads struct {
	path, dir string
	env       proc.Env
	timeout   time.Duration
}

// findBeads returns nil if bd is not on PATH.
func findBeads(repo *git.Repo) *beads {
	path, found := repo.Env.LookPath("bd", "")
	if !found {
		return nil
	}
	return &beads{path, repo.Root, git.Detach(repo.Env), beadsTimeout}
}

// run returns bd's stdout alone: it writes notes to stderr even when it succeeds.
func (b *beads) run(ctx context.Context, args ...string) (string, error) {
	stdout, stderr := &proc.Capture{Half: beadsOutput / 2}, &proc.Capture{Half: 4 << 10}
	exit, err := proc.Run(ctx, proc.Spec{
		Path: b.path, Args: args, Dir: b.dir, Env: b.env,
		Stdout: stdout, Stderr: stderr, Isolate: true, Timeout: b.timeout,
	})
	command := shell.Join(append([]string{"bd"}, args...)...)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s could not run: %w", command, err)
	case exit.TimedOut:
		return "", fmt.Errorf("%s timed out after %s", command, words.Duration(b.timeout))
	case !exit.OK():
		said := b.quote(stderr.String() + " " + stdout.String())
		return "", fmt.Errorf("%s failed with exit code %d: %s", command, exit.Code, said)
	}
	return stdout.String(), nil
}

// quote makes one short line of bd's output, with secrets masked.
func (b *beads) quote(output string) string {
	masked := secret.NewMasker(b.env).Mask([]byte(output))
	return words.Clip(strings.Join(strings.Fields(string(masked)), " "), 300)
}

type bead struct {
	ID     string   `json:"id"`
	Status string   `json:"status"`
	Labels []string `json:"labels"`
}

// find returns the one open gate that has a label. Among several it does not
// guess, since it would resolve the gate of other work.
func (b *beads) find(ctx context.Context, label string) (string, error) {
	out, err := b.run(ctx, "gate", "list", "--json", "--limit", "0")
	if err != nil {
		return "", err
	}
	gates, err := parseBeads([]byte(out))
	if err != nil {
		return "", fmt.Errorf("bd gate list did not answer with a list of gates: %s", b.quote(out))
	}
	var ids []string
	for _, gate := range gates {
		if gate.ID != "" && gate.Status != "closed" && slices.Contains(gate.Labels, label) {
			ids = append(ids, gate.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no open gate has the label %s", label)
	case 1:
		return ids[0], nil
	}
	const several = "%d open gates have the label %s (%s); put the right one in gate_id"
	return "", fmt.Errorf(several, len(ids), label, words.List(ids))
}

// parseBeads reads a list, a null, or either of them as the "data" of an object.
func parseBeads(data []byte) ([]bead, error) {
	var envelope struct {
		Data json.RawMessage `json:"data"`
	}
	if json.Unmarshal(data, &envelope) == nil && envelope.Data != nil {
		data = envelope.Data
	}
	var gates []bead
	err := json.Unmarshal(data, &gates)
	return gates, err
}

func (b *beads) resolve(ctx context.Context, id, reason string) error {
	// Any tool may have written the id, and bd would obey one that is an option.
	if strings.HasPrefix(id, "-") || strings.ContainsFunc(id, unicode.IsControl) {
		return errors.New("the gate_id is not one that bd could have given, so nothing was resolved; set it to null")
	}
	_, err := b.run(ctx, "gate", "resolve", id, "--reason", reason)
	return err
}

// Beads says what was done in the beads tracker.
type Beads struct {
	// Found is set when bd is on PATH.
	Found    bool `json:"found"`
	Resolved bool `json:"resolved"`
	Pushed   bool `json:"pushed"`
	// Error is the failure of bd, which does not change the answer.
	Error string `json:"error"`
}

// report tells the tracker of an answer that is YES.
func (b *beads) report(ctx context.Context, answer *Answer, sync bool) error {
	if answer.GateID != "" {
		if err := b.resolve(ctx, answer.GateID, answer.Reason()); err != nil {
			return err
		}
		answer.Beads.Resolved = true
	}
	if !sync {
		return nil
	}
	_, err := b.run(ctx, "dolt", "push")
	answer.Beads.Pushed = err == nil
	return err
}
