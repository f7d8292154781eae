package weakened

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/testcode/outline"
)

const (
	// sameNameLikeness is how alike two tests of one name must be to count as one that moved.
	sameNameLikeness = 0.3
	// renamedLikeness is the same for tests whose names differ.
	renamedLikeness = 0.55
	// inPlaceLikeness is the same for a new test that stands just where an old one stood.
	inPlaceLikeness = 0.4
	// maxPairs bounds the search for tests that were both renamed and edited.
	maxPairs = 2_000_000
)

var seed = maphash.MakeSeed()

// fingerprint is a sorted list of hashes: of each term, and of each with the one before it.
type fingerprint []uint64

func fingerprintOf(words []outline.Word) fingerprint {
	hashes := make(fingerprint, 0, 2*len(words))
	var previous uint64
	for _, word := range words {
		for _, term := range termsOf(word) {
			hash := maphash.String(seed, term)
			hashes = append(hashes, hash, previous*31+hash+1)
			previous = hash
		}
	}
	slices.Sort(hashes)
	return hashes
}

// likeness is the share that two fingerprints have in common, from 0 to 1.
func likeness(a, b fingerprint) float64 {
	shared, total := 0, len(a)+len(b)
	for len(a) > 0 && len(b) > 0 {
		switch order := cmp.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+2
		}
	}
	return float64(shared) / float64(max(total, 1))
}

// keyOf is the same for code that differs only in layout, punctuation and comments.
func keyOf(words []outline.Word) string {
	var key strings.Builder
	for _, word := range words {
		key.WriteString(word.Text + "\x00")
	}
	return key.String()
}

// codeOf is a short form of the key of all a unit's words.
func codeOf(unit *outline.Unit) string {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, inner := range unit.All() {
		for _, word := range inner.Words {
			_, _ = hash.WriteString(word.Text)
			_ = hash.WriteByte(0)
		}
	}
	return string(hash.Sum(nil))
}

func allWords(unit *outline.Unit) (words []outline.Word) {
	for _, inner := range unit.All() {
		words = append(words, inner.Words...)
	}
	return words
}

// pairing knows which unit of the new tree each old one has become.
type pairing struct {
	before, after []*outline.Unit
	now, was      map[*outline.Unit]*outline.Unit
	fingerprint   func(*outline.Unit) fingerprint
	spread        func(file *outline.Unit) spread
}

// pairUp goes from the surest sign that two units are one to the weakest.
func pairUp(files outlines) *pairing {
	p := &pairing{
		now:         map[*outline.Unit]*outline.Unit{},
		was:         map[*outline.Unit]*outline.Unit{},
		fingerprint: memo(func(unit *outline.Unit) fingerprint { return fingerprintOf(allWords(unit)) }),
		spread:      memo(spreadOf),
	}
	for _, file := range files.before {
		p.before = append(p.before, file.All()...)
	}
	for _, file := range files.after {
		p.after = append(p.after, file.All()...)
	}
	place := func(unit *outline.Unit) string { return strings.Join(unit.Path(), "\x00") }
	code := memo(codeOf)
	p.pairEqual(func(unit *outline.Unit) string { return place(unit) + "\x01" + code(unit) })
	p.pairEqual(func(unit *outline.Unit) string { return unit.Name + "\x01" + code(unit) })
	p.pairAlike(place, 0)
	p.pairEqual(code)
	p.pairAlike(func(unit *outline.Unit) string { return fileOf(unit) + "\x01" + plainName(unit) }, sameNameLikeness/2)
	p.pairAlike(plainName, sameNameLikeness)
	p.pairAlike(func(unit *outline.Unit) string { return fileOf(unit) + "\x01" + fullTitle(unit) }, 0)
	p.pairRenamed(fileOf)
	p.pairRenamed(func(*outline.Unit) string { return "" })
	p.pairAlike(p.gaps(), inPlaceLikeness)
	return p
}

// gaps names each place between two paired tests of a file, by the first of them.
func (p *pairing) gaps() func(*outline.Unit) string {
	gaps := map[*outline.Unit]string{}
	gap := ""
	for _, unit := range slices.Concat(p.before, p.after) {
		switch {
		case unit.Kind == outline.File:
			gap = cmp.Or(p.now[unit], unit).Name
		case unit.Kind == outline.Test && (p.now[unit] != nil || p.was[unit] != nil):
			current := cmp.Or(p.now[unit], unit)
			gap = fileOf(current) + ":" + strconv.Itoa(current.Line)
		}
		gaps[unit] = gap
	}
	return func(unit *outline.Unit) string { return gaps[unit] }
}

// plainName is the same for TestWrongPassword, test_wrong_password and "wrong password".
func plainName(unit *outline.Unit) string {
	name := strings.NewReplacer("_", "", " ", "", "-", "").Replace(strings.ToLower(unit.Name))
	return strings.TrimPrefix(strings.TrimPrefix(name, "test"), "should")
}

// fullTitle is the same wherever a test's title ends and its suite's begins.
func fullTitle(unit *outline.Unit) string {
	terms := strings.Fields(strings.ToLower(strings.Join(unit.Path()[1:], " ")))
	slices.Sort(terms)
	return strings.Join(terms, " ")
}

func rootOf(unit *outline.Unit) *outline.Unit {
	for unit.Parent != nil {
		unit = unit.Parent
	}
	return unit
}

func fileOf(unit *outline.Unit) string { return rootOf(unit).Name }

// group is the units of one kind and key that have no partner yet.
type group struct{ before, after []*outline.Unit }

func (p *pairing) groups(key func(*outline.Unit) string) []*group {
	type groupKey struct {
		kind outline.Kind
		key  string
	}
	var groups []*group
	byKey := map[groupKey]*group{}
	for _, unit := range p.before {
		if p.now[unit] != nil {
			continue
		}
		k := groupKey{unit.Kind, key(unit)}
		if byKey[k] == nil {
			byKey[k] = &group{}
			groups = append(groups, byKey[k])
		}
		byKey[k].before = append(byKey[k].before, unit)
	}
	for _, unit := range p.after {
		if p.was[unit] != nil || len(groups) == 0 {
			continue
		}
		if g := byKey[groupKey{unit.Kind, key(unit)}]; g != nil {
			g.after = append(g.after, unit)
		}
	}
	return groups
}

func (p *pairing) pair(old, current *outline.Unit) { p.now[old], p.was[current] = current, old }

func (p *pairing) pairEqual(key func(*outline.Unit) string) {
	for _, g := range p.groups(key) {
		for i := range min(len(g.before), len(g.after)) {
			p.pair(g.before[i], g.after[i])
		}
	}
}

func (p *pairing) pairAlike(key func(*outline.Unit) string, least float64) {
	for _, g := range p.groups(key) {
		if least == 0 && len(g.before) == 1 && len(g.after) == 1 { // there is no choice to make
			p.pair(g.before[0], g.after[0])
			continue
		}
		score := func(i, j int) float64 { return likeness(p.fingerprint(g.before[i]), p.fingerprint(g.after[j])) }
		for _, best := range bestPairs(len(g.before), len(g.after), least, score) {
			p.pair(g.before[best.before], g.after[best.after])
		}
	}
}

func (p *pairing) pairRenamed(key func(*outline.Unit) string) {
	for _, g := range p.groups(key) {
		for _, best := range p.resembling(g, sameNameLikeness, renamedLikeness) {
			p.pair(g.before[best.before], g.after[best.after])
		}
	}
}

// resembling pairs units by their code, their title and their signature. Code alone
// would not do, since the tests of one file often differ in one value.
func (p *pairing) resembling(g *group, leastCode, least float64) []scoredPair {
	signature := memo(func(i int) signature { return p.signatureOf(g.before[i], allWords(g.before[i])) })
	terms := memo(func(j int) wordSet { return termSet(allWords(g.after[j])) })
	title := memo(titleOf)
	return bestPairs(len(g.before), len(g.after), least, func(i, j int) float64 {
		old, current := g.before[i], g.after[j]
		code := likeness(p.fingerprint(old), p.fingerprint(current))
		if code < leastCode {
			return 0
		}
		return (code + likeness(title(old), title(current)) + signature(i).shareIn(terms(j))) / 3
	})
}

// signatureOf is for some of the words of an old unit.
func (p *pairing) signatureOf(unit *outline.Unit, words []outline.Word) signature {
	return p.spread(rootOf(unit)).signatureOf(words)
}

// memo calls a function once for each argument.
func memo[K comparable, V any](compute func(K) V) func(K) V {
	known := map[K]V{}
	return func(key K) V {
		if _, ok := known[key]; !ok {
			known[key] = compute(key)
		}
		return known[key]
	}
}

type scoredPair struct {
	before, after int
	score         float64
}

// bestPairs pairs the items of two lists one to one, the most alike first.
// Of lists that are too long, it compares only the items at about the same position.
func bestPairs(before, after int, least float64, score func(i, j int) float64) []scoredPair {
	reach := max(1, maxPairs/2/max(before, 1))
	var pairs []scoredPair
	for i := range before {
		for j := max(0, i-reach); j < min(after, i+reach); j++ {
			if s := score(i, j); s >= least {
				pairs = append(pairs, scoredPair{i, j, s})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b scoredPair) int { return cmp.Compare(b.score, a.score) })
	usedBefore, usedAfter := make([]bool, before), make([]bool, after)
	var best []scoredPair
	for _, pair := range pairs {
		if !usedBefore[pair.before] && !usedAfter[pair.after] {
			usedBefore[pair.before], usedAfter[pair.after] = true, true
			best = append(best, pair)
		}
	}
	return best
}

// difference is what has become of a unit's assertions, or of its cases.
type difference struct {
	// lost and gained leave out the pieces that were only edited.
	lost, gained []outline.Piece
	// dropped are those of the lost pieces that no gained one can have replaced, one for one.
	dropped []outline.Piece
}

func differenceOf(before, after []outline.Piece) difference {
	var d difference
	d.lost, d.gained = unpaired(without(before, after), without(after, before), renamedLikeness)
	d.dropped, _ = unpaired(d.lost, d.gained, 0)
	return d
}

// unpaired returns what is left of two lists when their most alike pieces are paired.
func unpaired(before, after []outline.Piece, least float64) (lost, gained []outline.Piece) {
	all := slices.Concat(before, after)
	fingerprints := make([]fingerprint, len(all))
	for i, piece := range all {
		fingerprints[i] = fingerprintOf(piece.Words)
	}
	paired := make([]bool, len(all))
	score := func(i, j int) float64 { return likeness(fingerprints[i], fingerprints[len(before)+j]) }
	for _, pair := range bestPairs(len(before), len(after), least, score) {
		paired[pair.before], paired[len(before)+pair.after] = true, true
	}
	for i, piece := range all {
		switch {
		case paired[i]:
		case i < len(before):
			lost = append(lost, piece)
		default:
			gained = append(gained, piece)
		}
	}
	return lost, gained
}

func without(pieces, others []outline.Piece) []outline.Piece {
	return outline.Without(pieces, others, func(piece outline.Piece) string { return keyOf(piece.Words) })
}
