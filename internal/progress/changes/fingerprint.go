package changes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"hash/fnv"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/preflight/preflight/internal/scan"
)

// maxText is the size above which a file is compared only as a whole.
const maxText = 8 << 20

// fingerprint is a text reduced to hashes: one of all that is not
// whitespace, then one of each line. It is nil for a file that is no text.
type fingerprint []byte

const (
	wordsSize = 8
	lineSize  = 4
	// conflictMark is the hash of every line with which git marks a conflict.
	conflictMark = 0xffffffff
	// blankLine is that of every line with nothing but whitespace.
	blankLine = 0
)

func fingerprintOf(path string, data []byte) fingerprint {
	text, ok := scan.Decode(path, data)
	if !ok {
		return nil
	}
	s := make(fingerprint, wordsSize, wordsSize+lineSize*(bytes.Count(text, []byte("\n"))+1))
	wordsHash := fnv.New64a()
	for line := range bytes.Lines(text) {
		// A checkout may change line endings, so they are no content.
		line = bytes.TrimRight(line, "\r\n")
		sum := crc32.ChecksumIEEE(line)
		if marksConflict(line) {
			sum = conflictMark
		} else if len(bytes.TrimSpace(line)) == 0 {
			sum = blankLine
		}
		s = binary.BigEndian.AppendUint32(s, sum)
		for word := range bytes.FieldsSeq(line) {
			_, _ = wordsHash.Write(word)
		}
	}
	binary.BigEndian.PutUint64(s, wordsHash.Sum64())
	return s
}

func marksConflict(line []byte) bool {
	switch string(line[:min(len(line), 8)]) {
	case "<<<<<<< ", "||||||| ", "=======", ">>>>>>> ":
		return true
	}
	return false
}

func emptyFingerprint() fingerprint { return fingerprintOf("", nil) }

func (s fingerprint) lines() int { return max(len(s)-wordsSize, 0) / lineSize }

func (s fingerprint) line(i int) uint32 { return binary.BigEndian.Uint32(s[wordsSize+lineSize*i:]) }

// sameWords reports whether two texts differ in whitespace at most.
func (s fingerprint) sameWords(other fingerprint) bool {
	return s != nil && other != nil && bytes.Equal(s[:wordsSize], other[:wordsSize])
}

// sameLines reports whether two texts differ in blank lines at most.
func (s fingerprint) sameLines(other fingerprint) bool {
	filled := func(s fingerprint) (lines []uint32) {
		for i := range s.lines() {
			if s.line(i) != blankLine {
				lines = append(lines, s.line(i))
			}
		}
		return lines
	}
	return s.sameWords(other) && slices.Equal(filled(s), filled(other))
}

// lineCounts counts each distinct line.
type lineCounts map[uint32]int

func (s fingerprint) lineCounts() lineCounts {
	counts := lineCounts{}
	for i := range s.lines() {
		counts[s.line(i)]++
	}
	return counts
}

// common counts the lines that two texts share, in any order.
func (s fingerprint) common(other fingerprint) int {
	counts, common := s.lineCounts(), 0
	for line, n := range other.lineCounts() {
		common += min(n, counts[line])
	}
	return common
}

// lineChanges is the lines that some edits added and removed, wherever in the file.
type lineChanges struct{ added, removed lineCounts }

func newLineChanges() lineChanges { return lineChanges{lineCounts{}, lineCounts{}} }

func (t lineChanges) add(from, to fingerprint) {
	net := to.lineCounts()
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

// explained reports whether a text could be put together from older texts and
// older edits: it has no line more often, or less often, than they allow.
func explained(now fingerprint, older []fingerprint, edits lineChanges) bool {
	counts, olderCounts := now.lineCounts(), make([]lineCounts, len(older))
	for i, s := range older {
		olderCounts[i] = s.lineCounts()
	}
	for _, lines := range []lineCounts{counts, olderCounts[0]} {
		for line := range lines {
			least, most := olderCounts[0][line], olderCounts[0][line]
			for _, t := range olderCounts[1:] {
				least, most = min(least, t[line]), max(most, t[line])
			}
			if n := counts[line]; line != conflictMark && line != blankLine &&
				(n > most+edits.added[line] || n < least-edits.removed[line]) {
				return false
			}
		}
	}
	return true
}

// The search for the shortest edit is quadratic in its length, so both that and its time are bounded.
const (
	maxDistance = 2000
	maxDiffTime = 2 * time.Second
)

// lineDelta counts the lines that the shortest edit adds and removes.
// Past the bounds it counts without regard to the order of lines.
func lineDelta(from, to fingerprint) (added, removed int) {
	counts := func(common int) (int, int) { return to.lines() - common, from.lines() - common }
	isNear := func(common int) bool { return from.lines()+to.lines()-2*common <= maxDistance }
	common := from.common(to)
	if common < 2 || !isNear(common) {
		return counts(common)
	}
	// The library compares characters, so each distinct line becomes one, from above the surrogates.
	chars := map[uint32]rune{}
	spell := func(s fingerprint) string {
		text := make([]rune, s.lines())
		for i := range text {
			text[i] = cmp.Or(chars[s.line(i)], 0x10000+rune(len(chars))%0x100000)
			chars[s.line(i)] = text[i]
		}
		return string(text)
	}
	ordered := 0
	var differ diffmatchpatch.DiffMatchPatch
	for _, diff := range differ.DiffBisect(spell(from), spell(to), time.Now().Add(maxDiffTime)) {
		if diff.Type == diffmatchpatch.DiffEqual {
			ordered += utf8.RuneCountInString(diff.Text)
		}
	}
	if isNear(ordered) {
		return counts(ordered)
	}
	return counts(common)
}
