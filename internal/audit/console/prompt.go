package console

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// errQuit is the owner's wish to stop.
var errQuit = errors.New("quit")

// prompter reads lines from a terminal, with the usual keys for editing them.
type prompter struct {
	terminal *term.Terminal
	ctx      context.Context
	in, out  *os.File
	before   *term.State
	canPaste bool
	// interrupted is set by Ctrl-C, which a raw terminal hands over as a key.
	interrupted bool
}

func newPrompter(ctx context.Context, in, out *os.File, canPaste bool) (*prompter, error) {
	p := &prompter{ctx: ctx, in: in, out: out, canPaste: canPaste}
	p.terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{p, out}, "")
	return p, p.takeTerminal()
}

func (p *prompter) takeTerminal() (err error) {
	p.before, err = term.MakeRaw(int(p.in.Fd()))
	if err == nil && p.canPaste {
		p.terminal.SetBracketedPasteMode(true)
	}
	return err
}

func (p *prompter) leaveTerminal() {
	if p.canPaste {
		p.terminal.SetBracketedPasteMode(false)
	}
	if p.before != nil {
		_ = term.Restore(int(p.in.Fd()), p.before)
	}
}

// Read gives up waiting when a signal ends the context.
func (p *prompter) Read(into []byte) (int, error) {
	const ctrlC = "\x03"
	keys := make(chan string, 1)
	go func(buffer []byte) {
		n, _ := p.in.Read(buffer)
		keys <- string(buffer[:n])
	}(make([]byte, len(into)))
	select {
	case <-p.ctx.Done():
		p.interrupted = true
	case typed := <-keys:
		p.interrupted = p.interrupted || strings.Contains(typed, ctrlC)
		if typed != "" {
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

// choose returns one of some answers, in lower case. It takes quit too, which gives errQuit.
func (p *prompter) choose(prompt string, answers ...string) (string, error) {
	for {
		answer, err := p.ask(prompt, "")
		switch answer := strings.ToLower(answer); {
		case err != nil, answer == "q", answer == "quit":
			return "", errQuit
		case answers == nil || slices.Contains(answers, answer):
			return answer, nil
		}
	}
}

// ask returns a line, or errQuit.
func (p *prompter) ask(prompt, draft string) (string, error) {
	if columns, rows, err := term.GetSize(int(p.out.Fd())); err == nil && columns > 0 {
		_ = p.terminal.SetSize(columns, rows)
	}
	p.terminal.SetPrompt(prompt)
	p.terminal.History = recall(draft)
	var lines []string
	for {
		line, err := p.terminal.ReadLine()
		lines = append(lines, line)
		if err == nil {
			return strings.TrimSpace(strings.Join(lines, " ")), nil
		}
		// The further lines of what was pasted are not answers to the next questions.
		p.terminal.SetPrompt("")
		if !errors.Is(err, term.ErrPasteIndicator) {
			_, _ = io.WriteString(p.out, "\r\n")
			return "", errQuit
		}
	}
}
