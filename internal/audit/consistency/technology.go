package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// rivals lists technologies of which a project has one of a kind. A slash joins the spellings of one.
var rivals = []string{
	"PostgreSQL/Postgres MySQL MariaDB SQLite MongoDB DynamoDB", "Redis Memcached", "Kafka RabbitMQ SQS NATS",
	"React Vue/Vue.js Angular Svelte/SvelteKit", "Django Flask FastAPI Rails Laravel", "Express Fastify Koa Hono",
	"Jest Vitest Mocha", "Playwright Cypress Selenium", "Tailwind/TailwindCSS Bootstrap Bulma", "Vite Webpack Parcel",
	"Prisma Drizzle TypeORM Sequelize", "bcrypt Argon2/Argon2id scrypt", "Redux Zustand MobX",
	"Stripe PayPal Braintree",
}

var hedge = words.Pattern(`(?i)\b(?:or|e\.g|such as|like|vs|than|could|might|may|if|future|later|migrat\w+|` +
	`consider\w*|alternativ\w+|reject\w+|compatible|similar)\b`)

// checkTechnology reports a technology that one document alone names, where the others choose a rival.
func (p *plan) checkTechnology(r *report) {
	kinds, byWord := make([][]*usage, len(rivals)), map[string]*usage{}
	for i, kind := range rivals {
		for spellings := range strings.FieldsSeq(kind) {
			u := &usage{parts: strings.Split(spellings, "/")}
			for _, word := range u.parts {
				byWord[word] = u
			}
			u.name, kinds[i] = u.parts[0], append(kinds[i], u)
		}
	}
	eachToken(filter(p.nodes, (*node).decides), func(at place, t english.Token) {
		if u := byWord[t.Text]; u != nil {
			u.add(at)
		}
	})
	for _, folder := range p.folders {
		compareVersions(r, readVersions(filter(folder, (*node).decides)))
	}
	for _, kind := range kinds {
		usual := slices.MaxFunc(kind, func(a, b *usage) int { return len(a.documents) - len(b.documents) })
		if len(usual.documents) > 1 {
			r.Read++
		}
		for _, odd := range filter(kind, func(u *usage) bool { return u != usual && len(u.documents) == 1 }) {
			p.compareRivals(r, kind, odd, usual)
		}
	}
}

// compareRivals reports two places that each choose one of a kind, and else asks about two that name them.
func (p *plan) compareRivals(r *report, kind []*usage, odd, usual *usage) {
	disagree := func(a, b place) bool {
		both := english.ContainsAny(a.text, usual.parts...) || english.ContainsAny(b.text, odd.parts...)
		return !both && odd.isChosen(a) && usual.isChosen(b)
	}
	// A document that names several of a kind is weighing them, or has a use for each.
	weighs := func(at place) bool {
		return len(filter(kind, func(u *usage) bool { return u.in[at.Document] != nil })) > 1
	}
	a, b := odd.meets(usual, func(a, b place) bool {
		isChoice := a.isChoice() && isOneFeature(a.node, b.node) || p.areAlike(a, b) || a.cites(b.node)
		return isChoice && disagree(a, b) && !weighs(a) && !weighs(b)
	})
	isUnsure := a.node == nil
	if isUnsure {
		// In a large collection the two may be of different systems.
		a, b = odd.meets(usual, func(a, b place) bool {
			return (p.isOneSubject(a.node, b.node) || p.areAlike(a, b)) && disagree(a, b)
		})
	}
	r.differ(a, b, odd.name, usual.name, isUnsure)
}

// areAlike reports whether one place has the other's label, or much the same words.
func (p *plan) areAlike(a, b place) bool {
	shared, all := overlap(a.quote, b.quote)
	hasLabelOf := func(at, other place) bool {
		return other.topic() != "" && strings.Contains(strings.ToLower(at.text), strings.ToLower(other.topic()))
	}
	oneLabel := (hasLabelOf(a, b) || hasLabelOf(b, a)) && p.isOneSubject(a.node, b.node)
	return oneLabel || shared >= 2 && 2*shared >= all-1
}

// isChoice reports whether a passage is where a technology is chosen. Elsewhere a name may stand for a small part.
func (n *node) isChoice() bool {
	return n.Form != spec.Heading && (n.role() == spec.Design || n.role() == spec.Requirements)
}

// topic is "Database" both in "Database: MySQL" and in a row that starts with it.
func (n *node) topic() string {
	if n.Form == spec.Row {
		return spec.CellText(n.Cells[0])
	}
	label, _, _ := strings.Cut(n.label(), ":")
	return label
}

// cites reports whether a passage names the id that another defines.
func (n *node) cites(other *node) bool {
	return other.defines != nil && slices.Contains(spec.Cited(n.text), other.defines[0].ID)
}

func (u *usage) isChosen(at place) bool {
	return !hedge().MatchString(at.quote) && !negatedAt(at.quote, max(strings.Index(at.quote, u.name), 0), 4)
}

// version is that of a language or a framework. Its text ends in "+" if it is the least that will do.
type version struct {
	place
	name, text string
}

var (
	versioned = []string{
		"Python", "Node.js", "Node", "Go", "Java", "Rust", "Ruby", "PHP", "Swift", "Kotlin", "TypeScript", "Next.js",
		"React", "Vue", "Angular", "Django", "Rails", "Spring Boot", "PostgreSQL", "Postgres", "MySQL", "MongoDB", "Redis",
	}
	nameAndVersion = words.Pattern(`\b(` + strings.Join(versioned, "|") + `) v?(\d+(?:\.\d+)*)(?:\.x)?` +
		`(\+|$|[.,;)]? |[.)]$)`)
	oneSpelling = strings.NewReplacer("Node.js", "Node", "Postgres", "PostgreSQL")
)

func readVersions(nodes []*node) (all []version) {
	for _, n := range nodes {
		if !english.ContainsAny(n.text, versioned...) {
			continue
		}
		for _, match := range nameAndVersion().FindAllStringSubmatch(n.text, -1) {
			if at := n.around(match[0]); !hedge().MatchString(at.quote) {
				all = append(all, version{at, oneSpelling.Replace(match[1]), match[2] + strings.Trim(match[3], ".,;) ")})
			}
		}
	}
	return all
}

// fits is true for 3 and 3.11, and wherever one of the two is a minimum and the other is not.
func (v version) fits(other version) bool {
	own, isLeast := strings.CutSuffix(v.text, "+")
	their, theirsIsLeast := strings.CutSuffix(other.text, "+")
	return isLeast != theirsIsLeast || strings.HasPrefix(own+".", their+".") || strings.HasPrefix(their+".", own+".")
}

// compareVersions reports a document none of whose versions of something fits any that the first document gives.
func compareVersions(r *report, all []version) {
	for _, same := range groups(all, func(v version) string { return v.name }) {
		documents := groups(same[:min(len(same), crowd)], func(v version) *spec.Document { return v.Document })
		for _, own := range documents[1:] {
			r.Read++
			fitsFirst := func(v version) bool { return slices.ContainsFunc(documents[0], v.fits) }
			if odd, usual := own[0], same[0]; !slices.ContainsFunc(own, fitsFirst) {
				r.add(fault{
					cause: odd.Document.Folder + " " + odd.name, severity: High, places: []place{odd.place, usual.place},
					lead:    usual.file() + " has " + usual.name + " " + usual.text + ", but ",
					subject: odd.file() + " has " + odd.text, question: odd.role() == spec.Further || usual.role() == spec.Further,
				})
			}
		}
	}
}
