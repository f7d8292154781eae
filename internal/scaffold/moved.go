package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/peers"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Moved is what init made of the configurations of other hook runners.
type Moved struct {
	From []string `json:"from"`
	Jobs []string `json:"jobs"`
	// Left says what was not carried over, or not as it was.
	Left []string `json:"left"`
}

// moved is the jobs of other hook runners, fitted to preflight.
type moved struct {
	peers.Result
	criteria []*movedJob
	// hooks holds the commands for [hooks].
	hooks   map[string][]string
	autofix bool
	titles  namer
}

// movedJob is a job that becomes a criterion.
type movedJob struct {
	*peers.Job
	title string
	// reach is its command, and the text of what that runs.
	reach         string
	fixes         bool
	needs, setups []string
}

// stageOf holds the hooks whose jobs become criteria.
var stageOf = map[string]string{
	peers.PreCommit: "commit", "pre-merge-commit": "commit", peers.PrePush: "push", peers.CommitMsg: "commit-msg",
}

// preCommitRunner says whether this clone uses prek rather than pre-commit, and which hooks that has installed.
func preCommitRunner(ctx context.Context, repo *git.Repo) (prek bool, installed []string) {
	_, hasPrek := repo.Env.LookPath("prek", "")
	_, hasPreCommit := repo.Env.LookPath("pre-commit", "")
	prek = hasPrek && !hasPreCommit
	folder, err := hooks.OpenFolder(ctx, repo)
	if err != nil {
		return prek, nil
	}
	for _, name := range hooks.AllNames() {
		if runner := folder.Writer(name); runner != nil && runner.Chains {
			prek, installed = runner.Name == "prek", append(installed, string(name))
		}
	}
	return prek, installed
}

func (t *tree) moveIn() *moved {
	m := &moved{hooks: map[string][]string{}, titles: namer{claimid.Slug(config.FileName): true}}
	for _, check := range preflight.Checks() {
		m.titles[string(check)] = true
	}
	m.Result = peers.Read(peers.Repository{
		Files: t.files, Prek: t.prek, PreCommitHooks: t.preCommitHooks,
		Text:     func(file string) string { return strings.ToValidUTF8(t.text(".", file), "\uFFFD") },
		Exists:   func(file string) bool { _, err := fs.Stat(t.disk, file); return err == nil },
		IsSample: func(dir string) bool { return isSample(dir) || hasFolder(dir, testFolders) },
		AsksAboutPush: func(command string) bool {
			reach := t.follow(".", command)
			return readsBranch().MatchString(reach) || readsRefs().MatchString(reach)
		},
	})
	for _, job := range m.Jobs {
		written := job.Run
		if err := m.place(t, job); err != nil {
			m.leave("%s, since %v: %s", job.Label(), err, written)
		}
	}
	for _, job := range m.criteria {
		m.order(job)
	}
	return m
}

func (m *moved) leave(format string, args ...any) {
	m.Left = append(m.Left, fmt.Sprintf(format, args...))
}

// place makes a job a criterion, or a command of [hooks].
func (m *moved) place(t *tree, job *peers.Job) error {
	reach := t.follow(job.Dir, strings.Join(append([]string{job.Run}, job.Entries...), "\n"))
	c := &movedJob{Job: job, reach: reach}
	writes := sideEffect(reach) == rewrites || stagesFiles().MatchString(reach)
	asksForBranch := job.ReadsBranch || readsBranch().MatchString(reach)
	absent := t.absentScript(job)
	switch {
	case stageOf[job.Hook] == "":
		return m.addHook(job.Hook, job)
	case job.Hook == peers.CommitMsg &&
		(asksForBranch || absent != "" || editsMessage().MatchString(reach) || !passMessage(job)):
		m.leave("%s needs your checkout, so it runs there, and not again at a push", job.Label())
		return m.addHook(job.Hook, job)
	case job.Hook == peers.PreCommit && asksForBranch && !writes &&
		job.Files == nil && job.Edits != peers.Staged && !job.ReadsIndex:
		const note = "%s asks for the branch, and a snapshot is on none; it runs in your checkout, at commit-msg"
		m.leave(note, job.Label())
		job.Prepend("if git rev-parse --quiet --verify MERGE_HEAD >/dev/null; then exit 0; fi")
		return m.addHook(peers.CommitMsg, job)
	case job.Hook == peers.PrePush && readsRefs().MatchString(reach):
		return errors.New("it reads the pushed refs, which a criterion does not get")
	case job.Hook == peers.PrePush && asksForBranch:
		return errors.New("it asks for the branch, and a snapshot is on none")
	case job.Hook == peers.PrePush && usesArguments(job.Run):
		return errors.New("it takes the remote's name, which a criterion does not get")
	case job.Hook != peers.CommitMsg:
		mayWrite := job.Edits != peers.Unexpected && job.Hook != peers.PrePush &&
			(job.Delegate || !onlyReads().MatchString(job.Run))
		c.fixes = writes || mayWrite
		job.ReadsIndex = job.Hook != peers.PrePush && (job.ReadsIndex || t.mayReadIndex(job, reach))
	}
	if err := c.check(); err != nil {
		return err
	}
	if asksForBranch {
		const note = "%s asks for the branch, and a snapshot is on none; that part of it may always fail, or never"
		m.leave(note, job.Label())
	}
	if absent != "" {
		m.leave("%s runs %s, which git does not have; make it in a set-up", job.Label(), absent)
	}
	if job.Hook == "pre-merge-commit" {
		runsAtCommit := func(other *movedJob) bool { return other.Hook == peers.PreCommit && other.reach == reach }
		if slices.ContainsFunc(m.criteria, runsAtCommit) {
			return nil // the commit's criteria run at a merge too
		}
		m.leave("%s runs at every commit, not only at a merge", job.Label())
	}
	restages := job.Edits == peers.Staged || job.Edits == peers.Unexpected && stagesFiles().MatchString(reach)
	m.autofix = m.autofix || restages && c.fixes && job.Hook == peers.PreCommit && !job.Off
	c.title = m.titleFor(job)
	m.criteria = append(m.criteria, c)
	return nil
}

// check returns what the configuration's reader has against the job.
func (c *movedJob) check() error {
	d := &document{}
	c.title = "job"
	d.movedCriterion(c, 0)
	return refusal(d.text.String())
}

func refusal(text string) error {
	_, err := config.Parse([]byte(text))
	if refused, isRefusal := errors.AsType[*config.Error](err); isRefusal {
		return errors.New(refused.Message)
	}
	return err
}

var placeholder = words.Pattern(` "?(\$?\{\w+\}|\$[\d@])"?`)

func (m *moved) titleFor(job *peers.Job) string {
	name, _, _ := strings.Cut(strings.TrimSpace(placeholder().ReplaceAllString(job.Name, "")), "\n")
	name = words.Clip(name, 60)
	if claimid.Slug(name) == "" {
		name = job.Hook + " job"
	}
	if job.Dir != "." && m.titles[claimid.Slug(name)] {
		name += " in " + job.Dir
	}
	return m.titles.unique(name, " (%d)")
}

func (m *moved) addHook(hook string, job *peers.Job) error {
	if !slices.Contains(config.HookNames(), hook) {
		return errors.New("preflight does not run that hook")
	}
	if job.Off {
		return errors.New("it is turned off")
	}
	if job.Timeout != "" {
		m.leave("%s has no time limit; it had %s", job.Label(), job.Timeout)
	}
	var lines []string
	if job.Dir != "." {
		lines = append(lines, "cd "+shell.Quote("./"+job.Dir)+" || exit")
	}
	for _, name := range sortedKeys(job.Env) {
		value := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "${", "${", "$", `\$`).Replace(job.Env[name])
		lines = append(lines, "export "+shell.Quote(name)+`="`+value+`"`)
	}
	if len(lines) > 0 {
		job.Prepend(lines...)
	}
	if err := refusal("[hooks]\n" + hook + " = " + quoteCommand(job.Run)); err != nil {
		return err
	}
	m.hooks[hook] = append(m.hooks[hook], job.Run)
	return nil
}

// order has a job wait for the last one before it that always runs. Fixes run first and in turn anyway.
func (m *moved) order(job *movedJob) {
	others := 0
	for _, other := range m.criteria {
		if other == job || other.fixes || other.Hook != job.Hook || other.Off {
			continue
		}
		others++
		if slices.Contains(job.After, other.Job) && other.Files == nil && !job.fixes {
			job.needs = []string{other.title}
		}
	}
	job.InTurn = job.InTurn && others > 0 && !job.fixes && job.Hook != peers.CommitMsg
}

func (m *moved) summary() Moved {
	summary := Moved{From: append([]string{}, m.Sources...), Jobs: []string{}, Left: append([]string{}, m.Left...)}
	for _, c := range m.criteria {
		summary.Jobs = append(summary.Jobs, stageOf[c.Hook]+": "+c.title)
	}
	for _, hook := range sortedKeys(m.hooks) {
		summary.Jobs = append(summary.Jobs, hook+": "+words.Count(len(m.hooks[hook]), "command")+" under [hooks]")
	}
	return summary
}
