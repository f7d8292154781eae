package tasks

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Status is how far a task has come, whatever word its file has for that.
type Status uint8

// The statuses. A plan's task that is in progress counts as Pending, never as Active.
const (
	unstated Status = iota
	Pending
	Active
	Blocked
	Complete
	Cancelled
)

func (s Status) String() string {
	return [...]string{"", "pending", "active", "blocked", "complete", "cancelled"}[s]
}

// MarshalText implements [encoding.TextMarshaler].
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// signs lists the icons and the marks in a checkbox for each status. The first is the one that we write.
var signs = [...]string{
	Pending:   "⬜☐□⏳⌛🔲⚪🟡🔵📋🔜❌🔴",
	Active:    "🔄🚧~/>",
	Blocked:   "⛔🚫⏸🛑🔒!",
	Complete:  "✅✔✓☑☒🟢xX",
	Cancelled: "-",
}

// boxIcon matches the signs that can stand for a checkbox.
const boxIcon = `[☐☑☒✅✓✔⬜□🔲🔄🚧⏳⛔🚫❌]`

// statusOfSign returns unstated for a character that is no sign.
func statusOfSign(sign rune) Status {
	return Status(max(0, slices.IndexFunc(signs[:], func(set string) bool { return strings.ContainsRune(set, sign) })))
}

// The words for each status, as alternatives of a regular expression. Negations such as "not done" come first.
const (
	pendingWords = `not[ _-]?(?:yet[ _-])?(?:started|done|completed?|implemented|verified)|incomplete|unstarted|` +
		`to[ _-]?do|open|pending|new|ready|planned|queued|backlog|未开始|未完成|待办|待处理|待完成`
	activeWords = `in[ _-]?(?:progress|review)|wip|doing|active|started|ongoing|running|` +
		`partially[ _-](?:completed?|done|implemented)|partial|进行中|处理中`
	blockedWords  = `blocked|on[ _-]hold|waiting|paused|deferred|stuck|已?阻塞|受阻|暂停`
	completeWords = `done|completed?|finished|closed|resolved|fixed|implemented|verified|passed|shipped|merged|` +
		`已?完成|已解决|已关闭`
	cancelledWords = `cancell?ed|dropped|skipped|obsolete|superseded|descoped|withdrawn|abandoned|` +
		`won['’]?t[ _-]?(?:do|fix)|已?取消|已放弃`
)

// Both patterns have a group for each status, in their order. A mark is read by markWords, and may be
// rewritten. Any other words of a task are read by remarkWords, where "(failing)" or "Review:" describes
// the work, and "Next" or "Archive" may head a list.
const (
	markWords = `(pending[ _-](?:review|verification|implementation)|ready[ _-](?:for[ _-]review|to[ _-]start)|` +
		`(?:needs[ _-]|under[ _-])?review|failed|failing|` + pendingWords + `)|(` + activeWords + `)|(` + blockedWords +
		`)|(` + completeWords + `)|(` + cancelledWords + `|deprecated|retired|n/a)`
	remarkWords = `(to[ _-]?dos|` + pendingWords + `|next|up next|remaining|下一步)|(partially \w+|` + activeWords +
		`|current|now|当前)|(` + blockedWords + `)|(` + finishedWords + `)|(` + cancelledWords + `)`
	finishedWords = `already done|` + completeWords + `|archived?`
)

// statusIn matches a pattern that holds markWords or remarkWords once or more, and no other group.
func statusIn(pattern *regexp.Regexp, text string) (status Status, match string) {
	groups := pattern.FindStringSubmatch(text)
	for i := 1; i < len(groups); i++ {
		if groups[i] != "" {
			return Pending + Status((i-1)%int(Cancelled)), groups[0]
		}
	}
	return unstated, ""
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasWord(text string) bool { return strings.ContainsFunc(text, isWordRune) }

func fromFirstWord(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return !isWordRune(r) })
}
