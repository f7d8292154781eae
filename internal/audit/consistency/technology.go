package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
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
	eachToken(filter(p.nodes, (*node).claims), func(at place, t english.Token) {
		if u := byWord[t.Text]; u != nil {
			u.add(at)
		}
	})
	for _, kind := range kinds {
		usual := slices.MaxFunc(kind, func(a, b *usage) int { return len(a.documents) - len(b.documents) })
		if len(usual.documents) > 1 {
			r.Read++
		}
		for _, odd := range filter(kind, func(u *usage) bool { return u != usual && len(u.documents) == 1 }) {
			a, b := odd.meets(usual, func(a, b place) bool {
				// Outside a feature folder the two may be of different systems, unless their sentences are alike.
				shared, all := overlap(a.quote, b.quote)
				related := isOneFeature(a.node, b.node) || shared >= 2 && 2*shared >= all-1
				both := english.ContainsAny(a.text, usual.parts...) || english.ContainsAny(b.text, odd.parts...)
				return related && !both && odd.isChosen(a) && usual.isChosen(b)
			})
			r.differ(a, b, odd.name, usual.name)
		}
	}
}

func (u *usage) isChosen(at place) bool {
	return !hedge().MatchString(at.quote) && !negatedAt(at.quote, max(strings.Index(at.quote, u.name), 0), 4)
}
