package hooks

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Call is one call of a hook by git.
type Call struct {
	Name  Name
	Args  []string
	Stdin string
}

// ReadCall takes in what git passes to a hook.
func ReadCall(name Name, args []string, stdin io.Reader, env proc.Env) (Call, error) {
	call := Call{Name: name, Args: args}
	if !name.spec().readsInput {
		return call, nil
	}
	// Without them, this is not git calling, and an empty stdin would pass.
	if name == PrePush && len(args) == 0 {
		return call, &preflight.Error{
			Message: "the pre-push hook was not given the remote",
			Hint:    `pass on git's arguments and standard input, as in preflight hook pre-push "$@"`,
		}
	}
	// git's input is a pipe, even if it is empty.
	if env.Get("GIT_EXEC_PATH") != "" && isDevice(stdin) {
		return call, &preflight.Error{
			Message: "the " + string(name) + " hook was not given git's standard input, which names the refs or commits",
			Hint:    "pass it on; under lefthook that takes use_stdin: true",
		}
	}
	input, err := io.ReadAll(stdin)
	call.Stdin = string(input)
	return call, err
}

// isDevice reports whether input comes from a terminal or the null device.
func isDevice(input io.Reader) bool {
	file, isFile := input.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// Resolve finds what the call is about.
func (c Call) Resolve(ctx context.Context, r *subject.Resolver) ([]*subject.Target, error) {
	return c.Name.spec().resolve(ctx, r, c)
}

func stagedTree(ctx context.Context, r *subject.Resolver, _ Call) ([]*subject.Target, error) {
	target, err := r.Staged(ctx, preflight.Commit)
	if err != nil {
		return nil, err
	}
	args := callingGit().commitArgs()
	if args.verb == "commit" && r.Repo.TemporaryIndex() {
		paths := subject.Pathspecs(r.Repo.Env.Get("GIT_PREFIX"), args.paths)
		target.Selector = subject.Partial{Paths: paths, Include: args.has("include")}.Selector()
	}
	// Without /proc, git's command line is unknown.
	if args.has("amend") || args.verb == "" && target.KeepsAuthorDate() {
		err = target.Amend()
	}
	return []*subject.Target{target}, err
}

func pushedRefs(ctx context.Context, r *subject.Resolver, c Call) ([]*subject.Target, error) {
	updates, err := parseUpdates(c.Stdin)
	if err != nil {
		return nil, err
	}
	push := subject.Push{Remote: c.Args[0], Updates: updates}
	if len(c.Args) > 1 {
		push.URL = c.Args[1]
	}
	return r.Push(ctx, push)
}

// unlessDryRun returns the remote of the push whose hook is running, or "" if that push is to send nothing.
// Under a hook runner, the remote is in a variable.
func unlessDryRun(remote string, env proc.Env) string {
	remote = cmp.Or(remote, env.Get("PRE_COMMIT_REMOTE_NAME"))
	if remote == "" || slices.ContainsFunc(callingGit().args, dryRunFlag().MatchString) {
		return ""
	}
	return remote
}

var dryRunFlag = words.Pattern(`^(--dr[a-z-]*|-[a-z46]*n[a-z46]*)$`)

// parseUpdates reads lines of "local-ref local-id remote-ref remote-id".
func parseUpdates(input string) ([]subject.Update, error) {
	var updates []subject.Update
	for line := range strings.Lines(input) {
		// From the right, since a local revision such as HEAD@{1 day ago} holds spaces.
		fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\r' || r == '\n' })
		n := len(fields)
		if n == 0 {
			continue
		}
		if n < 4 || !isObjectID(fields[n-3]) || !isObjectID(fields[n-1]) {
			return nil, &preflight.Error{
				Message: fmt.Sprintf("the pre-push hook cannot read the line %.100q", strings.TrimSpace(line)),
				Hint:    "pass on git's standard input unchanged",
			}
		}
		update := subject.Update{Local: strings.Join(fields[:n-3], " "), Remote: git.RefName(fields[n-2])}
		update.Old, update.New = unlessZero(fields[n-1]), unlessZero(fields[n-3])
		updates = append(updates, update)
	}
	return updates, nil
}

func isObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// unlessZero is empty for the id by which git says that a ref is not there.
func unlessZero(id string) string {
	if git.IsZero(id) {
		return ""
	}
	return id
}
