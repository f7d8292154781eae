package peers

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

var (
	// huskyLoader is the line with which a script of husky 5 to 8 starts.
	huskyLoader = words.Pattern(`(?m)^\s*(\.|source) .*/_/(husky\.sh|h)["']?\s*$`)
	// lfsLines are what git lfs install writes into a hook.
	lfsLines     = words.Pattern(`(?m)^(command -v git-lfs .*|git[ -]lfs (pre-push|post-\w+) "\$@")\s*$`)
	shebang      = words.Pattern(`^#!.*`)
	shellShebang = words.Pattern(`\b(ba|da|z)?sh\b`)
	ownFolder    = words.Pattern(`\$\(dirname (-- )?"?\$\{?0\}?"?\)|\$\{0%/\*\}`)
	// huskyInstall finds the folder of hooks in a prepare script.
	huskyInstall = words.Pattern(`(?:cd (\S+) *&& *)?(?:npx )?husky(?: install)? +([\w./-]+)`)
	firstFolder  = words.Pattern(`^cd +["']?([\w./@-]+)["']? *(&&|\n|;)`)
)

// nodePackage is what a package.json says about hooks.
type nodePackage struct {
	Scripts    map[string]string
	LintStaged json.RawMessage `json:"lint-staged"`
}

func (r *reader) readPackage(dir string) (p nodePackage) {
	_ = json.Unmarshal([]byte(r.Text(path.Join(dir, "package.json"))), &p) // init reports a broken one
	return p
}

func (r *reader) husky() {
	folders := []string{}
	for _, file := range r.named("package.json") {
		dir := path.Dir(file)
		folders = append(folders, path.Join(dir, ".husky"))
		for _, name := range []string{"prepare", "postinstall"} {
			script := r.readPackage(dir).Scripts[name]
			if match := huskyInstall().FindStringSubmatch(script); match != nil {
				folders = append(folders, path.Join(dir, match[1], match[2]))
			}
		}
	}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(append(folders, ".husky")))) {
		for _, hook := range gitHooks {
			if file := path.Join(folder, hook); r.has(file) {
				r.huskyScript(file, hook)
			}
		}
	}
	r.hookTables()
}

// huskyScript reads a hook of husky 5 or later.
func (r *reader) huskyScript(file, hook string) {
	r.source(file)
	text := r.Text(file)
	job := Job{Source: file, Hook: hook, Name: file, Dir: ".", Env: withNodePath(nil, ".", ".")}
	interpreter := shebang().FindString(text)
	if interpreter != "" && !shellShebang().MatchString(interpreter) {
		job.Run = shell.Quote("./"+file) + ` "$@"`
		r.add(&job)
		return
	}
	text = huskyLoader().ReplaceAllString(text[len(interpreter):], "")
	if lfsLines().MatchString(text) {
		r.leave("%s: the call of Git LFS, whose own hook preflight install --replace adds", file)
		text = lfsLines().ReplaceAllString(text, "")
	}
	text = ownFolder().ReplaceAllLiteralString(text, shell.Quote(path.Dir(file)))
	r.addScript(job, strings.TrimSpace(text))
}

// addScript adds a job for each call of a script for sh -e, or else one for all of it.
func (r *reader) addScript(model Job, text string) {
	inner, rest := model, text
	if cd := firstFolder().FindStringSubmatch(text); cd != nil {
		inner.Dir, rest = path.Join(model.Dir, cd[1]), text[len(cd[0]):]
		inner.Env = withNodePath(model.Env, model.Dir, inner.Dir)
	}
	outline, err := shell.Outline(text)
	calls, isPlain := shell.Sequence(rest)
	switch {
	case err != nil:
		r.leave("%s cannot be read: %v", model.Label(), err)
		return
	case isPlain && !outline.Bash:
		r.addSequence(inner, calls)
		return
	case outline.Bash:
		model.Run = "bash -e -c '" + strings.ReplaceAll(text, "'", `'\''`) + `' bash "$@"`
	default:
		// In braces, a line such as [ -n "$CI" ] && exit may fail, as it may under sh -e.
		model.Run = "{\n" + text + "\n}"
	}
	r.add(&model)
}

// hookTables reads the tables of hook to command that husky had up to version 4, and that its kin have.
func (r *reader) hookTables() {
	for _, place := range [][]string{
		{"package.json", "husky", "hooks"}, {".huskyrc", "hooks"}, {".huskyrc.json", "hooks"},
		{".huskyrc.yaml", "hooks"}, {".huskyrc.yml", "hooks"}, {".huskyrc.js", "hooks"}, {".huskyrc.cjs", "hooks"},
		{"husky.config.js", "hooks"}, {"husky.config.cjs", "hooks"},
		{"package.json", "gitHooks"}, {"package.json", "simple-git-hooks"}, {".simple-git-hooks.json"},
	} {
		file := place[0]
		if !r.has(file) {
			continue
		}
		hooks, err := Decode(file, r.Text(file))
		if err != nil && file != "package.json" {
			r.source(file)
			r.leave("%s cannot be read: %v", file, err)
		}
		for _, key := range place[1:] {
			hooks, _ = hooks[key].(table)
		}
		for _, hook := range slices.Sorted(maps.Keys(hooks)) {
			r.source(file)
			command, isText := hooks[hook].(string)
			if !isText || !slices.Contains(gitHooks, hook) {
				r.leave("%s: %s is not one of git's hooks with a command", file, hook)
				continue
			}
			r.addCommand(Job{Source: file, Hook: hook, Name: hook, Dir: ".", Env: withNodePath(nil, ".", ".")}, command)
		}
	}
}

// addCommand adds a command of such a table, which runs under a plain sh.
func (r *reader) addCommand(job Job, command string) {
	job.Run = strings.TrimSpace(command)
	switch {
	case strings.Contains(command, "GIT_PARAMS"):
		job.Prepend(`export HUSKY_GIT_PARAMS="$*" GIT_PARAMS="$*"`)
		r.add(&job)
	case strings.Contains(command, ";"):
		r.add(&job)
	default:
		r.addScript(job, job.Run)
	}
}
