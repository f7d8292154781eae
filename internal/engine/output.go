package engine

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/words"
)

// masker also knows the values in copied .env files, which commands load for themselves.
func (r *round) masker(env proc.Env) *secret.Masker {
	const maxDotenv = 1 << 20
	for _, file := range r.slot.Brought.Copied {
		name := filepath.Join(r.repo.Root, file.Path)
		if info, err := os.Stat(name); err == nil && info.Size() < maxDotenv && strings.Contains(path.Base(file.Path), ".env") {
			text, _ := os.ReadFile(name)
			env = slices.Concat(env, secret.Dotenv(string(text)))
		}
	}
	return secret.NewMasker(slices.Concat(env, r.repo.Env))
}

func masked(capture *proc.Capture, masker *secret.Masker) []byte {
	head, dropped, tail := capture.Parts()
	if dropped == 0 {
		return masker.Mask(slices.Concat(head, tail))
	}
	head, tail = masker.MaskAroundCut(head, tail)
	note := fmt.Sprintf("\n[preflight: %s of output left out; a log keeps the first and last %s]\n", words.Size(dropped), words.Size(int64(capture.Half)))
	return slices.Concat(head, []byte(note), tail)
}

// inRepository turns paths into the snapshot into paths in the repository.
func (r *round) inRepository(text []byte) []byte {
	root := r.slot.Dir
	if !bytes.Contains(text, []byte(root)) {
		return text
	}
	separator := string(filepath.Separator)
	return []byte(strings.NewReplacer("file://"+root+separator, "", root+separator, "", root, ".").Replace(string(text)))
}

// lineWriter passes on whole lines, with secrets masked.
type lineWriter struct {
	masker  *secret.Masker
	emit    func([]byte)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const maxLine = 64 << 10
	for line := range bytes.Lines(p) {
		w.pending = append(w.pending, line[:min(len(line), maxLine-len(w.pending))]...)
		if line[len(line)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.emit(bytes.TrimRight(w.masker.Mask(w.pending), "\r\n"))
		w.pending = w.pending[:0]
	}
}

// lockedWriter lets two streams share a writer.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}
