package render

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// patience is how long a step runs before a plain line says so.
const patience = 2 * time.Second

// Progress shows what is running. It is an engine.Observer.
type Progress struct {
	style Style
	mu    sync.Mutex
	w     io.Writer
}

// NewProgress starts a view on w. Call Close before writing anything else there.
func NewProgress(w io.Writer, style Style) *Progress { return &Progress{w: w, style: style} }

// Close ends the view.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.w = io.Discard
}

func (p *Progress) print(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = fmt.Fprintln(p.w, line)
}

// Started announces a step once it has taken a while.
func (p *Progress) Started(_, title string) (done func()) {
	timer := time.AfterFunc(patience, func() { p.print(p.style.Paint(Faint, "running: "+Safe(title))) })
	return func() { timer.Stop() }
}

// Streaming reports whether commands' output is shown as it comes.
func (p *Progress) Streaming() bool { return p.style.Verbose }

// Output shows one line of a command's output.
func (p *Progress) Output(id, line string) {
	p.print(p.style.Paint(Faint, Safe(id)+" | ") + Safe(line))
}
