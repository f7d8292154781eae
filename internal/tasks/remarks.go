package tasks

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const (
	amount = `[~≈<]?\s*\d+(?:\.\d+)?(?:\s*[-–~]\s*\d+(?:\.\d+)?)?\s*(?:(?:minutes?|mins?|m|hours?|hrs?|h|days?|` +
		`d|weeks?|w)(?:\s*\d+\s*(?:mins?|m))?\b|分钟|个?小时|天|周)`
)

var (
	statusValue   = words.Pattern(`(?i)^(?:` + remarkWords + `)(?:$|[^a-z])`)
	statusHeading = words.Pattern(`(?i)^(?:recently |already )?(?:` + remarkWords + `)(?: ?(?:tasks?|items?|work|` +
		`steps?|actions?|today|this \w+|任务|事项))?(?:$|\s*[(（:：/—–]|\s+[\d-]|-\W|-\d)`)
	// A status at either end of a title is set off from it: "[DONE] x", "x (blocked: why)", "x - done".
	statusBefore = words.Pattern(`(?i)^(?:[\[(（【](?:` + remarkWords + `)[\])）】][:：]?|` +
		`(?:` + remarkWords + `)[:：])\s*`)
	statusAfter = words.Pattern(`(?i)\s*(?:[\[(（【]\W*(?:` + remarkWords + `)(?:(?:[:：,，]| by| on|` +
		` \d)[^()]*)?[\])）】]|(?:\s[-|]|[—–])\s*\W*(?:` + remarkWords + `)(?:(?:[:：]|\.(?: |$)).*)?)$`)
	// enumeration is what looks like a remark in "Add the states (cancelled, refunded)".
	enumeration = words.Pattern(`\([\pL_-]+(?:, (?:and |or )?[\pL_-]+\.?)+\)$`)
	leadingBox  = words.Pattern(`^(?:\[([ xX~/>!✓✔-]?)\]|(` + boxIcon + `))\x{FE0F}?\s*`)
	lastMark    = words.Pattern(`\s*[✅✓✔]\x{FE0F}?(?:\s*(?i:` + finishedWords + `))?(?:\s*[\d-]+)?$`)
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
	status, _ := statusIn(statusHeading(), fromFirstWord(text))
	return status
}

// statusOf reads the value of a status field that is plain text.
func statusOf(value string) Status {
	bySign, _ := cutBox(strings.TrimSpace(value))
	return cmp.Or(readMark(markdown.Span{Markup: value}).said(), bySign)
}

func isBoxText(text string) bool { return leadingBox().MatchString(text) }

func startsWith(pattern *regexp.Regexp, text string) bool {
	at := pattern.FindStringIndex(text)
	return at != nil && at[0] == 0
}

func cutBox(text string) (Status, string) {
	match := leadingBox().FindStringSubmatch(text)
	if match == nil {
		return unstated, text
	}
	sign, _ := utf8.DecodeRuneInString(match[1] + match[2])
	return cmp.Or(statusOfSign(sign), Pending), text[len(match[0]):]
}

// cutSign takes a box or a sign off a title. It may follow an id, as in "A1. [x] Title".
func cutSign(text string) (Status, string) {
	text = looseBullet().ReplaceAllString(text, "$1")
	id := identifier().FindString(text)
	status, rest := cutBox(text[len(id):])
	return status, id + rest
}

// Todo is what a task's words say of it. Its texts are plain, and on one line.
type Todo struct {
	// Title has the task's id, and no mark of its status.
	Title  string
	Status Status
	// Reason is why it is blocked, and Estimate is as it is written.
	Reason, Estimate string
	// Criteria is set if it says how to tell that it is done.
	Criteria bool
	// Paths are the files and folders that it names.
	Paths []string
	// hasSign is set if a box or a sign opens it.
	hasSign bool
}

// Finished reports whether nothing is left to do.
func (t *Todo) Finished() bool { return t.Status == Complete || t.Status == Cancelled }

// readTitle takes the marks of a status off a title.
func readTitle(text string) Todo {
	todo := readRemarks(cutSign(text))
	todo.readLine(text)
	return todo
}

// readRemarks reads a title whose sign, if it had one, is cut off.
func readRemarks(sign Status, text string) Todo {
	todo := Todo{Status: sign, hasSign: sign != unstated}
	before, prefix := statusIn(statusBefore(), text)
	after, suffix := statusIn(statusAfter(), text)
	stated := unstated
	switch {
	case before != unstated:
		stated, text = before, strings.TrimPrefix(text, prefix)
	case after != unstated && (after != Cancelled || !enumeration().MatchString(suffix)):
		todo.readReason(text)
		stated, text = after, strings.TrimSuffix(text, suffix)
	case lastMark().MatchString(text):
		stated, text = Complete, lastMark().ReplaceAllString(text, "")
	}
	// Words refine an empty box, but only a tick closes it.
	if stated != unstated && (sign == unstated || sign == Pending && stated != Complete) {
		todo.Status = stated
	}
	todo.Title = strings.TrimSpace(text)
	return todo
}

// readStatus takes a status or a reason from a line.
func (t *Todo) readStatus(line string) {
	if match := statusField().FindStringSubmatch(line); match != nil && t.Status <= Pending {
		t.Status = cmp.Or(statusOf(match[1]), t.Status)
	}
	t.readReason(line)
}

func (t *Todo) readReason(line string) {
	if match := reasonField().FindStringSubmatch(line); match != nil && t.Reason == "" && !isPlaceholder(match[1]) {
		t.Reason = strings.TrimSpace(match[1])
	}
}

// readLine takes from one line of a task all that it says about the task.
func (t *Todo) readLine(line string) {
	t.readStatus(line)
	if match := criteria().FindStringSubmatch(line); match != nil && !isPlaceholder(match[1]) {
		t.Criteria = true
	}
	if match := estimateField().FindStringSubmatch(line); match != nil && t.Estimate == "" {
		if estimate := strings.TrimSpace(match[1] + match[2] + match[3]); !isPlaceholder(estimate) {
			t.Estimate = estimate
		}
	}
}

// read does so for each line of some blocks.
func (t *Todo) read(blocks []markdown.Block) {
	labelled := false
	for block := range markdown.Walk(blocks) {
		// A label alone is no criterion; what follows it is.
		t.Criteria = t.Criteria || labelled && block.Kind == markdown.Fence
		for _, line := range block.Lines {
			if labelled && block.Kind != markdown.Heading {
				t.Criteria = t.Criteria || !isPlaceholder(line.Text) && !statusField().MatchString(line.Text)
			}
			labelled = criteriaName().MatchString(line.Text)
			t.readLine(line.Text)
		}
		for _, span := range block.Source {
			t.addPaths(span.Markup)
		}
	}
}
