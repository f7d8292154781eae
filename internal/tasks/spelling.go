package tasks

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/words"
)

// vocabulary is how a plan writes one status.
type vocabulary struct {
	status Status
	// spellings holds its distinct words, the commonest first.
	spellings []string
	icon      string
	// plain is the word to use if the plan has none.
	plain string
	// tick is what it puts into a checkbox.
	tick string
}

// "In progress" is read as pending and "deferred" as blocked, but neither may be written for it.
var (
	writable = words.Pattern(`(?i)^(pending|to.?do|not.started|open|planned|blocked|待办|待处理|未开始|` +
		`已?阻塞)$`)
	toDo = words.Pattern(`(?i)^to.?do$`)
)

func (p *Plan) vocabularyFor(status Status) vocabulary {
	v := vocabulary{status: status, plain: status.String(), tick: p.commonTick()}
	if p.Format == Taskmaster {
		// These are the words that its own commands write.
		v.spellings = []string{strings.Replace(status.String(), "complete", "done", 1)}
		return v
	}
	count := map[string]int{}
	for i := range p.Tasks {
		m := p.Tasks[i].mark
		if !m.known() {
			continue
		}
		word := m.word.Markup
		if status == Complete && toDo().MatchString(word) {
			v.plain = "done"
		} else if status == Pending && strings.EqualFold(word, "done") {
			v.plain = "todo"
		}
		if m.swept() != status || status != Complete && word != "" && !writable().MatchString(word) {
			continue
		}
		count[word]++
		if count[word] == 1 && word != "" {
			v.spellings = append(v.spellings, word)
		}
		if v.icon == "" && !strings.HasPrefix(m.icon.Markup, "[") {
			v.icon = m.icon.Markup
		}
	}
	slices.SortStableFunc(v.spellings, func(a, b string) int { return count[b] - count[a] })
	return v
}

type letterCase uint8

const (
	lower letterCase = iota
	title
	upper
	caseless
)

func caseOf(word string) letterCase {
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case unicode.IsLower(first):
		return lower
	case !unicode.IsUpper(first):
		return caseless
	case word == strings.ToUpper(word):
		return upper
	}
	return title
}

// wordFor returns the word that takes the place of another.
func (v vocabulary) wordFor(old string) string {
	if i := slices.IndexFunc(v.spellings, func(word string) bool { return caseOf(word) == caseOf(old) }); i >= 0 {
		return v.spellings[i]
	}
	if len(v.spellings) > 0 {
		return v.spellings[0]
	}
	switch caseOf(old) {
	case upper:
		return strings.ToUpper(v.plain)
	case title:
		return strings.ToUpper(v.plain[:1]) + v.plain[1:]
	case caseless:
		return [...]string{Pending: "待办", Blocked: "阻塞", Complete: "已完成"}[v.status]
	}
	return v.plain
}

// iconFor returns the sign or checkbox that takes the place of another.
func (v vocabulary) iconFor(old string) string {
	switch {
	case old[0] == '[' && v.status == Complete:
		return "[x]"
	case old[0] == '[':
		return "[ ]"
	case v.icon != "":
		return v.icon
	}
	first, _ := utf8.DecodeRuneInString(signs[v.status])
	return string(first)
}
