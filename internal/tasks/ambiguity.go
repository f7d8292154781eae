package tasks

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

const expectsFailureNote = "its remark expects a failure or no output, which an exit code of 0 would not show"

var (
	// A remark that quotes more code opens in one of these ways, and does not go on to a next step.
	asideStart = words.Pattern(`^(?:[(—–→#]|--? |-?-> |=> |(?i:expect|print|show|should|must|exits? 0))`)
	// What follows these words describes the tests, which may well be about failures.
	passing  = words.Pattern(`(?i)^\W*(?:(?:must|should|all|is) )?(?:pass|green|succeed)`)
	nextStep = words.Pattern(`(?i)(?:\b(?:and|then|or|also|plus|run|after|before|by)|[;+&])[ :,]*$`)
	failure  = words.Pattern(`(?i)\b(?:(?:should|must|will|to|expected:?|expects?|still|now) fail|fails\b|` +
		`exits?(?: with)?(?: code| status)? [1-9]|non-?zero exit|exits? non-?zero|` +
		`(?:(?:must|should|does|do|is)(?: not|n't)|no longer) (?:be )?(?:match|exist|find|found)|` +
		`(?:no|zero|0) (?:\w+ )?(?:match|hit|result|output|occurrence|line)|` +
		`(?:returns?|prints?|finds?|shows?|outputs?|matches) (?:nothing|empty|none|0$)|` +
		`(?:is|be|expected:?) (?:empty|nothing|none|0$))|^\W*(?:nothing|empty|none)\b`)
	expectation = words.Pattern(`(?im)(?:^|\s)# *(?:expect|should|must).*`)
	negation    = words.Pattern(`(?m)(?:^|[\s(;])(?:! |test -z |\[+ -z )`)
	comparison  = words.Pattern(`(?m)^(?:test|\[+) `)
	badEnd      = words.Pattern(`(?i)\b(?:fail|exit)`)
	testName    = words.Pattern(`^(?:test_|Test[A-Z])\w+$`)
	sourceFile  = words.Pattern(`^(?:md|txt|json|ya?ml|toml|xml|html?|css|sql|go|rs|java|kt|cs|swift|c|cc|cpp|h|` +
		`[jt]sx|exs?|feature)$`)
	scriptFile = words.Pattern(`^(?:[cm]?[jt]s|py|rb|php|pl)$`)
)

func expectsFailure(remark string) bool {
	return !passing().MatchString(remark) && failure().MatchString(remark)
}

func isAside(remark string) bool {
	return asideStart().MatchString(remark) || passing().MatchString(remark)
}

func inlineCommand(markup string) (command, ambiguity string) {
	pieces := markdown.Pieces(markup)
	if len(pieces) > 0 && !pieces[0].Code && !hasWord(pieces[0].Text) {
		pieces = pieces[1:]
	}
	switch {
	case !slices.ContainsFunc(pieces, func(p markdown.Piece) bool { return p.Code }):
		return "", ""
	case !pieces[0].Code:
		return "", "it stands in the middle of prose"
	}
	remark := ""
	for i, piece := range pieces[1:] {
		// A later span is a second command, unless a remark only quotes it.
		before := pieces[i]
		inRemark := !before.Code && isAside(remark) && !nextStep().MatchString(before.Text)
		if piece.Code && (!inRemark || isCommandLike(piece.Text)) {
			return "", "it has several code spans"
		}
		remark = strings.TrimSpace(remark + " " + piece.Text)
	}
	command = strings.TrimPrefix(strings.TrimSpace(pieces[0].Text), "$ ")
	if isPath(command) {
		return "", words.Clip(command, 60) + " is a path"
	}
	if testName().MatchString(command) {
		return "", words.Clip(command, 60) + " is the name of a test"
	}
	if contradicts(remark, command) {
		return "", expectsFailureNote
	}
	return command, ""
}

// contradicts reports whether a remark expects what an exit code of 0 would not show.
// A command may itself turn "nothing found" into a pass.
func contradicts(remark, command string) bool {
	inverts := negation().MatchString(command) || comparison().MatchString(command) && !badEnd().MatchString(remark)
	return expectsFailure(remark) && !inverts
}

func isCommandLike(code string) bool {
	return strings.HasPrefix(code, "./") || strings.Contains(code, " ") && caseOf(code) == lower
}

// isPath reports whether a command starts with a file that is only named, not called.
func isPath(command string) bool {
	first, _, hasArguments := strings.Cut(command, " ")
	first, _, _ = strings.Cut(first, ":")
	extension := strings.TrimPrefix(path.Ext(first), ".")
	called := strings.HasPrefix(first, "./") || strings.HasPrefix(first, "/") || strings.HasPrefix(first, "../")
	testFile := !hasArguments && strings.Contains(first, ".test.") && extension != "sh"
	switch {
	case strings.ContainsAny(first, "=$(;|&"):
		return false
	case strings.HasSuffix(first, "/"), sourceFile().MatchString(extension), testFile:
		return true
	case called, hasArguments && strings.Contains(first, "/"):
		return false
	}
	executable := extension == "sh" || strings.Contains(first, "bin/") || strings.HasPrefix(first, "script")
	return scriptFile().MatchString(extension) || strings.Contains(first, "/") && !executable
}

func whyNotRunnable(command string) string {
	// It has to fit in one argument of sh.
	const maxCommand = 32 << 10
	if len(command) > maxCommand {
		return "it is longer than " + words.Size(maxCommand) + "; move it into a script"
	}
	script, err := shell.Outline(command)
	switch {
	case err != nil:
		return "a shell cannot read " + words.Clip(command, 60)
	case script.Placeholder != "":
		return "it holds the placeholder " + words.Clip(script.Placeholder, 40)
	}
	return ""
}
