package tasks

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var (
	stepTitle = words.Pattern(`(?i)^\W*(?:x\W+)?step \d`)
	// stepPasses is the title of a step whose command is meant to pass.
	stepPasses = words.Pattern(`(?i)\b(?:verify|confirm|ensure|make sure)\b.*\b(?:pass(?:es)?|green)\W*$`)
	// expectsPass is an expectation that an exit code of 0 bears out.
	expectsPass = words.Pattern(`(?i)^\W*(?:(?:[\w-]+ ){0,5}?(?:pass(?:es|ed|ing)?|succeeds?|green)\b|` +
		`success|exits?(?: with)?(?: code)? 0|(?:no|0|zero) (?:\w+ )?errors|clean\W*$|no output \(success)`)
	// expectsRed is an expectation, or the title of a step, that asks for a failure.
	expectsRed = words.Pattern(`(?i)^\W*fail|\b(?:not|n't) (?:yet )?pass|\b(?:it|they|tests?) fails?\W*$`)
	// partialPass makes an expected pass uncertain, unless it is a part of noFailure.
	partialPass = words.Pattern(`(?i)\b(?:not|except|but|only|some|most)\b|\bfail`)
	noFailure   = words.Pattern(`(?i)\b(?:no|0|zero|none|without) (?:\w+ ){0,2}fail\w*|\bfail\w*[:=]? ?0\b`)
)

// unreadSteps takes a task's number.
const unreadSteps = "the steps of task %s give it no status, " +
	"since a task in this plan has a Status or a Verify line; " +
	"give each task both, or move the commands into the plan's map"

// stepsOf returns the boxes below a heading "Task 3", and whether it has steps as superpowers writes them.
func stepsOf(s *section, t *Task) (boxes []box, hasSteps bool) {
	if s.word != "task" {
		return nil, false
	}
	for _, block := range t.body {
		for _, line := range block.Source {
			hasSteps = hasSteps || stepTitle().MatchString(line.Markup)
			if b, _, found := boxAt(line); found && block.Kind == markdown.Paragraph {
				boxes = append(boxes, b)
			}
		}
	}
	return boxes, hasSteps
}

func hasUnreadSteps(s *section, t *Task) bool {
	boxes, hasSteps := stepsOf(s, t)
	return hasSteps && len(boxes) > 0 && !t.HasStatus()
}

// readSteps gives a task that has neither a status nor a command those of its steps.
func (p *Plan) readSteps(s *section, t *Task) {
	boxes, hasSteps := stepsOf(s, t)
	if len(boxes) > 0 {
		t.boxes, t.Status = boxes, statusOfSteps(boxes)
		t.blockBy(s.fields)
		p.byTool = p.byTool || hasSteps
	}
	if hasSteps && !slices.ContainsFunc(s.fields, func(f *field) bool { return f.role == verifyRole && f.hasCode() }) {
		if command, problem := staysInTree(commandOfSteps(t.body)); problem != noCommand {
			t.Command, t.Problem = command, problem
		}
	}
}

func statusOfSteps(boxes []box) Status {
	has := func(statuses ...Status) bool {
		return slices.ContainsFunc(boxes, func(b box) bool { return slices.Contains(statuses, b.status) })
	}
	switch {
	case has(Blocked):
		return Blocked
	case has(Pending, Active):
		return Pending
	case has(Complete):
		return Complete
	}
	return Cancelled
}

// commandOfSteps takes each "Run:" or shell block that is expected to pass. The
// others show a test failing, install something or commit, and must not be run.
func commandOfSteps(blocks []markdown.Block) (command, problem string) {
	var passing []source
	// last is the latest command, until its expectation is read. titled is set if its step's title gives one.
	var last *source
	titled, isRed := false, false
	settle := func(passes bool) {
		if last != nil && passes && !last.publishes() {
			passing = append(passing, *last)
		}
		last = nil
	}
	for i, block := range blocks {
		if block.Kind == markdown.Fence && isShell(block.Info) && block.Info != "" {
			settle(titled)
			last = &source{fence: &blocks[i]}
		}
		for _, line := range block.Source {
			if stepTitle().MatchString(line.Markup) {
				settle(titled)
				titled = stepPasses().MatchString(line.Markup)
				isRed = expectsRed().MatchString(line.Markup)
			}
			for _, f := range fieldsOn(line) {
				switch value := markdown.Plain(f.markup()); {
				case strings.EqualFold(f.name, "run") && value != "":
					settle(titled)
					last = &source{markup: f.markup()}
				case f.role == remarkRole:
					doubts := noFailure().ReplaceAllString(value, "")
					passes := (titled || expectsPass().MatchString(value)) && !expectsRed().MatchString(doubts)
					isHedged := partialPass().MatchString(doubts)
					// Were it only left out, the other steps would complete the task.
					if last != nil && isHedged {
						last.ambiguity = "a step expects only a partial pass"
					}
					settle(passes && (!isHedged || !isRed))
				}
			}
		}
	}
	settle(titled)
	return commandOfSources(passing)
}

var publishing = words.Pattern(`\b(?:git (?:commit|push|tag)|gh (?:pr|release)|(?:npm|pnpm|yarn|cargo) publish|` +
	`deploy)(?:\s|$|\x60)`)

// publishes reports whether a step does more than verify, however well it is expected to go.
func (s source) publishes() bool {
	return publishing().MatchString(s.markup) || s.fence != nil && publishing().MatchString(s.fence.Code)
}

// commandOfSources makes one command of several, each of which has to be clear.
func commandOfSources(sources []source) (command, problem string) {
	var commands []string
	for _, s := range sources {
		command, problem := s.command()
		if problem != "" {
			return "", problem
		}
		if !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return oneCommand(commands)
}

var outsideTree = words.Pattern(`(?:^|[\s;&(])cd +["']?((?:/|~|[A-Za-z]:[/\\])[^\s"';&]*)`)

// staysInTree refuses a command that goes to its author's checkout, as agents often write it.
// It would judge the files on disk there.
func staysInTree(command, problem string) (string, string) {
	match := outsideTree().FindStringSubmatch(command)
	if match != nil && problem == "" && !strings.HasPrefix(match[1], "/tmp") {
		return command, "its command leaves the judged tree for " + words.Clip(match[1], 60)
	}
	return command, problem
}

var (
	// program opens a line that is a command, though nothing marks it as code.
	program = words.Pattern(`^(?:! )?(?:(?:npm|npx|pnpm|yarn|bunx?|deno|node|tsc|pytest|python3?|uv|poetry|ruff|` +
		`mypy|cargo|make|just|mvn|gradle|` +
		`dotnet|swift|flutter|dart|mix|bundle|composer|php|grep|rg|ls|cd|bash|sh)(?: |$)|` +
		`go (?:test|build|vet|run)\b|(?:test|\[) [-!"]|\./\S)`)
	saysItPasses = words.Pattern(`\s+(?:[-—–] )?(?:should |must )?(?:pass(?:es)?|succeeds?|` +
		`exits 0)(?: with(?:out| no) errors)?\.?$`)
	proseWord = words.Pattern(`(?i)\s(?:the|an?|and|or|to|that|then|with|without|is|are|has|sure|should|must|in|` +
		`for|of|all|no|[-—–→]|` +
		`(?:show|return|print|output|list|work|start|complete|compile|build|contain|confirm|exist|find|report|run|` +
		`succeed|create|produce|display|exit|load)s|passes)(?:\s|$)|\w[.,]$|\s\(`)
	quoted = words.Pattern(`"[^"]*"|'[^']*'`)
)

// commandOfText reads a field of another format, which may hold Markdown, a bare command or prose.
func commandOfText(text string) (command, problem string) {
	text = dedent(text)
	if !strings.Contains(text, "`") {
		return staysInTree(bareCommand(text))
	}
	for _, lead := range []string{"", "Verify:\n"} {
		fields := commandFields(fieldsOf(entriesOf(blocksOf(lead+text)), false))
		if len(fields) > 0 && fields[0].role == verifyRole {
			return staysInTree(commandOf(fields))
		}
	}
	return "", noCommand
}

// bareCommand takes a text for commands if each line starts with a well-known program, and none reads as a sentence.
func bareCommand(text string) (command, problem string) {
	var commands []string
	for line := range strings.Lines(text) {
		line = saysItPasses().ReplaceAllString(strings.TrimPrefix(strings.TrimSpace(line), "- "), "")
		if line == "" {
			continue
		}
		isProse := proseWord().MatchString(quoted().ReplaceAllString(line, "x"))
		if !program().MatchString(line) || isProse || whyNotRunnable(line) != "" {
			return "", noCommand
		}
		commands = append(commands, line)
	}
	return oneCommand(commands)
}

// dedent trims a text, and takes the indentation of its first line off the others.
func dedent(text string) string {
	body := strings.TrimLeft(text, " \t\n")
	lead := text[:len(text)-len(body)]
	indent := lead[strings.LastIndexByte(lead, '\n')+1:]
	return strings.TrimSpace(strings.ReplaceAll(body, "\n"+indent, "\n"))
}

// blocksOf reads a field's text as Markdown. It has no blocks if it is too long, or cannot be read.
func blocksOf(text string) []markdown.Block {
	const maxField = 64 << 10
	if len(text) > maxField {
		return nil
	}
	document, err := markdown.Parse([]byte(text))
	if err != nil {
		return nil
	}
	blocks, _ := flatten(nil, document.Blocks)
	return blocks
}
