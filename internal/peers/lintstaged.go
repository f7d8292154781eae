package peers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// lintStagedFiles is in the order in which one in a folder wins over the others.
var lintStagedFiles = strings.Fields(`package.yml package.yaml package.json
	lint-staged.config.ts lint-staged.config.mts lint-staged.config.mjs
	lint-staged.config.js lint-staged.config.cts lint-staged.config.cjs
	.lintstagedrc.yml .lintstagedrc.yaml .lintstagedrc.ts .lintstagedrc.mts .lintstagedrc.mjs
	.lintstagedrc.json .lintstagedrc.js .lintstagedrc.cts .lintstagedrc.cjs .lintstagedrc`)

var (
	// launcher stands before a program of node_modules, or a script of package.json.
	launcher = words.Pattern(`^(?:(?:npx|pnpx|bunx|npm|pnpm|yarn|bun|exec|dlx|run|run-script|x|node|` +
		`--|--no|--no-install|-y|--yes|-s|--silent) )*`)
	// lintStagedProgram is its name, with a folder or a version.
	lintStagedProgram = words.Pattern(`^(\S*/)?lint-staged(\.js|@\S+)?$`)
	// argument is a word of a task, which no shell reads: quotes group, and only those around a word are removed.
	argument = words.Pattern(`[^\s'"]+(?:(?:"[^"]*"|'[^']*')[^\s'"]*)*|"([^"]*)"|'([^']*)'`)
	// negatedGroup is !(a|b) at a fixed place in a file's name. After a *, it could match at any.
	negatedGroup = words.Pattern(`^((?:.*/)?[\w.-]*)!\(([^()/]*)\)([^/]*)$`)
	// changesFolder is a task that lint-staged's absolute paths work for, and relative ones do not.
	changesFolder = words.Pattern(`\bcd\s|\s(--filter|-F|--prefix|-C|--cwd|--dir|--workspace|workspace)[\s=]|` +
		`^npm .*\s-w\s`)
)

var packageManagers = []string{"npm", "pnpm", "yarn", "bun"}

// lintStagedCall is how a hook calls lint-staged.
type lintStagedCall struct {
	caller *Job
	// config and dir start at the root.
	config, dir            string
	dirIsSet, shell, fails bool
}

// expandLintStaged adds lint-staged's own jobs in place of one that calls it.
// A job for which that cannot be done goes on calling it, in the snapshot.
func (r *reader) expandLintStaged(job *Job) (jobs []*Job, replaced bool) {
	if !r.leadsToLintStaged(job.Dir, job.Run, 0) {
		return nil, false
	}
	r.callsLintStaged = true
	jobs, err := r.lintStagedJobs(job)
	if err != nil {
		r.leave("%s still runs lint-staged, so keep that and its configuration: %v", job.Label(), err)
		job.Edits, job.ReadsIndex, job.Delegate = Staged, true, true
		for _, file := range r.lintStagedConfigs() {
			job.Entries = append(job.Entries, r.Text(file))
		}
	}
	return jobs, err == nil
}

func (r *reader) leadsToLintStaged(dir, command string, depth int) bool {
	scripts := r.readPackage(dir).Scripts
	facts := shell.Inspect(command)
	runsScripts := slices.ContainsFunc(packageManagers, facts.Calls)
	return slices.ContainsFunc(facts.Words, func(word string) bool {
		isScript := runsScripts && scripts[word] != "" && depth < 3
		return lintStagedProgram().MatchString(word) || isScript && r.leadsToLintStaged(dir, scripts[word], depth+1)
	})
}

func (r *reader) lintStagedJobs(job *Job) ([]*Job, error) {
	calls, isPlain := shell.Sequence(job.Run)
	switch {
	case job.Hook != PreCommit:
		return nil, errors.New("it is called outside pre-commit")
	case !isPlain || len(calls) == 0 || len(job.Files) > 0:
		return nil, errors.New("it is called under a condition, or within a longer script")
	case len(calls) > 1:
		return r.addSequence(*job, calls), nil
	case !strings.HasPrefix(job.Run, calls[0].Words[0]) && strings.Contains(strings.Fields(job.Run)[0], "="):
		return nil, errors.New("the call sets variables")
	}
	line := strings.Join(calls[0].Words, " ") + " "
	rest := calls[0].Words[strings.Count(launcher().FindString(line), " "):]
	if len(rest) == 0 {
		return nil, errors.New("the call is not understood")
	}
	script := r.readPackage(job.Dir).Scripts[rest[0]]
	runsScript := script != "" && slices.Contains(packageManagers, calls[0].Words[0])
	if runsScript && len(job.Entries) < 3 {
		inner := *job
		args := slices.DeleteFunc(rest[1:], func(word string) bool { return word == "--" })
		inner.Run = strings.TrimSpace(script + " " + shell.Join(args...))
		inner.Env = withNodePath(job.Env, job.Dir, job.Dir)
		inner.Entries = append(slices.Clip(job.Entries), job.Run)
		return r.lintStagedJobs(&inner)
	}
	if !lintStagedProgram().MatchString(rest[0]) {
		return nil, errors.New("the call is not understood")
	}
	call := &lintStagedCall{caller: job, dir: job.Dir}
	if err := call.readFlags(rest[1:]); err != nil {
		return nil, err
	}
	return r.lintStaged(call)
}

func (c *lintStagedCall) readFlags(args []string) error {
	harmless := strings.Fields(`-- -q --quiet -v --verbose -d --debug -r --relative --allow-empty --continue-on-error
		--no-stash --no-revert --no-hide-partially-staged --hide-unstaged --hide-all`)
	for len(args) > 0 {
		flag, value, hasValue := strings.Cut(args[0], "=")
		args = args[1:]
		if !hasValue && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			value, args = args[0], args[1:]
		}
		switch flag {
		case "-c", "--config":
			c.config = path.Join(c.caller.Dir, value)
		case "--cwd":
			c.dir, c.dirIsSet = path.Join(c.caller.Dir, value), true
		case "-x", "--shell":
			c.shell = true
		case "--fail-on-changes":
			c.fails = true
		case "-p", "--concurrent", "--max-arg-length":
		default:
			if !slices.Contains(harmless, flag) {
				return fmt.Errorf("%s has no counterpart", flag)
			}
		}
	}
	return nil
}

// uncalledLintStaged takes a configuration that no known hook calls for one of pre-commit.
func (r *reader) uncalledLintStaged() {
	configs := r.lintStagedConfigs()
	if r.callsLintStaged || len(configs) == 0 {
		return
	}
	outermost := configs[len(configs)-1]
	r.source(outermost)
	dir := path.Dir(outermost)
	r.add(&Job{Source: outermost, Hook: PreCommit, Name: "lint-staged", Run: "npx lint-staged", Dir: dir})
}

// lintStagedConfigs lists the configuration of each folder that has one, the deepest first.
func (r *reader) lintStagedConfigs() []string {
	files := slices.DeleteFunc(r.named(lintStagedFiles...), r.lacksLintStaged)
	slices.SortFunc(files, func(a, b string) int {
		return cmp.Or(strings.Count(b, "/")-strings.Count(a, "/"), cmp.Compare(path.Dir(a), path.Dir(b)),
			slices.Index(lintStagedFiles, path.Base(a))-slices.Index(lintStagedFiles, path.Base(b)))
	})
	return slices.CompactFunc(files, func(a, b string) bool { return path.Dir(a) == path.Dir(b) })
}

func (r *reader) lacksLintStaged(file string) bool {
	node, err := r.lintStagedConfig(file)
	return node == nil && err == nil
}

// lintStagedConfig returns nil for a package's manifest that has no such key.
func (r *reader) lintStagedConfig(file string) (*yaml.Node, error) {
	text := r.Text(file)
	switch path.Base(file) {
	case "package.json":
		if raw := r.readPackage(path.Dir(file)).LintStaged; raw != nil {
			return readJavaScript("export default " + string(raw))
		}
		return nil, nil
	case "package.yaml", "package.yml":
		var manifest map[string]yaml.Node
		_ = yaml.Unmarshal([]byte(text), &manifest) // lint-staged passes over a broken one
		if node, found := manifest["lint-staged"]; found {
			return &node, nil
		}
		return nil, nil
	}
	switch extension := path.Ext(file); {
	case json.Valid([]byte(text)):
		return readJavaScript("export default " + text)
	case strings.HasSuffix(extension, "js"), strings.HasSuffix(extension, "ts"):
		return readJavaScript(text)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, cmp.Or(err, errors.New("it is empty or missing"))
	}
	return document.Content[0], nil
}

func (r *reader) lintStaged(call *lintStagedCall) ([]*Job, error) {
	configs := []string{call.config}
	if call.config == "" {
		configs = r.lintStagedConfigs()
		// It finds those in its folder and below, and else the nearest above.
		inside := slices.DeleteFunc(slices.Clone(configs), func(file string) bool { return !within(call.dir, file) })
		above := slices.DeleteFunc(configs, func(file string) bool { return !within(path.Dir(file), call.dir) })
		configs = slices.Compact(append(inside, above[:min(1, len(above))]...))
	}
	if len(configs) == 0 {
		return nil, errors.New("no configuration of it was found")
	}
	var jobs []*Job
	for i, file := range configs {
		dir := call.dir
		if len(configs) > 1 && !call.dirIsSet {
			dir = path.Dir(file)
		}
		// A file belongs to the nearest configuration alone.
		var taken []pattern
		for _, deeper := range configs[:i] {
			if within(path.Dir(file), deeper) {
				taken = append(taken, append(below(path.Dir(deeper)), anyText))
			}
		}
		if own := path.Dir(file); call.config == "" && own != dir && within(dir, own) {
			taken = append(taken, r.outside(dir, own)...)
		}
		found, err := r.lintStagedTasks(call, file, dir, taken)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		jobs = append(jobs, found...)
	}
	for _, file := range configs {
		r.source(file)
	}
	samples := slices.DeleteFunc(r.namedIn(true, lintStagedFiles), r.lacksLintStaged)
	if len(samples) > 0 && call.config == "" {
		r.leave("%s: taken for fixtures or examples", strings.Join(samples, ", "))
	}
	r.Jobs = append(r.Jobs, jobs...)
	return jobs, nil
}

// outside lists what lies in dir today, and not in the folder inner.
func (r *reader) outside(dir, inner string) []pattern {
	others := map[string]bool{}
	for _, file := range r.Files {
		for within(dir, file) && !within(inner, file) && !within(file, inner) {
			parent := path.Dir(file)
			if within(parent, inner) {
				others[file] = true
			}
			file = parent
		}
	}
	var patterns []pattern
	for _, other := range slices.Sorted(maps.Keys(others)) {
		patterns = append(patterns, literal(other))
	}
	return patterns
}

func within(dir, file string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}
