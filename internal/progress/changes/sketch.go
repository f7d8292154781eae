package changes

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"

	"github.com/preflight/preflight/internal/scan"
)

// maxText is the size above which a file is compared only as a whole.
const maxText = 8 << 20

// sketch stands for a text without holding it: a hash of all that is not
// whitespace, then a hash of each line. It is nil for a file that is no text.
type sketch []byte

const (
	inkSize  = 8
	lineSize = 4
	// conflictMark is the hash of every line with which git marks a conflict.
	conflictMark = 0xffffffff
)

func sketchOf(path string, data []byte) sketch {
	text, ok := scan.Decode(path, data)
	if !ok {
		return nil
	}
	s, ink := make(sketch, inkSize, inkSize+lineSize*(bytes.Count(text, []byte("\n"))+1)), fnv.New64a()
	for line := range bytes.Lines(text) {
		// A checkout may change line endings, so they are no content.
		line = bytes.TrimRight(line, "\r\n")
		sum := crc32.ChecksumIEEE(line)
		if marksConflict(line) {
			sum = conflictMark
		}
		s = binary.BigEndian.AppendUint32(s, sum)
		for word := range bytes.FieldsSeq(line) {
			_, _ = ink.Write(word)
		}
	}
	binary.BigEndian.PutUint64(s, ink.Sum64())
	return s
}

func marksConflict(line []byte) bool {
	switch string(line[:min(len(line), 8)]) {
	case "<<<<<<< ", "||||||| ", "=======", ">>>>>>> ":
		return true
	}
	return false
}

func emptySketch() sketch { return sketchOf("", nil) }

func (s sketch) lines() int { return max(len(s)-inkSize, 0) / lineSize }

func (s sketch) line(i int) uint32 { return binary.BigEndian.Uint32(s[inkSize+lineSize*i:]) }

// sameInk reports whether two texts differ in whitespace at most.
func (s sketch) sameInk(other sketch) bool {
	return s != nil && other != nil && bytes.Equal(s[:inkSize], other[:inkSize])
}

// tally counts each distinct line.
type tally map[uint32]int

func (s sketch) tally() tally {
	counts := tally{}
	for i := range s.lines() {
		counts[s.line(i)]++
	}
	return counts
}

// share is the part of the longer of two texts that the other has too.
func (s sketch) share(other sketch) float64 {
	counts, common := s.tally(), 0
	for i := range other.lines() {
		if counts[other.line(i)]--; counts[other.line(i)] >= 0 {
			common++
		}
	}
	return float64(common) / float64(max(s.lines(), other.lines(), 1))
}

// turnover is the lines that some edits added and removed, wherever in the file.
type turnover struct{ added, removed tally }

func newTurnover() turnover { return turnover{tally{}, tally{}} }

func (t turnover) add(from, to sketch) {
	net := to.tally()
	for i := range from.lines() {
		net[from.line(i)]--
	}
	for line, n := range net {
		if n > 0 {
			t.added[line] += n
		} else if n < 0 {
			t.removed[line] -= n
		}
	}
}

func (t turnover) empty() bool { return len(t.added)+len(t.removed) == 0 }

// explained reports whether a text could be put together from older texts and
// older edits: it has no line more often, or less often, than they allow.
func explained(now sketch, older []sketch, edits turnover) bool {
	counts, tallies := now.tally(), make([]tally, len(older))
	for i, s := range older {
		tallies[i] = s.tally()
	}
	for _, lines := range []tally{counts, tallies[0]} {
		for line := range lines {
			least, most := tallies[0][line], tallies[0][line]
			for _, t := range tallies[1:] {
				least, most = min(least, t[line]), max(most, t[line])
			}
			if n := counts[line]; line != conflictMark && (n > most+edits.added[line] || n < least-edits.removed[line]) {
				return false
			}
		}
	}
	return true
}

// maxDistance bounds the search for the shortest edit, which is quadratic in it.
const maxDistance = 2000

// lineDelta counts the lines that the shortest edit adds and removes, by Myers's
// algorithm. Past maxDistance it counts without regard to the order of lines.
func lineDelta(from, to sketch) (added, removed int) {
	n, m := from.lines(), to.lines()
	if n == 0 || m == 0 {
		return m, n
	}
	const middle = maxDistance + 1
	furthest := make([]int, 2*middle+1)
	for d := 0; d <= maxDistance; d++ {
		for k := -d; k <= d; k += 2 {
			x := furthest[middle+k-1] + 1
			if k == -d || k != d && furthest[middle+k-1] < furthest[middle+k+1] {
				x = furthest[middle+k+1]
			}
			for x < n && x-k < m && from.line(x) == to.line(x-k) {
				x++
			}
			if furthest[middle+k] = x; x >= n && x-k >= m {
				return (d + m - n) / 2, (d + n - m) / 2
			}
		}
	}
	net := newTurnover()
	net.add(from, to)
	for _, count := range net.added {
		added += count
	}
	return added, added + n - m
}
