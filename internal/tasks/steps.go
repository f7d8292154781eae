package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var (
	stepTitle  = words.Pattern(`(?i)^\W*(?:x\W+)?step \d`)
	stepNumber = words.Pattern(`(?i)step \d+`)
	// stepPasses is the title of a step whose command is meant to pass.
	stepPasses = words.Pattern(`(?i)\b(?:verify|confirm|ensure|make sure)\b.*\b(?:pass(?:es)?|green)\W*$`)
	// stepChecks is the title of a step that checks something, and stepFails that of one that shows a failure.
	stepChecks = words.Pattern(`(?i)step [\d.]+\W*(?:re-?run|run|verify|check|confirm|ensure|test)\b`)
	stepFails  = words.Pattern(`(?i)\bfail|\bred\b`)
	// runLine is a line that gives a step's command, and expectedLabel one that says how it should end.
	runLine       = words.Pattern(`(?i)^\W*(?:then )?(?:re-?)?run\b[^\x60]{0,40}(\x60.*)`)
	expectedLabel = words.Pattern(`(?i)^expect`)
	// expectsPass is an expectation that an exit code of 0 bears out.
	expectsPass = words.Pattern(`(?i)^\W*(?:(?:[\w-]+ ){0,5}?(?:pass(?:es|ed|ing)?|succeeds?|green|success\w*|` +
		`compiles|exits?(?: with)?(?: code)? 0)\b|clean\W*$|no output \(success)`)
	// noFailure is one too, though it speaks of failures.
	noFailure = words.Pattern(`(?i)\b(?:no|0|zero|none|without) (?:\w+ ){0,2}(?:fail|error|regression)\w*|` +
		`\bfail\w*[:=]? ?0\b`)
	expectsRed  = words.Pattern(`(?i)^\W*fail|(?:\bnot|n't) (?:yet )?(?:pass|compile)`)
	namesFault  = words.Pattern(`(?i)\bfail|error|\bred\b`)
	partialPass = words.Pattern(`(?i)\b(?:not|except|but|only|some|most)\b|\bfail`)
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

// outcome is how a step expects its command to end.
type outcome uint8

const (
	// noCheck is for a step that shows a test failing, installs something or commits. It must not be run.
	noCheck outcome = iota
	unclearCheck
	mustPass
)

// outcomeOf reads the title of a step, and what it says after "Expected:", if anything.
func outcomeOf(title, expected string) outcome {
	doubts := noFailure().ReplaceAllString(expected, "")
	passes := stepPasses().MatchString(title) || expectsPass().MatchString(expected) || doubts != expected
	switch {
	case expectsRed().MatchString(doubts), !passes && namesFault().MatchString(doubts):
		return noCheck
	case passes && !partialPass().MatchString(doubts):
		return mustPass
	case stepFails().MatchString(title), expected == "" && !stepChecks().MatchString(title):
		return noCheck
	}
	return unclearCheck
}

// commandOfSteps takes each "Run:" or shell block that is expected to pass.
// It gives none if a step checks something more, since the others would then complete the task without it.
func commandOfSteps(blocks []markdown.Block) (command, problem string) {
	var passing []source
	// last is the latest command, until its expectation is read. step is the title above it.
	var last *source
	step, unclear := "", ""
	settle := func(expected string) {
		switch found := outcomeOf(step, expected); {
		case found == noCheck, last != nil && last.publishes():
		case last != nil && found == mustPass:
			passing = append(passing, *last)
		case last != nil, found == mustPass && expected != "":
			unclear = cmp.Or(unclear, stepNumber().FindString(step), "a step")
		}
		last = nil
	}
	for i, block := range blocks {
		if block.Kind == markdown.Fence && isShell(block.Info) && block.Info != "" {
			settle("")
			last = &source{fence: &blocks[i]}
		}
		for _, line := range block.Source {
			if stepTitle().MatchString(line.Markup) {
				settle("")
				step = line.Markup
			}
			fields := fieldsOn(line)
			isRun := func(f *field) bool { return strings.EqualFold(f.name, "run") }
			if run := runLine().FindStringSubmatch(line.Markup); run != nil && !slices.ContainsFunc(fields, isRun) {
				settle("")
				last = &source{markup: run[1]}
			}
			for _, f := range fields {
				switch value := markdown.Plain(f.markup()); {
				case isRun(f) && value != "":
					settle("")
					last = &source{markup: f.markup()}
				case expectedLabel().MatchString(f.name):
					settle(value)
				}
			}
		}
	}
	settle("")
	if unclear != "" && len(passing) > 0 {
		return "", ambiguous + unclear + ` checks something, but lacks "Run:" or "Expected: PASS"`
	}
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
