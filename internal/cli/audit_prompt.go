package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// errQuit is the owner's wish to stop.
var errQuit = errors.New("quit")

// prompter reads lines from a terminal, with the usual keys for editing them.
type prompter struct {
	*term.Terminal
	ctx     context.Context
	in, out *os.File
	restore func()
	// interrupted is set by Ctrl-C, which a raw terminal hands over as a key.
	interrupted bool
}

func newPrompter(ctx context.Context, in, out *os.File, canPaste bool) (*prompter, error) {
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	p := &prompter{ctx: ctx, in: in, out: out}
	p.Terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyReader{p}, out}, "")
	if canPaste {
		p.SetBracketedPasteMode(true)
	}
	p.restore = func() {
		if canPaste {
			p.SetBracketedPasteMode(false)
		}
		_ = term.Restore(int(in.Fd()), before)
	}
	return p, nil
}

// keyReader gives up waiting when a signal ends the context.
type keyReader struct{ *prompter }

func (k keyReader) Read(into []byte) (int, error) {
	const ctrlC = "\x03"
	keys := make(chan string, 1)
	go func(buffer []byte) {
		n, _ := k.in.Read(buffer)
		keys <- string(buffer[:n])
	}(make([]byte, len(into)))
	select {
	case <-k.ctx.Done():
		k.interrupted = true
	case typed := <-keys:
		if k.interrupted = k.interrupted || strings.Contains(typed, ctrlC); typed != "" {
			return copy(into, typed), nil
		}
	}
	return 0, io.EOF
}

// recall is a history of one line, which the up arrow brings back.
type recall string

func (recall) Add(string)      {}
func (r recall) Len() int      { return min(len(r), 1) }
func (r recall) At(int) string { return string(r) }

// ask returns a line, or errQuit.
func (p *prompter) ask(prompt, draft string) (string, error) {
	if columns, rows, err := term.GetSize(int(p.out.Fd())); err == nil && columns > 0 {
		_ = p.SetSize(columns, rows)
	}
	p.SetPrompt(prompt)
	p.History = recall(draft)
	var lines []string
	for {
		line, err := p.ReadLine()
		if lines = append(lines, line); err == nil {
			return strings.TrimSpace(strings.Join(lines, " ")), nil
		}
		// The further lines of what was pasted are not answers to the next questions.
		if p.SetPrompt(""); !errors.Is(err, term.ErrPasteIndicator) {
			_, _ = io.WriteString(p.out, "\r\n")
			return "", errQuit
		}
	}
}
