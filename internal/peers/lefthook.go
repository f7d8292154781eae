package peers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

type lefthookConfig struct {
	SourceDir   string `yaml:"source_dir"`
	GlobMatcher string `yaml:"glob_matcher"`
	Templates   map[string]string
	RC          string
	Remotes     []struct {
		URL string `yaml:"git_url"`
	}
}

// lefthookJob is a job, a command or a script. A hook and a group take some of the same keys.
type lefthookJob struct {
	Name, Run, Script, Runner, Args, Root, Files, Timeout string

	Glob, Exclude, Tags list[string]
	FileTypes           list[string] `yaml:"file_types"`
	ExcludeTags         list[string] `yaml:"exclude_tags"`
	Skip, Only          list[condition]
	Env                 map[string]string
	Priority            int
	StageFixed          bool   `yaml:"stage_fixed"`
	UseStdin            bool   `yaml:"use_stdin"`
	FailText            string `yaml:"fail_text"`
	FailOnChanges       string `yaml:"fail_on_changes"`

	// Follow only changes how output is shown.
	Interactive, Parallel, Piped, Follow bool

	Group             *lefthookJob
	Setup, Jobs       []lefthookJob
	Commands, Scripts map[string]lefthookJob
	Unknown           map[string]yaml.Node `yaml:",inline"`
}

// condition is an item of skip or only. State is true, false or a state of git such as merge.
type condition struct{ State, Ref, Run string }

func (c *condition) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&c.State)
	}
	type fields condition
	return node.Decode((*fields)(c))
}

// lefthookHook reads the jobs of one hook.
type lefthookHook struct {
	*reader
	config       *lefthookConfig
	source, name string
}

func (r *reader) lefthook() {
	for _, local := range hooks.LefthookFiles("lefthook-local") {
		if r.Exists(local) {
			r.leave("%s is one person's, and preflight.toml is shared", local)
		}
	}
	file := r.first(hooks.LefthookFiles("lefthook"))
	if file == "" {
		return
	}
	content, err := r.loadLefthook(file)
	config := &lefthookConfig{SourceDir: ".lefthook"}
	if err == nil {
		err = convert(content, config)
	}
	if err != nil {
		r.leave("all of %s: %v", file, err)
		return
	}
	r.leaveLefthookSettings(file, config, content)
	for _, name := range gitHooks {
		var hook lefthookJob
		if err := convert(content[name], &hook); err != nil {
			r.leave("%s: %s cannot be read: %v", file, name, err)
			continue
		}
		h := &lefthookHook{reader: r, config: config, source: file, name: name}
		for _, step := range hook.Setup {
			r.leave("%s: the setup of %s, which belongs in a [setup] table or in requires: %s", file, name, step.Run)
		}
		h.leaveUnknown(name, hook)
		h.group(hook, hook, Job{Source: file, Hook: name})
	}
}

func (r *reader) leaveLefthookSettings(file string, config *lefthookConfig, content table) {
	for _, remote := range config.Remotes {
		r.leave("%s: the jobs of the remote %s; copy them into it, and run init again", file, remote.URL)
	}
	if config.RC != "" {
		r.leave("%s: rc, which reads %s before each hook", file, config.RC)
	}
	for _, name := range slices.Sorted(maps.Keys(content)) {
		group, _ := content[name].(table)
		hasJobs := group["jobs"] != nil || group["commands"] != nil || group["scripts"] != nil
		if (hasJobs || name == "ai") && !slices.Contains(gitHooks, name) {
			r.leave("%s: %s, which is not one of git's hooks", file, name)
		}
	}
}

func (h *lefthookHook) leaveUnknown(name string, job lefthookJob) {
	for _, key := range slices.Sorted(maps.Keys(job.Unknown)) {
		if key != "fail_on_changes_diff" {
			h.leave("%s: the key %s of %s", h.source, key, name)
		}
	}
}

// group adds the jobs of a hook or a group. scope holds the settings that they inherit.
func (h *lefthookHook) group(group, scope lefthookJob, model Job) []*Job {
	jobs := slices.Concat(group.Jobs, inLefthookOrder(group.Commands, false), inLefthookOrder(group.Scripts, true))
	model.InTurn = model.InTurn || !group.Parallel && len(jobs) > 1
	var added []*Job
	for _, job := range jobs {
		next := model
		next.Name = cmp.Or(job.Name, strings.TrimSpace(job.Run), job.Script)
		if group.Piped {
			next.After = slices.Concat(model.After, added)
		}
		h.leaveUnknown(next.Name, job)
		job.inherit(scope)
		if job.Group != nil {
			added = append(added, h.group(*job.Group, job, next)...)
		} else if err := h.translate(job, &next); err != nil {
			h.leave("%s, since %v: %s", next.Label(), err, cmp.Or(job.Run, job.Script))
		} else {
			added = append(added, h.add(&next)...)
		}
	}
	return added
}

func (j *lefthookJob) inherit(scope lefthookJob) {
	j.Root, j.Files = cmp.Or(j.Root, scope.Root), cmp.Or(j.Files, scope.Files)
	j.Glob, j.Exclude = slices.Concat(scope.Glob, j.Glob), slices.Concat(scope.Exclude, j.Exclude)
	j.Tags, j.FileTypes = slices.Concat(scope.Tags, j.Tags), slices.Concat(scope.FileTypes, j.FileTypes)
	j.Skip, j.Only = slices.Concat(scope.Skip, j.Skip), slices.Concat(scope.Only, j.Only)
	j.ExcludeTags, j.FailOnChanges = scope.ExcludeTags, scope.FailOnChanges
	env := map[string]string{}
	maps.Copy(env, scope.Env)
	maps.Copy(env, j.Env)
	j.Env = env
}

// inLefthookOrder sorts by priority, then by a number at the start of the name, then by name.
func inLefthookOrder(byName map[string]lefthookJob, areScripts bool) []lefthookJob {
	var jobs []lefthookJob
	for name, job := range byName {
		job.Name = name
		if areScripts {
			job.Script = name
		}
		jobs = append(jobs, job)
	}
	number := func(name string) int {
		n, err := strconv.Atoi(strings.TrimSuffix(name, strings.TrimLeft(name, "0123456789")))
		if err != nil {
			return math.MaxInt
		}
		return n
	}
	slices.SortFunc(jobs, func(a, b lefthookJob) int {
		return cmp.Or(cmp.Compare(cmp.Or(a.Priority, math.MaxInt), cmp.Or(b.Priority, math.MaxInt)),
			cmp.Compare(number(a.Name), number(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return jobs
}

var gitArgument = words.Pattern(`\{\d\}`)

func (h *lefthookHook) translate(from lefthookJob, job *Job) error {
	job.Dir, job.Timeout = path.Clean(from.Root), from.Timeout
	job.Env = map[string]string{}
	for name, value := range from.Env {
		job.Env[name] = os.Expand(value, func(name string) string { return "${" + name + "}" })
	}
	switch {
	case from.FailOnChanges == "always" || from.FailOnChanges == "true" || from.FailOnChanges == "non-ci":
		job.Edits = Blocked
	case from.StageFixed && h.name == PreCommit:
		job.Edits = Staged
	}
	isExcluded := func(tag string) bool { return slices.Contains(from.ExcludeTags, tag) }
	job.Off = slices.ContainsFunc(append(from.Tags, job.Name), isExcluded)
	job.Run = strings.TrimSpace(from.Run + " " + from.Args)
	switch {
	case from.UseStdin && h.name == PrePush:
		return errors.New("it reads the pushed refs, which a criterion does not get")
	case from.Script != "":
		script := path.Join(h.config.SourceDir, h.name, from.Script)
		job.Run = from.Runner + " " + shell.Quote(cmp.Or(strings.Repeat("../", depth(below(job.Dir))), "./")+script)
		job.Run = strings.TrimSpace(job.Run + " " + from.Args)
		if from.Args == "" && h.name != PreCommit && h.name != PrePush {
			job.Run += " {0}"
		}
	case job.Run == "":
		return errors.New("it has no command")
	}
	h.fillIn(job)
	if err := h.selectFiles(from, job); err != nil {
		return err
	}
	if from.Interactive && isJudged(h.name) {
		h.leave("%s gets no terminal", job.Label())
	}
	if from.FailText != "" {
		job.Run = "(\n" + job.Run + "\n) || { echo " + shell.Quote(from.FailText) + "; exit 1; }"
	}
	return h.applyConditions(from, job)
}

// fillIn replaces the placeholders that do not stand for files.
func (h *lefthookHook) fillIn(job *Job) {
	for _, name := range slices.Sorted(maps.Keys(h.config.Templates)) {
		job.Run = strings.ReplaceAll(job.Run, "{"+name+"}", h.config.Templates[name])
	}
	job.Run = strings.ReplaceAll(job.Run, "{lefthook_job_name}", shell.Quote(job.Name))
	// Only the arguments that git gives are replaced, so {2} may be part of a regular expression.
	count := map[string]int{PreCommit: 0, CommitMsg: 1, PrePush: 2}
	for _, mark := range gitArgument().FindAllString(job.Run, -1) {
		if most, known := count[h.name]; int(mark[1]-'0') <= most || !known && mark[1] <= '3' {
			job.Run = shell.WithParameter(job.Run, mark, strings.Replace("$"+mark[1:2], "$0", "$@", 1))
		}
	}
	if strings.Count(job.Run, "\n") > strings.Count(job.Run, "\\\n") {
		job.Run = "set +e\n" + job.Run // under lefthook, only the last line's failure counts
	}
}

func isJudged(hook string) bool { return hook == PreCommit || hook == PrePush || hook == CommitMsg }

// applyConditions carries over skip and only, as far as a command can know them.
func (h *lefthookHook) applyConditions(from lefthookJob, job *Job) error {
	var lost []string
	needsBranch := false
	commands := func(key string, conditions []condition, decisive string) (tests []string) {
		for _, c := range conditions {
			switch {
			case c.Run != "":
				tests = append(tests, "sh -c "+shell.Quote(c.Run))
			case c.State == "true" || c.State == "false":
				job.Off = job.Off || c.State == decisive
			default:
				lost = append(lost, key+": "+cmp.Or(c.State, c.Ref))
				// On the wrong branch, a job that guards one would block every commit or push.
				needsBranch = needsBranch || c.Ref != "" && (key == "only" || h.name == PrePush)
			}
		}
		return tests
	}
	only := commands("only", from.Only, "false")
	if len(only) > 0 && len(lost) == 0 {
		job.Prepend(strings.Join(only, " || ") + " || exit 0")
	}
	for _, test := range commands("skip", from.Skip, "true") {
		job.Prepend("if " + test + "; then exit 0; fi")
	}
	switch {
	case len(lost) == 0:
	case isJudged(h.name) && !needsBranch:
		h.leave("%s runs whatever the branch or git's state; it had %s", job.Label(), strings.Join(lost, ", "))
	default: // it may do more than check
		return fmt.Errorf("it has %s", strings.Join(lost, ", "))
	}
	return nil
}
