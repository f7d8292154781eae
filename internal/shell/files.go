package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// FilesMark stands for a list of files in a command.
const FilesMark = "{files}"

// span is a range of bytes.
type span struct{ start, end int }

func spanOf(node syntax.Node) span { return span{int(node.Pos().Offset()), int(node.End().Offset())} }

// of returns that part of a text. A node may end past it, where a here-document is left open.
func (s span) of(text string) string {
	end := min(s.end, len(text))
	return text[min(s.start, end):end]
}

var errQuotedMark = errors.New("has " + FilesMark + " in quoted text, where a file's name could not stay a name")

// filesMarks finds where a command takes the list: outside quotes, or in quotes that hold nothing else.
func filesMarks(command string) (marks []span, err error) {
	if !strings.Contains(command, FilesMark) {
		return nil, nil
	}
	file, err := parse(command)
	if err != nil {
		return nil, fmt.Errorf("has %s in a command that cannot be read: %w", FilesMark, err)
	}
	var visit func(node syntax.Node, quoted bool) bool
	walk := func(node syntax.Node, quoted bool) {
		syntax.Walk(node, func(inner syntax.Node) bool { return inner == nil || inner == node || visit(inner, quoted) })
	}
	visit = func(node syntax.Node, quoted bool) bool {
		at := spanOf(node)
		text := at.of(command)
		switch n := node.(type) {
		case *syntax.Lit:
			found := marksIn(text, at.start)
			marks = append(marks, found...)
			if quoted && len(found) > 0 {
				err = errQuotedMark
			}
		case *syntax.SglQuoted, *syntax.DblQuoted:
			_, isSingle := n.(*syntax.SglQuoted)
			switch {
			case !quoted && (text == `"`+FilesMark+`"` || text == `'`+FilesMark+`'`):
				marks = append(marks, at)
			case isSingle && strings.Contains(text, FilesMark):
				err = errQuotedMark
			default:
				walk(n, true)
			}
		case *syntax.CmdSubst:
			walk(n, n.Backquotes || quoted && strings.Contains(command, "`"))
		case *syntax.ParamExp, *syntax.ArithmExp:
			walk(n, true)
		case *syntax.Redirect:
			walk(n, quoted || n.Hdoc != nil)
		default:
			walk(n, quoted)
		}
		return false
	}
	walk(file, false)
	return marks, err
}

// marksIn finds the marks in plain text. One behind a backslash is meant as it stands.
func marksIn(text string, offset int) (marks []span) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], FilesMark) {
			marks = append(marks, span{offset + i, offset + i + len(FilesMark)})
		}
	}
	return marks
}

// CheckFiles returns an error if a command has the mark where no list can stand.
func CheckFiles(command string) error {
	_, err := filesMarks(command)
	return err
}

// TakesFiles reports whether a command has the mark.
func TakesFiles(command string) bool {
	marks, err := filesMarks(command)
	return len(marks) > 0 || err != nil
}

// WithFiles puts files in the place of the marks. It returns as many commands as it takes
// to keep each within a size, and none for no files. The command must pass [CheckFiles].
func WithFiles(command string, files []string, size int) []string {
	marks, _ := filesMarks(command)
	if len(marks) == 0 {
		return []string{command}
	}
	room := (size - len(command)) / len(marks)
	var commands, batch []string
	used := 0
	for i, file := range files {
		batch = append(batch, operand(file))
		used += len(batch[len(batch)-1]) + 1
		if i+1 < len(files) && used+len(operand(files[i+1])) <= room {
			continue
		}
		var insertions []insertion
		for _, mark := range marks {
			insertions = append(insertions, insertion{mark, strings.Join(batch, " ")})
		}
		commands = append(commands, insert(command, insertions))
		batch, used = nil, 0
	}
	return commands
}

// operand quotes a path, and keeps a program from taking it for an option or a file of options.
func operand(file string) string {
	if strings.IndexAny(file, "-+@") == 0 {
		file = "./" + file
	}
	return "'" + strings.ReplaceAll(file, "'", `'\''`) + "'"
}
