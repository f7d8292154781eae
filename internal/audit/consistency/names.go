package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

func (p *plan) checkNames(r *report) {
	p.compareTitles(r)
	for _, folder := range p.folders {
		nodes := filter(folder, (*node).claims)
		compareNames(r, nodes)
		p.compareTwins(r, nodes, codeName)
	}
}

// compareTitles reports a feature or a journey whose title in another document shares no word with its definition.
// Other ids are left alone, since BR-001 may be a business rule in one document and a risk in another.
func (p *plan) compareTitles(r *report) {
	for _, n := range p.nodes {
		// An item that starts with an id most often says how it is met.
		if len(n.defines) != 1 || !n.defines[0].Named || !n.claims() || n.Form != spec.Heading && n.Form != spec.Row {
			continue
		}
		d := n.defines[0]
		it := p.lookUp(n.Document, d.ID)
		if it == nil || it.node.role() == n.role() || it.ID.Key() != d.ID.Key() {
			continue
		}
		isListed := it.node.role() == spec.Features || it.node.role() == spec.Journeys && len(d.ID.Series()) > 1
		if !isListed || it.node.Document.Folder != n.Document.Folder {
			continue
		}
		r.Read++
		if shared, all := overlap(d.Title, it.node.text); shared == 0 && all > 1 && len(english.Terms(it.Title)) > 1 {
			r.add(fault{
				cause: it.node.Document.Path + " " + n.role().String(), severity: High,
				places:  []place{whole(n), whole(it.node)},
				subject: string(d.ID), tail: ": one thing in " + n.file() + ", and another in " + it.node.file(),
			})
		}
	}
}

// usage is where a name stands.
type usage struct {
	name  string
	parts []string
	// in holds the first few places in each document.
	in        map[*spec.Document][]place
	documents []*spec.Document
}

func (u *usage) add(at place) {
	if u.in == nil {
		u.in = map[*spec.Document][]place{}
	}
	if u.in[at.Document] == nil {
		u.documents = append(u.documents, at.Document)
	}
	if len(u.in[at.Document]) < mostPlaces {
		u.in[at.Document] = append(u.in[at.Document], at)
	}
}

// meets finds a use of a name that one document has, and one of another name elsewhere in its folder, that pass a test.
func (u *usage) meets(other *usage, match func(a, b place) bool) (a, b place) {
	own := u.documents[0]
	others := filter(other.documents, func(d *spec.Document) bool { return d != own && d.Folder == own.Folder })
	for _, a := range u.in[own] {
		for _, d := range others[:min(len(others), mostPlaces)] {
			if i := slices.IndexFunc(other.in[d], func(b place) bool { return match(a, b) }); i >= 0 {
				return a, other.in[d][i]
			}
		}
	}
	return place{}, place{}
}

// differ reports two names for one thing, if they met.
func (r *report) differ(a, b place, odd, usual string, question bool) {
	if a.node == nil {
		return
	}
	if cause := a.Document.Folder + min(odd, usual) + " " + max(odd, usual); r.byCause[cause] == nil {
		r.Read++
		r.add(fault{
			cause: cause, severity: High, places: []place{a, b}, question: question,
			subject: a.file() + " says " + odd, tail: ", where " + b.file() + " says " + usual,
		})
	}
}

func eachToken(nodes []*node, visit func(place, english.Token)) {
	var tokens []english.Token
	for _, n := range nodes {
		for _, sentence := range n.sentences() {
			tokens = english.Tokens(sentence, tokens)
			for _, t := range tokens {
				visit(place{n, sentence}, t)
			}
		}
	}
}

// overlap counts a text's plain words, and those of them that another has too.
func overlap(text, other string) (shared, all int) {
	v := vocabulary{}
	v.add(other)
	lacked, all := v.lacks(text)
	return all - lacked, all
}

var flagOrType = words.Pattern(`^(?:--[a-z][a-z-]+|(?:[A-Z][a-z]{2,}){2,})$`)

func isFlagOrType(t english.Token) bool {
	isPlain := t.Text[0] != '-' && strings.HasSuffix(t.Lower, t.Text[1:])
	return !isPlain && flagOrType().MatchString(t.Text)
}

// compareNames reports a flag or a type that only one document has, where another has one like it in its place:
// in a sentence of the same words, or in a list that declares the same other names.
func compareNames(r *report, nodes []*node) {
	var all []*usage
	byName, declared := map[string]*usage{}, map[*spec.Document][]string{}
	eachToken(nodes, func(at place, t english.Token) {
		if !isFlagOrType(t) {
			return
		}
		if byName[t.Text] == nil {
			byName[t.Text] = &usage{name: t.Text, parts: stemsOf(english.Parts(t.Text))}
			all = append(all, byName[t.Text])
		}
		byName[t.Text].add(at)
		if own := declared[at.Document]; at.declares(t.Text) && len(own) < crowd && !slices.Contains(own, t.Text) {
			declared[at.Document] = append(own, t.Text)
		}
	})
	sameList := func(a, b *spec.Document) bool {
		shared := len(filter(declared[a], func(name string) bool { return slices.Contains(declared[b], name) }))
		return shared > 0 && 2*shared >= len(declared[a])-1
	}
	isKin := func(u *usage, in *spec.Document, other *usage) bool {
		return slices.Contains(declared[in], u.name) && oneWordApart(u, other)
	}
	for _, kin := range groups(all, func(u *usage) string { return u.name[:min(len(u.name), 3)] }) {
		for _, odd := range kin {
			if len(odd.documents) > 1 {
				r.Read++
				continue
			}
			rivals := filter(kin[:min(len(kin), crowd)], func(usual *usage) bool {
				return usual.in[odd.documents[0]] == nil && oneWordApart(odd, usual)
			})
			for _, usual := range rivals {
				a, b := odd.meets(usual, func(a, b place) bool {
					// Among several new names in a list, none is surely this one's.
					isNew := func(u *usage) bool { return slices.Contains(declared[b.Document], u.name) }
					isOwn := func(u *usage) bool { return u.in[b.Document] == nil && isKin(u, a.Document, usual) }
					listed := a.declares(odd.name) && b.declares(usual.name) && sameList(a.Document, b.Document) &&
						len(filter(rivals, isNew)) == 1 && len(filter(kin, isOwn)) == 1
					return listed && !areApart(a, b) || sameWords(a, b, odd.name, usual.name)
				})
				// Types come in families, such as PhotoError and PhotoChunk.
				r.differ(a, b, odd.name, usual.name, odd.name[0] != '-')
			}
		}
	}
}

// sameWords is false for two documents in one role, such as two stories, which say like things of different subjects.
// So it is for a sentence with several names, of which any may be the other's.
func sameWords(a, b place, own, other string) bool {
	if only(english.Tokens(a.quote, nil), isFlagOrType) < 0 || only(english.Tokens(b.quote, nil), isFlagOrType) < 0 {
		return false
	}
	shared, all := overlap(strings.ReplaceAll(a.quote, own, ""), strings.ReplaceAll(b.quote, other, ""))
	return a.role() != b.role() && shared >= 3 && 3*shared >= 2*all && 4*shared >= len(english.Terms(b.quote))
}

// declares reports whether a heading or a label in a spec or a design is a name and no more. So is
// the flag that starts a row, while a type there is most often a field.
func (n *node) declares(name string) bool {
	startsRow := n.Form == spec.Row && n.Cells[0].Text == name && name[0] == '-'
	return (startsRow || strings.Trim(n.label(), "0123456789. ") == name) && n.role() != spec.Further
}

func stemsOf(tokens []english.Token) []string {
	stems := make([]string, len(tokens))
	for i, t := range tokens {
		stems[i] = t.Stem
	}
	return stems
}

// oneWordApart reports whether two names differ only in how they are joined, or in their last word.
// A type with a word added, as UserDto has, is another thing.
func oneWordApart(one, other *usage) bool {
	a, b, isFlag := one.parts, other.parts, one.name[0] == '-'
	if strings.Join(a, "") == strings.Join(b, "") {
		return len(a) != len(b)
	}
	most := max(len(a), len(b)) - 1
	fits := len(a) == len(b) || isFlag && most == min(len(a), len(b))
	return most > 0 && fits && slices.Equal(a[:most], b[:most])
}
