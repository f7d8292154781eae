package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/preflight/preflight/internal/shell"
)

// scriptInFile is set where no text is safe as an argument. Windows gives a program one command
// line, which the sh of Git for Windows splits, unquotes and expands by rules that are not Go's.
var scriptInFile = runtime.GOOS == "windows"

// shellArgs returns the arguments with which sh runs the script, and a function to call once it has ended.
// params are the script's $0, $1 and so on.
func (s Spec) shellArgs(params ...string) (args []string, done func(), err error) {
	args = shell.Args(s.Script)
	if s.AsFile {
		args = []string{"-c", "--", s.Script}
	}
	if !scriptInFile {
		return slices.Concat(args, params), func() {}, nil
	}
	text := &args[len(args)-1]
	if len(params) > 0 {
		// Only bash 5 can set its $0, so that is an argument too.
		*text = fmt.Sprintf("BASH_ARGV0=%s; set -- %s; %s", shell.Quote(params[0]), shell.Join(params[1:]...), *text)
	}
	file, err := os.CreateTemp("", "preflight-*.sh")
	if err == nil {
		done = func() { _ = os.Remove(file.Name()) }
		_, err = file.WriteString(*text)
		if err = errors.Join(err, file.Close()); err != nil {
			done()
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot write the command to a file for sh: %w", err)
	}
	// The space has Go quote the whole argument, and only a backslash would then be read in another way.
	*text = ". " + shell.Quote(filepath.ToSlash(file.Name()))
	return slices.Concat(args, params[:min(1, len(params))]), done, nil
}
