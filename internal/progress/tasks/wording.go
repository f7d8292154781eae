package tasks

import (
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/words"
)

// Besides the usual words for each state, there are those that head a section.
const (
	openWords   = `to[ _-]?dos|` + words.OpenWords + `|next|up next|remaining|下一步`
	activeWords = `partially \w+|` + words.ActiveWords + `|current|now|当前`
	doneWords   = `already done|` + words.DoneWords + `|archived?`
	stateWords  = `(` + openWords + `)|(` + activeWords + `)|(` + words.BlockedWords + `)|(` + doneWords + `)|(` + words.CancelledWords + `)`

	amount = `[~≈<]?\s*\d+(?:\.\d+)?(?:\s*[-–~]\s*\d+(?:\.\d+)?)?\s*(?:(?:minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|w)(?:\s*\d+\s*(?:mins?|m))?\b|分钟|个?小时|天|周)`
)

var (
	stateValue   = words.Pattern(`(?i)^(?:` + stateWords + `)(?:$|[^a-z])`)
	stateHeading = words.Pattern(`(?i)^(?:recently |already )?(?:` + stateWords + `)(?: ?(?:tasks?|items?|work|steps?|actions?|today|this \w+|任务|事项))?(?:$|\s*[(（:：/—–-]|\s+\d)`)
	// A state at either end of a title is set off from it: "[DONE] x", "x (blocked: why)", "x - done".
	stateBefore = words.Pattern(`(?i)^(?:[\[(（【](?:` + stateWords + `)[\])）】][:：]?|(?:` + stateWords + `)[:：])\s*`)
	stateAfter  = words.Pattern(`(?i)\s*(?:[\[(（【]\W*(?:` + stateWords + `)(?:(?:[:：,，]| by| on| \d)[^()]*)?[\])）】]|(?:\s[-|]|[—–])\s*\W*(?:` + stateWords + `)(?:(?:[:：]|\.(?: |$)).*)?)$`)
	box         = words.Pattern(`^(?:\[([ xX~/>!✓✔-]?)\]|([☐☑☒✅✓✔⬜□🔲🔄🚧⏳⛔🚫❌]))\x{FE0F}?\s*`)
	lastMark    = words.Pattern(`\s*[✅✓✔]\x{FE0F}?(?:\s*(?i:` + doneWords + `))?(?:\s*[\d-]+)?$`)
	looseBullet = words.Pattern(`^(?:[•◦▪‣●・]\s*|[-*+]\s*(\[)|\d{1,3}[、）]\s*)`)
	identifier  = words.Pattern(`^(?:(?i:task|step|任务)[ #-]*\d+[\w.]*|\[[A-Z]+-?\d\w*\]|[A-Z]{1,6}-?\d+[\d.]*|\d+(?:\.\d+)*[.)、:])(?:$|\s*[:：.)、—–-]*\s*)`)
	groupName   = words.Pattern(`^(?:P\d\b|M\d+\b|Q\d\b)`)
	notTasks    = words.Pattern(`(?i)^(?:\d+\.?\s*)?(?:how to\b|(?:notes?|decisions|context|background|overview|summary|legend|references?|links|rules|conventions?|usage|template|changelog|history|log|not open work|out of scope|说明|备注|背景|规则|总览)$)`)

	criteriaLabel = `acceptance(?:[ _-]?(?:criteria|criterion|tests?|evidence))?|(?:success |exit )?criteria|ac|definition[ _]of[ _]done|dod|done[ _-]?(?:when|if|means)|verif(?:y|ication)|tests?|expected (?:outcome|result)|验收(?:标准|条件)?|完成(?:标准|条件)|验证`
	criteria      = words.Pattern(`(?i)(?:^|[\s(（\[|;,，；。])(?:(?:` + criteriaLabel + `)\s*[:：]|(?:done when|acceptance \w+ should)\s)\s*(.*)`)
	criteriaName  = words.Pattern(`(?i)^(?:` + criteriaLabel + `)\s*[:：]?$`)
	statusField   = words.Pattern(`(?i)(?:^|[(（|·;,]\s*)(?:status|state|状态)\s*[:：]\s*(.+)`)
	reasonField   = words.Pattern(`(?i)(?:^|[\s(（\[])(?:blocked (?:by|on)[:：]?|(?:blocked|blocker|block reason|阻塞(?:原因)?)\s*[:：])\s*([^)）\]]+)`)
	estimateField = words.Pattern(`(?i)(?:^|[^a-z])(?:eta|est\.?|estimated?(?: time| effort)?|effort|duration|预计(?:耗时|用时)?|预估|估时)\s*(?:[:：=]?\s*(` + amount + `)|[:：]\s*([^,;|)）\]，；]{1,40}))|[(（\[](` + amount + `)[)）\]]`)
	nothing       = words.Pattern(`(?i)^\W*(?:(?:none|no blockers?|nothing|n/?a|tbd|todo|unknown|null|no|false)(?: yet| currently| so far| at the moment)?|无|暂无|没有|待定|未知)?\W*$`)
)

// blank reports whether a value only holds the place of one.
func blank(value string) bool {
	rest := strings.NewReplacer("暂无", "", "无", "", "没有", "", "待定", "", "未知", "").Replace(value)
	return nothing().MatchString(value) && !strings.ContainsFunc(rest, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// stateOfMatch reads the groups of a pattern that holds stateWords once or more.
func stateOfMatch(match []string) State {
	for i := 1; i < len(match); i++ {
		if match[i] != "" {
			return Open + State((i-1)%5)
		}
	}
	return unstated
}

func fromFirstWord(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// stateOf reads the value of a status field.
func stateOf(value string) State {
	if state := stateOfMatch(stateValue().FindStringSubmatch(fromFirstWord(value))); state != unstated {
		return state
	}
	state, _ := cutBox(strings.TrimSpace(value))
	return state
}

func cutBox(text string) (State, string) {
	match := box().FindStringSubmatch(text)
	if match == nil {
		return unstated, text
	}
	state := Open
	switch match[1] + match[2] {
	case "x", "X", "✓", "✔", "☑", "☒", "✅":
		state = Done
	case "~", "/", ">", "🔄", "🚧":
		state = Active
	case "!", "⛔", "🚫":
		state = Blocked
	case "-":
		state = Cancelled
	}
	return state, text[len(match[0]):]
}

// readTitle takes the marks of a state off a title. A box may follow an id, as in "A1. [x] Title".
func readTitle(text string) (task Task, boxed bool) {
	text = looseBullet().ReplaceAllString(text, "$1")
	id := identifier().FindString(text)
	if state, rest := cutBox(text[len(id):]); state != unstated {
		task.State, text, boxed = state, id+rest, true
	}
	stated := stateOfMatch(stateBefore().FindStringSubmatch(text))
	if stated != unstated {
		text = stateBefore().ReplaceAllString(text, "")
	} else if stated = stateOfMatch(stateAfter().FindStringSubmatch(text)); stated != unstated {
		task.absorb(text)
		text = stateAfter().ReplaceAllString(text, "")
	} else if lastMark().MatchString(text) {
		stated, text = Done, lastMark().ReplaceAllString(text, "")
	}
	// Words refine an empty box, but only a tick closes it.
	if stated != unstated && (task.State == unstated || task.State == Open && stated != Done) {
		task.State = stated
	}
	task.absorb(text)
	task.Title = strings.TrimSpace(text)
	return task, boxed
}

// absorb takes from one line of a task what it says about the task.
func (t *Task) absorb(line string) {
	if match := statusField().FindStringSubmatch(line); match != nil {
		if state := stateOf(match[1]); state != unstated && t.State <= Open {
			t.State = state
		}
	}
	if match := criteria().FindStringSubmatch(line); match != nil && !blank(match[1]) {
		t.Criteria = true
	}
	if match := reasonField().FindStringSubmatch(line); match != nil && t.Reason == "" && !blank(match[1]) {
		t.Reason = strings.TrimSpace(match[1])
	}
	if match := estimateField().FindStringSubmatch(line); match != nil && t.Estimate == "" {
		if estimate := strings.TrimSpace(match[1] + match[2] + match[3]); !blank(estimate) {
			t.Estimate = estimate
		}
	}
}
