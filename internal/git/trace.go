package git

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// TraceVariable names the file to which each git process adds its events; see git's api-trace2.
const TraceVariable = "GIT_TRACE2_EVENT"

// tracedCall is what a trace says of one process. Each field comes from an event of its own.
type tracedCall struct {
	Argv     []string
	Name     string
	Worktree string
}

func (c *tracedCall) has(flags ...string) bool {
	return slices.ContainsFunc(c.Argv, func(arg string) bool { return slices.Contains(flags, arg) })
}

func (c *tracedCall) is(names string) bool { return slices.Contains(strings.Fields(names), c.Name) }

// stages reports whether a call may change what is staged.
func (c *tracedCall) stages() bool {
	switch {
	case c.has("--dry-run", "--refresh", "--really-refresh"):
		return false
	case c.is("add rm mv"):
		return !c.has("-n")
	case c.is("apply"):
		return c.has("--index", "--cached", "--3way", "-3") && !c.has("--check")
	case c.is("stash"):
		return !c.has("list", "show", "create")
	}
	return c.is("update-index reset commit merge")
}

// readTrace lists the processes of a trace in the order in which they started.
func readTrace(file string) (calls []*tracedCall, err error) {
	trace, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = trace.Close() }()
	byID := map[string]*tracedCall{}
	for lines := bufio.NewReader(trace); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return calls, nil
		}
		if err != nil {
			return nil, err
		}
		kind, _, _ := strings.Cut(strings.TrimPrefix(line, `{"event":"`), `"`)
		var event struct {
			SID string
			tracedCall
		}
		if kind != "start" && kind != "cmd_name" && kind != "def_repo" || json.Unmarshal([]byte(line), &event) != nil {
			continue
		}
		switch call := byID[event.SID]; {
		case call == nil:
			byID[event.SID] = &event.tracedCall
			calls = append(calls, &event.tracedCall)
		case kind == "cmd_name":
			call.Name = event.Name
		case call.Worktree == "": // a later one is a submodule's
			call.Worktree = event.Worktree
		}
	}
}

// AskedWhatIsStaged reports whether a trace has a git in some worktree that is asked for the staged
// change before any has staged one. Asking only whether both the index and the files are clean is not that.
func AskedWhatIsStaged(trace, worktree string) (bool, error) {
	calls, err := readTrace(trace)
	if err != nil {
		return false, err
	}
	var askedIfStaged, askedIfEdited bool
	for _, call := range calls {
		stages := call.stages()
		compares := call.is("diff diff-index diff-files")
		if !stages && !compares || call.Worktree == "" || fsutil.Real(call.Worktree) != fsutil.Real(worktree) {
			continue
		}
		if stages {
			break
		}
		switch ofIndex, yesOrNo := call.has("--cached", "--staged"), call.has("--quiet", "--exit-code"); {
		case ofIndex && !yesOrNo:
			return true, nil
		case ofIndex:
			askedIfStaged = true
		case yesOrNo:
			askedIfEdited = true
		}
	}
	return askedIfStaged && !askedIfEdited, nil
}
