package testreport

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/preflight/preflight/preflight"
)

const (
	// maxEvent bounds a line that may be an event. go test cuts output into pieces of 1 KiB.
	maxEvent = 1 << 20
	// maxHeld is how much of a test's output waits for its result. Any more is shown at once.
	maxHeld = 64 << 10
)

// event is a line of go test -json; see go doc test2json.
type event struct {
	Action, Package, ImportPath, Test, Output string
}

var (
	results      = map[string]preflight.Status{"pass": preflight.Pass, "fail": preflight.Fail, "skip": preflight.Skipped}
	otherActions = []string{"start", "run", "pause", "cont", "attr", "artifacts", "build-fail"}
)

type testKey struct{ suite, name string }

// GoStream passes output on, but turns the events of go test -json into the text of a plain go test.
type GoStream struct {
	out io.Writer
	// verbose also shows the output of the tests that pass.
	verbose bool
	// line is the start of a line that may be an event. plain is set within one that is none.
	line  []byte
	plain bool

	seen  bool
	tests []preflight.Test
	index map[testKey]int
	// running holds the output of each test that has no result yet.
	running map[testKey][]byte
}

// NewGoStream returns a stream that writes to out.
func NewGoStream(out io.Writer, verbose bool) *GoStream {
	return &GoStream{out: out, verbose: verbose, index: map[testKey]int{}, running: map[testKey][]byte{}}
}

func (s *GoStream) Write(p []byte) (int, error) {
	if len(s.line) == 0 && !bytes.ContainsRune(p, '{') && len(p) > 0 {
		s.plain = p[len(p)-1] != '\n'
		return s.out.Write(p)
	}
	for piece := range bytes.Lines(p) {
		ends := piece[len(piece)-1] == '\n'
		if s.plain || len(s.line) == 0 && piece[0] != '{' {
			s.plain = !ends
			s.show(piece)
			continue
		}
		s.line = append(s.line, piece...)
		if ends || len(s.line) > maxEvent {
			s.plain = !ends
			s.endLine()
		}
	}
	return len(p), nil
}

func (s *GoStream) show(text []byte) { _, _ = s.out.Write(text) }

func (s *GoStream) endLine() {
	var e event
	isEvent := bytes.Contains(s.line, []byte(`"Action"`)) && json.Unmarshal(s.line, &e) == nil
	if !isEvent || !s.take(e) {
		s.show(s.line)
	}
	s.line = s.line[:0]
}

// take reports whether an event is one of go test's.
func (s *GoStream) take(e event) bool {
	key := testKey{e.Package, e.Test}
	isTest := e.Test != "" && !strings.HasPrefix(e.Test, "Benchmark")
	status, isResult := results[e.Action]
	switch {
	case e.Package+e.ImportPath+e.Test == "":
		return false
	case e.Action == "build-output":
		s.show([]byte(e.Output))
		return true
	case e.Action == "output" || e.Action == "bench":
		s.output(key, e.Output)
	case e.Action == "run" && isTest:
		s.running[key] = nil
	case isResult && isTest:
		s.finish(key, status)
	case isResult && e.Test == "":
		// With -v, go test misses the result of a test whose output has no final newline.
		for other, held := range s.running {
			isSibling := other.suite == e.Package && status == preflight.Pass
			if isSibling && bytes.Contains(held, []byte("--- PASS: "+other.name+" ")) {
				s.finish(other, preflight.Pass)
			} else if other.suite == e.Package && status == preflight.Pass {
				s.finish(other, preflight.Skipped)
			}
		}
		s.failUnfinished(func(other testKey) bool { return other.suite == e.Package })
	case !isResult && !slices.Contains(otherActions, e.Action):
		return false
	}
	s.seen = s.seen || e.Package+e.Test != ""
	return true
}

func (s *GoStream) output(key testKey, text string) {
	held, isRunning := s.running[key]
	switch {
	case s.verbose:
		s.show([]byte(text))
		if isRunning {
			s.running[key] = []byte(text)
		}
	case strings.HasPrefix(text, "=== "), text == "PASS\n":
	case !isRunning:
		s.show([]byte(text))
	case len(held) > maxHeld:
		s.show(append(held, text...))
		s.running[key] = nil
	case strings.HasPrefix(strings.TrimSpace(text), "--- "): // a plain go test has the result above the output
		s.running[key] = append([]byte(text), held...)
	default:
		s.running[key] = append(held, text...)
	}
}

// finish records a result. Of several runs of one test, a failure counts most and a skip least.
func (s *GoStream) finish(key testKey, status preflight.Status) {
	if status != preflight.Pass && !s.verbose {
		s.show(s.running[key])
	}
	delete(s.running, key)
	at, repeated := s.index[key]
	if !repeated {
		s.index[key] = len(s.tests)
		s.tests = append(s.tests, preflight.Test{Suite: key.suite, Name: key.name, Status: status})
	} else if status == preflight.Fail || s.tests[at].Status == preflight.Skipped {
		s.tests[at].Status = status
	}
}

// failUnfinished fails the tests that a panic, a timeout or an os.Exit has cut off.
func (s *GoStream) failUnfinished(chosen func(testKey) bool) {
	byName := func(a, b testKey) int { return strings.Compare(a.suite+" "+a.name, b.suite+" "+b.name) }
	for _, key := range slices.SortedFunc(maps.Keys(s.running), byName) {
		if chosen(key) {
			s.finish(key, preflight.Fail)
		}
	}
}

// Close passes on what is held back.
func (s *GoStream) Close() error {
	s.endLine()
	s.failUnfinished(func(testKey) bool { return true })
	return nil
}

// Tests returns the tests, and whether there was any event at all.
func (s *GoStream) Tests() (tests []preflight.Test, reported bool) {
	return skipEmptyParents(s.tests), s.seen
}

// Parents lists the names of the Go tests that a subtest belongs to.
func Parents(name string) (parents []string) {
	isGo := strings.HasPrefix(name, "Test") || strings.HasPrefix(name, "Fuzz")
	for i := range len(name) {
		if isGo && name[i] == '/' {
			parents = append(parents, name[:i])
		}
	}
	return parents
}

// skipEmptyParents takes a Go test for skipped if all its subtests were.
func skipEmptyParents(tests []preflight.Test) []preflight.Test {
	isParent, hasRun := map[testKey]bool{}, map[testKey]bool{}
	markParents := func(test preflight.Test, marked map[testKey]bool) {
		for _, parent := range Parents(test.Name) {
			marked[testKey{test.Suite, parent}] = true
		}
	}
	for _, test := range tests {
		markParents(test, isParent)
	}
	for _, test := range tests {
		if test.Status != preflight.Skipped && !isParent[testKey{test.Suite, test.Name}] {
			markParents(test, hasRun)
		}
	}
	tests = slices.Clone(tests)
	for i, test := range tests {
		key := testKey{test.Suite, test.Name}
		if test.Status == preflight.Pass && isParent[key] && !hasRun[key] {
			tests[i].Status = preflight.Skipped
		}
	}
	return tests
}
