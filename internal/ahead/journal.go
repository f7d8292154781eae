package ahead

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/preflight/preflight/preflight"
)

// maxJournal is the size past which a journal takes no more of the commands' output.
const maxJournal = 8 << 20

// event is one line of a journal. One of its pointers is set.
type event struct {
	Run *header `json:"run,omitempty"`
	// Keys are those of the commands that the run is at. Between two sets of them there are none.
	Keys    *[]string `json:"keys,omitempty"`
	Started *step     `json:"started,omitempty"`
	Ended   *step     `json:"ended,omitempty"`
	Output  *step     `json:"output,omitempty"`
}

// header starts a journal.
type header struct {
	Format  int             `json:"format"`
	Stage   preflight.Stage `json:"stage"`
	PID     int             `json:"pid"`
	Started time.Time       `json:"started"`
}

// step is a command or a set-up, with its title or a line of its output.
type step struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
}

// journalWriter is the engine.Observer of a run in the background.
type journalWriter struct {
	mu   sync.Mutex
	file *os.File
	size int
}

// createJournal makes a new file, so that a reader of the last run's can tell.
func createJournal(path string, stage preflight.Stage) (*journalWriter, error) {
	_ = os.Remove(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	w := &journalWriter{file: file}
	w.write(event{Run: &header{format, stage, os.Getpid(), time.Now().UTC()}})
	return w, nil
}

// write drops what it cannot write. A hook that finds no news waits for the end of the run.
func (w *journalWriter) write(e event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if e.Output != nil && w.size > maxJournal {
		return
	}
	line, _ := json.Marshal(e)
	w.size += len(line)
	_, _ = w.file.Write(append(line, '\n'))
}

func (w *journalWriter) Started(id, title string) (done func()) {
	w.write(event{Started: &step{id, title}})
	return func() { w.write(event{Ended: &step{ID: id}}) }
}

func (w *journalWriter) Output(id, line string) { w.write(event{Output: &step{id, line}}) }

// journalReader follows a journal while it is written.
type journalReader struct {
	file *os.File
	// partial is a line whose end has not been written yet.
	partial []byte

	header header
	keys   []string
	// steps holds the titles of what is running, by id.
	steps map[string]string
}

// openJournal returns nil if there is none.
func openJournal(path string) *journalReader {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	return &journalReader{file: file, steps: map[string]string{}}
}

// read takes in what has been written since the last call, and returns it.
func (r *journalReader) read() (events []event) {
	more, _ := io.ReadAll(r.file)
	text := slices.Concat(r.partial, more)
	end := bytes.LastIndexByte(text, '\n') + 1
	r.partial = text[end:]
	for line := range bytes.Lines(text[:end]) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		switch {
		case e.Run != nil:
			r.header = *e.Run
		case e.Keys != nil:
			r.keys = *e.Keys
		case e.Started != nil:
			r.steps[e.Started.ID] = e.Started.Text
		case e.Ended != nil:
			delete(r.steps, e.Ended.ID)
		}
		events = append(events, e)
	}
	return events
}

// isAt reports whether an open file is still the one at a path.
func isAt(file *os.File, path string) bool {
	held, heldErr := file.Stat()
	current, currentErr := os.Stat(path)
	return heldErr == nil && currentErr == nil && os.SameFile(held, current)
}
