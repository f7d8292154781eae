package peers

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

var preCommitFiles = []string{"prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml"}

type preCommitConfig struct {
	Repos []struct {
		Repo  string
		Hooks []preCommitHook
	}
	Files, Exclude string
	FailFast       bool                 `yaml:"fail_fast"`
	DefaultStages  []string             `yaml:"default_stages"`
	Installed      []string             `yaml:"default_install_hook_types"`
	Other          map[string]yaml.Node `yaml:",inline"`
}

type preCommitHook struct {
	ID, Name, Entry, Language, Files, Exclude string

	Args, Stages, Types []string
	TypesOr             []string             `yaml:"types_or"`
	PassFilenames       *bool                `yaml:"pass_filenames"`
	AlwaysRun           bool                 `yaml:"always_run"`
	Other               map[string]yaml.Node `yaml:",inline"`

	isLocal bool
}

// stageFlags hands git's arguments to the runner, for each stage that git starts.
var stageFlags = map[string]string{
	PreCommit:          "",
	"pre-merge-commit": "",
	PrePush:            ` --from-ref "$PREFLIGHT_BASE" --to-ref HEAD`,
	CommitMsg:          ` --commit-msg-filename "$1"`,
	"prepare-commit-msg": ` --commit-msg-filename "$1" ${2:+--prepare-commit-message-source "$2"}` +
		` ${3:+--commit-object-name "$3"}`,
	"post-commit":   "",
	"post-checkout": ` --from-ref "$1" --to-ref "$2" --checkout-type "$3"`,
	"post-merge":    "",
	"post-rewrite":  ` --rewrite-command "$1"`,
	"pre-rebase":    ` --pre-rebase-upstream "$1" ${2:+--pre-rebase-branch "$2"}`,
}

// aboutMessages is a hook whose own repository gives it the stage commit-msg.
var aboutMessages = words.Pattern(`^(commitizen|commitlint|gitlint|committed|conventional-pre-commit)$|` +
	`commit-m(sg|essage)`)

// preCommitRun is a configuration and the program that runs it.
type preCommitRun struct {
	*reader
	preCommitConfig
	file, program string
	hooks         []preCommitHook
}

func (r *reader) preCommit() {
	p := &preCommitRun{reader: r, file: r.first(preCommitFiles), program: "pre-commit"}
	if r.Prek || p.file != ".pre-commit-config.yaml" {
		p.program = "prek"
	}
	nested := slices.DeleteFunc(r.named(preCommitFiles...), func(file string) bool { return path.Dir(file) == "." })
	isWorkspace := len(nested) > 0 && p.file != "" && p.program == "prek"
	if len(nested) > 0 && !isWorkspace {
		r.leave("%s: only the root's configuration is run, unless prek runs it", words.List(nested))
	}
	if p.file == "" {
		return
	}
	r.source(p.file)
	content, err := Decode(p.file, r.Text(p.file))
	if err == nil {
		err = convert(content, &p.preCommitConfig)
	}
	if err != nil {
		r.leave("%s cannot be read: %v", p.file, err)
		return
	}
	p.readHooks()
	if jobs := p.localJobs(); jobs != nil && !isWorkspace {
		r.FailFast = p.FailFast
		for _, job := range jobs {
			r.add(job)
		}
		return
	}
	for _, stage := range p.stages() {
		p.delegate(stage, isWorkspace)
	}
}

func (p *preCommitRun) readHooks() {
	renamed := func(stages []string) []string {
		old := map[string]string{"commit": PreCommit, "push": PrePush, "merge-commit": "pre-merge-commit"}
		for i, stage := range stages {
			stages[i] = cmp.Or(old[stage], stage)
		}
		return stages
	}
	p.DefaultStages = renamed(p.DefaultStages)
	for _, repo := range p.Repos {
		if repo.Repo == "builtin" {
			p.program = "prek"
		}
		for _, hook := range repo.Hooks {
			hook.Stages, hook.isLocal = renamed(hook.Stages), repo.Repo == "local"
			if len(hook.Stages) == 0 && !hook.isLocal && aboutMessages().MatchString(hook.ID) {
				hook.Stages = []string{CommitMsg}
			}
			if slices.Equal(hook.Stages, []string{"manual"}) {
				p.leave("%s: %s, which no git hook runs", p.file, hook.ID)
			}
			p.hooks = append(p.hooks, hook)
		}
	}
}

// stages lists the git hooks that are installed, or that a hook asks for.
func (p *preCommitRun) stages() []string {
	wanted := slices.Concat([]string{PreCommit}, p.Installed, p.PreCommitHooks)
	if !slices.Contains(p.DefaultStages, PreCommit) { // or else the hooks with no stages would run nowhere
		wanted = append(wanted, p.DefaultStages...)
	}
	for _, hook := range p.hooks {
		wanted = append(wanted, hook.Stages...)
	}
	return slices.DeleteFunc(slices.Clone(gitHooks), func(stage string) bool {
		_, known := stageFlags[stage]
		return !known || !slices.Contains(wanted, stage)
	})
}

// runsAt may say yes where the hook's own repository says no.
func (p *preCommitRun) runsAt(hook preCommitHook, stage string) bool {
	if len(hook.Stages) > 0 {
		return slices.Contains(hook.Stages, stage)
	}
	isInstalled := stage == PreCommit || slices.Contains(p.Installed, stage) || slices.Contains(p.PreCommitHooks, stage)
	return len(p.DefaultStages) == 0 || slices.Contains(p.DefaultStages, stage) || !hook.isLocal && isInstalled
}

// delegate adds a job that has the runner run one stage's hooks.
func (p *preCommitRun) delegate(stage string, isWorkspace bool) {
	job := &Job{
		Source: p.file, Hook: stage, Name: p.program + " hooks", Dir: ".", Delegate: true,
		Requires: map[string]string{p.program: "install " + p.program},
	}
	var skipped []string
	// Our list of files has no symlinks or deletions, so for some hooks the runner must ask git.
	needsAll := false
	for _, hook := range p.hooks {
		switch {
		case !p.runsAt(hook, stage):
		case strings.HasPrefix(hook.ID, "preflight-"):
			skipped = append(skipped, hook.ID)
		case stage == PrePush && (hook.ID == "no-commit-to-branch" ||
			p.AsksAboutPush(hook.Entry+" "+strings.Join(hook.Args, " "))):
			skipped = append(skipped, hook.ID)
			const note = "%s: %s at a push, since it asks for the branch or the remote, and a snapshot has neither"
			p.leave(note, p.file, hook.ID)
		case hook.ID == "no-commit-to-branch" && stage == PreCommit:
			skipped = append(skipped, hook.ID)
			p.add(&Job{
				Source: p.file, Hook: stage, Name: hook.ID, Dir: ".", ReadsBranch: true, Delegate: true,
				Run: p.program + " run --files " + p.file + " -- " + hook.ID,
			})
		default:
			job.Entries = append(job.Entries, cmp.Or(hook.Entry, hook.ID))
			aboutLinks := strings.Contains(hook.ID, "symlink") || strings.Contains(hook.ID, "submodule")
			needsAll = needsAll || hook.AlwaysRun || aboutLinks
		}
	}
	if len(job.Entries) == 0 && (!isWorkspace || stage != PreCommit) {
		return
	}
	job.Run = p.program + " run"
	if len(skipped) > 0 {
		job.Run = `SKIP="$SKIP,"` + shell.Quote(strings.Join(skipped, ",")) + " " + job.Run
	}
	if stage != PreCommit {
		job.Run += " --hook-stage " + stage + stageFlags[stage]
		job.Name = p.program + " " + stage + " hooks"
	}
	if stage == PreCommit && !needsAll {
		job.Run += " --files " + shell.FilesMark
		job.Files, job.Binary = []string{"**"}, true
	}
	if stage == PreCommit || stage == PrePush {
		job.Edits, job.ReadsIndex = Blocked, stage == PreCommit
	}
	p.Jobs = append(p.Jobs, job)
	callsLintStaged := func(hook preCommitHook) bool { return strings.Contains(hook.Entry, "lint-staged") }
	if slices.ContainsFunc(p.hooks, callsLintStaged) {
		p.callsLintStaged = true
	}
}

// localJobs makes a job of each hook, or returns nil if any of them needs the runner.
func (p *preCommitRun) localJobs() []*Job {
	if !onlyKeys(p.Other, "ci", "minimum_pre_commit_version", "minimum_prek_version", "default_language_version") {
		return nil
	}
	var jobs []*Job
	for _, stage := range p.stages() {
		for _, hook := range p.hooks {
			if !p.runsAt(hook, stage) {
				continue
			}
			job := p.localJob(hook, stage)
			if job == nil {
				return nil
			}
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func onlyKeys(keys map[string]yaml.Node, known ...string) bool {
	isUnknown := func(key string) bool { return !slices.Contains(known, key) }
	return !slices.ContainsFunc(slices.Collect(maps.Keys(keys)), isUnknown)
}

func (p *preCommitRun) localJob(hook preCommitHook, stage string) *Job {
	isScript := strings.HasSuffix(hook.Language, "script")
	isPlain := isScript || hook.Language == "system" || hook.Language == "unsupported"
	entry, err := splitEntry(hook.Entry)
	if !hook.isLocal || !isPlain || !isJudged(stage) || err != nil || len(entry) == 0 ||
		!onlyKeys(hook.Other, "alias", "description", "verbose", "require_serial") {
		return nil
	}
	if isScript {
		entry[0] = "./" + path.Clean(entry[0])
	}
	job := &Job{Source: p.file, Hook: stage, Name: cmp.Or(hook.Name, hook.ID), Dir: ".", InTurn: true}
	for _, word := range slices.Concat(entry, hook.Args) {
		job.Run = strings.TrimSpace(job.Run + " " + quote(word))
	}
	passes := hook.PassFilenames == nil || *hook.PassFilenames
	if stage == CommitMsg {
		if hook.Files+hook.Exclude+p.Files != "" || len(hook.Types)+len(hook.TypesOr) > 0 {
			return nil
		}
		if passes {
			job.Run += ` "$1"`
		}
		return job
	}
	job.Edits = Blocked
	if hook.AlwaysRun && !passes {
		return job
	}
	job.Files, job.Binary = p.localFiles(hook)
	if passes {
		job.Run += " " + shell.FilesMark
	}
	readsVariables := strings.Contains(job.Run, "PRE_COMMIT")
	if job.Files == nil || hook.AlwaysRun || shell.CheckFiles(job.Run) != nil || readsVariables {
		return nil
	}
	return job
}

// splitEntry splits a command as Python's shlex does, where a shell would agree.
func splitEntry(entry string) ([]string, error) {
	calls, isPlain := shell.Sequence(entry)
	if !isPlain || len(calls) != 1 || calls[0].Text != strings.TrimSpace(entry) || strings.Contains(entry, `\`) ||
		strings.Contains(strings.Join(calls[0].Words, " "), shell.Expansion) {
		return nil, errPattern
	}
	return calls[0].Words, nil
}

// fileTypes are the types whose files are known by their extensions alone, or else by a #! line.
var fileTypes = map[string]string{
	"python": "py pyt pyw wsgi tac gyp gypi", "pyi": "pyi", "go": "go", "rust": "rs", "java": "java",
	"javascript": "js mjs cjs", "jsx": "jsx", "ts": "ts mts cts", "tsx": "tsx", "vue": "vue",
	"css": "css", "scss": "scss", "markdown": "md markdown", "sql": "sql", "terraform": "tf tfvars",
}

// localFiles returns nil unless globs can select the very files that the hook gets.
func (p *preCommitRun) localFiles(hook preCommitHook) (globs []string, binary bool) {
	if hook.Files != "" && p.Files != "" {
		return nil, false
	}
	included, err := readRegexp(hook.Files + p.Files)
	var excluded []pattern
	for _, text := range []string{hook.Exclude, p.Exclude} {
		if text != "" {
			more, failure := readRegexp(text)
			excluded, err = append(excluded, more...), cmp.Or(err, failure)
		}
	}
	isGeneral := func(name string) bool { return name == "file" || name == "text" }
	types := slices.DeleteFunc(slices.Clone(hook.Types), isGeneral)
	if err != nil || len(types) > 1 || len(types) == 1 && len(hook.TypesOr) > 0 {
		return nil, false
	}
	var endings []pattern
	for _, name := range append(types, hook.TypesOr...) {
		if fileTypes[name] == "" || p.hasScriptOf(name) {
			return nil, false
		}
		for extension := range strings.FieldsSeq(fileTypes[name]) {
			endings = append(endings, literal("."+extension))
		}
	}
	if len(endings) > 0 {
		// An extension can be added only to a pattern that names a folder.
		if slices.ContainsFunc(included, func(p pattern) bool {
			return !strings.HasSuffix("/"+strings.TrimRight(p.String(), "*"), "/") || p[len(p)-1] != anyText
		}) {
			return nil, false
		}
		included, _ = product(included, endings)
	}
	return globsOf(included, excluded), !slices.Contains(hook.Types, "text")
}

// hasScriptOf reports whether a file has the type by its #! line alone.
func (p *preCommitRun) hasScriptOf(fileType string) bool {
	interpreter := map[string]string{"python": "python", "javascript": "node"}[fileType]
	return interpreter != "" && slices.ContainsFunc(p.Repository.Files, func(file string) bool {
		return path.Ext(file) == "" && strings.Contains(shebang().FindString(p.Text(file)), interpreter)
	})
}
