// Package peers reads the configurations of other hook runners as a list of jobs.
// Each file holds one runner's rules. It runs nothing.
package peers

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
)

// The hooks whose jobs become criteria.
const (
	PreCommit = "pre-commit"
	PrePush   = "pre-push"
	CommitMsg = "commit-msg"
)

// gitHooks is every hook in githooks(5).
var gitHooks = strings.Fields(`pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit pre-push
	post-checkout post-merge pre-rebase post-rewrite applypatch-msg pre-applypatch post-applypatch
	sendemail-validate pre-auto-gc reference-transaction post-index-change fsmonitor-watchman
	pre-receive update proc-receive post-receive post-update push-to-checkout
	p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`)

// Repository is what the readers may look at. Its paths start at the root.
type Repository struct {
	// Files is sorted, and holds those that git has or would add.
	Files []string
	// Text reads one of Files, with LF line ends.
	Text func(file string) string
	// Exists also sees an ignored file.
	Exists func(file string) bool
	// IsSample reports whether a folder holds fixtures or examples.
	IsSample func(dir string) bool
	// AsksAboutPush reports whether a command asks for the branch, the remote or the pushed refs.
	AsksAboutPush func(command string) bool
	// Prek is set if prek is the program to run a .pre-commit-config.yaml with.
	Prek bool
	// PreCommitHooks are the hooks that prek or pre-commit has installed.
	PreCommitHooks []string
}

// Edits is what a runner makes of a job that changes files.
type Edits int

// The kinds of Edits.
const (
	Unexpected Edits = iota // it does not look
	Blocked                 // the hook fails
	Staged                  // the changes join the commit
)

// Job is one command that a runner runs in one hook.
type Job struct {
	Source, Hook, Name string
	// Run is a command as a criterion has it, but with git's arguments in "$@".
	Run string
	// Dir is "." for the root.
	Dir string
	// Env and Requires are as a criterion's.
	Env, Requires map[string]string
	// Files, if set, are globs in preflight's syntax of the changes that it runs for.
	Files []string
	// Binary is set if files that are not text count too.
	Binary  bool
	Timeout string
	Edits   Edits
	// InTurn is set if it does not run beside the hook's other jobs.
	InTurn bool
	// After holds the jobs that must pass before it starts.
	After []*Job
	Off   bool
	// ReadsIndex and ReadsBranch are set if it is known to ask git what is staged, or which branch this is.
	ReadsIndex, ReadsBranch bool
	// Delegate is set if Run calls a runner, and then Entries holds the commands that this one runs.
	Delegate bool
	Entries  []string
}

// Label names the job in a message.
func (j *Job) Label() string { return fmt.Sprintf("%s: the %s job %q", j.Source, j.Hook, j.Name) }

// Prepend puts lines before the command, which keeps its meaning.
func (j *Job) Prepend(lines ...string) {
	// A command of several lines stops at the first failure, and one of a single line does not.
	if !strings.Contains(j.Run, "\n") && strings.Contains(j.Run, ";") {
		lines = append(lines, "set +e")
	}
	j.Run = strings.Join(append(lines, j.Run), "\n")
}

// Result is what the runners of a repository do.
type Result struct {
	// Sources are the files that were read.
	Sources  []string
	Jobs     []*Job
	FailFast bool
	// Left says what the jobs lack of the configurations.
	Left []string
}

type reader struct {
	Repository
	Result
	// callsLintStaged is set once a hook is found to call it.
	callsLintStaged bool
}

// Read reads the configuration of every runner that a repository has one for.
func Read(repo Repository) Result {
	r := &reader{Repository: repo}
	r.lefthook()
	r.husky()
	r.preCommit()
	r.uncalledLintStaged()
	for _, job := range r.Jobs {
		dropNeedlessPath(job)
	}
	return r.Result
}

func (r *reader) has(file string) bool {
	_, found := slices.BinarySearch(r.Files, file)
	return found && r.Exists(file)
}

// first returns the first of the files that there is, or "".
func (r *reader) first(files []string) string {
	if i := slices.IndexFunc(files, r.has); i >= 0 {
		return files[i]
	}
	return ""
}

// named lists the files with one of the names, outside samples.
func (r *reader) named(names ...string) []string { return r.namedIn(false, names) }

func (r *reader) namedIn(samples bool, names []string) []string {
	return slices.DeleteFunc(slices.Clone(r.Files), func(file string) bool {
		return !slices.Contains(names, path.Base(file)) || r.IsSample(path.Dir(file)) != samples || !r.Exists(file)
	})
}

func (r *reader) source(file string) {
	if !slices.Contains(r.Sources, file) {
		r.Sources = append(r.Sources, file)
	}
}

func (r *reader) leave(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Left, text) {
		r.Left = append(r.Left, text)
	}
}

// add records a job, or the jobs of lint-staged where it calls that, and returns them.
func (r *reader) add(job *Job) []*Job {
	if shell.Inspect(job.Run).Calls("preflight") {
		r.leave("%s calls preflight itself: %s", job.Label(), job.Run)
		return nil
	}
	if jobs, replaced := r.expandLintStaged(job); replaced {
		return jobs
	}
	r.Jobs = append(r.Jobs, job)
	return []*Job{job}
}

// addSequence adds a job like the model for each call. Each waits for those before it.
func (r *reader) addSequence(model Job, calls []shell.Simple) []*Job {
	var added []*Job
	for _, call := range calls {
		job := model
		job.Name, job.Run = call.Text, call.Text
		job.After = slices.Concat(model.After, added)
		added = append(added, r.add(&job)...)
	}
	return added
}
