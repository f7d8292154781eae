package tasks

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/words"
)

const (
	amount = `[~≈<]?\s*\d+(?:\.\d+)?(?:\s*[-–~]\s*\d+(?:\.\d+)?)?\s*(?:(?:minutes?|mins?|m|hours?|hrs?|h|days?|` +
		`d|weeks?|w)(?:\s*\d+\s*(?:mins?|m))?\b|分钟|个?小时|天|周)`
)

var (
	statusValue   = words.Pattern(`(?i)^(?:` + listWords + `)(?:$|[^a-z])`)
	statusHeading = words.Pattern(`(?i)^(?:recently |already )?(?:` + listWords + `)(?: ?(?:tasks?|items?|work|` +
		`steps?|actions?|today|this \w+|任务|事项))?(?:$|\s*[(（:：/—–-]|\s+\d)`)
	// A status at either end of a title is set off from it: "[DONE] x", "x (blocked: why)", "x - done".
	statusBefore = words.Pattern(`(?i)^(?:[\[(（【](?:` + listWords + `)[\])）】][:：]?|` +
		`(?:` + listWords + `)[:：])\s*`)
	statusAfter = words.Pattern(`(?i)\s*(?:[\[(（【]\W*(?:` + listWords + `)(?:(?:[:：,，]| by| on|` +
		` \d)[^()]*)?[\])）】]|(?:\s[-|]|[—–])\s*\W*(?:` + listWords + `)(?:(?:[:：]|\.(?: |$)).*)?)$`)
	leadingBox  = words.Pattern(`^(?:\[([ xX~/>!✓✔-]?)\]|(` + boxIcon + `))\x{FE0F}?\s*`)
	lastMark    = words.Pattern(`\s*[✅✓✔]\x{FE0F}?(?:\s*(?i:` + listCompleteWords + `))?(?:\s*[\d-]+)?$`)
	looseBullet = words.Pattern(`^(?:[•◦▪‣●・]\s*|[-*+]\s*(\[)|\d{1,3}[、）]\s*)`)
	identifier  = words.Pattern(`^(?:(?i:task|step|任务)[ #-]*\d+[\w.]*|\[[A-Z]+-?\d\w*\]|[A-Z]{1,6}-?\d+[\d.]*|` +
		`\d+(?:\.\d+)*[.)、:])(?:$|\s*[:：.)、—–-]*\s*)`)
	groupName = words.Pattern(`^(?:P\d\b|M\d+\b|Q\d\b)`)
	notTasks  = words.Pattern(`(?i)^(?:\d+\.?\s*)?(?:how to\b|(?:notes?|decisions|context|background|overview|` +
		`summary|legend|references?|links|rules|conventions?|usage|template|changelog|history|log|not open work|` +
		`out of scope|说明|备注|背景|规则|总览)$)`)

	criteriaLabel = `acceptance(?:[ _-]?(?:criteria|criterion|tests?|evidence))?|(?:success |exit )?criteria|ac|` +
		`definition[ _]of[ _]done|dod|done[ _-]?(?:when|if|means)|verif(?:y|ication)|tests?|` +
		`expected (?:outcome|result)|验收(?:标准|条件)?|完成(?:标准|条件)|验证`
	criteria = words.Pattern(`(?i)(?:^|[\s(（\[|;,，；。])(?:(?:` + criteriaLabel + `)\s*[:：]|` +
		`(?:done when|acceptance \w+ should)\s)\s*(.*)`)
	criteriaName = words.Pattern(`(?i)^(?:` + criteriaLabel + `)\s*[:：]?$`)
	statusField  = words.Pattern(`(?i)(?:^|[(（|·;,]\s*)(?:status|state|状态)\s*[:：]\s*(.+)`)
	reasonField  = words.Pattern(`(?i)(?:^|[\s(（\[])(?:blocked (?:by|on)[:：]?|` +
		`(?:blocked|blocker|block reason|阻塞(?:原因)?)\s*[:：])\s*([^)）\]]+)`)
	estimateField = words.Pattern(`(?i)(?:^|[^a-z])(?:eta|est\.?|estimated?(?: time| effort)?|effort|duration|` +
		`预计(?:耗时|用时)?|预估|估时)\s*(?:[:：=]?\s*(` + amount + `)|` +
		`[:：]\s*([^,;|)）\]，；]{1,40}))|[(（\[](` + amount + `)[)）\]]`)
	nothing = words.Pattern(`(?i)^\W*(?:(?:none|no blockers?|nothing|n/?a|tbd|todo|unknown|null|no|` +
		`false)(?: yet| currently| so far| at the moment)?|无|暂无|没有|待定|未知)?\W*$`)
)

// isPlaceholder reports whether a value says nothing, as "TBD" does.
func isPlaceholder(value string) bool {
	rest := strings.NewReplacer("暂无", "", "无", "", "没有", "", "待定", "", "未知", "").Replace(value)
	isForeignLetter := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }
	return nothing().MatchString(value) && !strings.ContainsFunc(rest, isForeignLetter)
}

// statusOfHeading reads a heading or a label such as "Done" or "Open tasks".
func statusOfHeading(text string) Status {
	status, _ := statusIn(statusHeading(), text)
	return status
}

// statusOf reads the value of a status field.
func statusOf(value string) Status {
	byWord, _ := statusIn(statusValue(), fromFirstWord(value))
	bySign, _ := cutBox(strings.TrimSpace(value))
	return cmp.Or(byWord, bySign)
}

func cutBox(text string) (Status, string) {
	match := leadingBox().FindStringSubmatch(text)
	if match == nil {
		return unstated, text
	}
	sign, _ := utf8.DecodeRuneInString(match[1] + match[2])
	return cmp.Or(statusOfSign(sign), Pending), text[len(match[0]):]
}

// readTitle takes the marks of a status off a title. A box may follow an id, as in "A1. [x] Title".
func readTitle(text string) (task Task, boxed bool) {
	text = looseBullet().ReplaceAllString(text, "$1")
	id := identifier().FindString(text)
	if status, rest := cutBox(text[len(id):]); status != unstated {
		task.Status, boxed = status, true
		text = id + rest
	}
	before, prefix := statusIn(statusBefore(), text)
	after, suffix := statusIn(statusAfter(), text)
	stated := cmp.Or(before, after)
	switch {
	case before != unstated:
		text = strings.TrimPrefix(text, prefix)
	case after != unstated:
		task.readLine(text)
		text = strings.TrimSuffix(text, suffix)
	case lastMark().MatchString(text):
		stated = Complete
		text = lastMark().ReplaceAllString(text, "")
	}
	// Words refine an empty box, but only a tick closes it.
	if stated != unstated && (task.Status == unstated || task.Status == Pending && stated != Complete) {
		task.Status = stated
	}
	task.readLine(text)
	task.Title = strings.TrimSpace(text)
	return task, boxed
}

// readLine takes from one line of a task what it says about the task.
func (t *Task) readLine(line string) {
	if match := statusField().FindStringSubmatch(line); match != nil {
		if status := statusOf(match[1]); status != unstated && t.Status <= Pending {
			t.Status = status
		}
	}
	if match := criteria().FindStringSubmatch(line); match != nil && !isPlaceholder(match[1]) {
		t.Criteria = true
	}
	if match := reasonField().FindStringSubmatch(line); match != nil && t.Reason == "" && !isPlaceholder(match[1]) {
		t.Reason = strings.TrimSpace(match[1])
	}
	if match := estimateField().FindStringSubmatch(line); match != nil && t.Estimate == "" {
		if estimate := strings.TrimSpace(match[1] + match[2] + match[3]); !isPlaceholder(estimate) {
			t.Estimate = estimate
		}
	}
}
