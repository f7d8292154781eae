package attest

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const (
	versionTimeout = 30 * time.Second
	maxVersion     = 64 << 10
)

// utilities are the shell and its standard programs, which no two systems have in the same version.
const utilities = ` sh bash dash env [ test true false echo printf pwd kill sleep time timeout nice nohup xargs
	cat cp mv rm ln ls mkdir rmdir mktemp touch chmod basename dirname readlink realpath find which date uname
	grep egrep fgrep sed awk cut tr sort uniq head tail tee wc cmp comm diff seq expr `

// toolchains count wherever a command or its scripts name them, as a Makefile does.
const toolchains = ` go node deno bun python python3 ruby php perl java dotnet cargo rustc
	cc c++ gcc g++ clang clang++ swift zig elixir ghc `

func isAmong(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

// implied lists the toolchains that a word stands for.
func implied(word string) []string {
	switch word {
	case "cargo":
		return []string{"cargo", "rustc"}
	case "npm", "npx", "yarn", "pnpm":
		return []string{"node"}
	case "mvn", "gradle", "./mvnw", "./gradlew":
		return []string{"java"}
	case "gofmt":
		return []string{"go"}
	}
	if strings.Contains(toolchains, word) && isAmong(toolchains, word) {
		return []string{word}
	}
	return nil
}

func versionCommand(program string) string {
	switch filepath.Base(program) {
	case "go", "zig":
		return shell.Join(program, "version")
	case "java", "javac":
		return shell.Join(program, "-version")
	}
	return shell.Join(program, "--version")
}

var versionNumber = words.Pattern(`\d\.\d`)

// question is a command that prints a version.
type question struct {
	// name is published: the command as the configuration has it, a program's name without its folder, or a variable's.
	name  string
	claim *engine.Claim
	// file is the digest of the program, which stands in if that tells no version. A command of the user's has none.
	file   string
	answer string
}

// judge keeps what a run printed. Secrets are masked by then.
func (q *question) judge(run *engine.Run) engine.Judgment {
	said := strings.Fields(string(run.Stdout))
	if len(said) == 0 {
		said = strings.Fields(string(run.Output))
	}
	if q.file != "" {
		// Many programs also say where they are installed.
		said = slices.DeleteFunc(said, func(word string) bool { return filepath.IsAbs(strings.Trim(word, `('"`)) })
	}
	q.answer = strings.Join(said, " ")
	if q.file != "" && !versionNumber().MatchString(q.answer) {
		q.answer = ""
	}
	judgment := engine.ByExitCode(run)
	judgment.HideOutput = true
	return judgment
}

// tools are the versions of a claim's tools, or why they are not known.
type tools struct {
	versions map[string]string
	fault    string
}

// survey asks each question once, however many claims have it.
type survey struct {
	scope     *engine.Scope
	questions map[string]*question
	claims    []*engine.Claim
}

// toolsOf finds the versions of the claims' tools. The commands run in the snapshot, where the
// tree's version pins apply, and without set-ups: what those install is known by their inputs.
func toolsOf(ctx context.Context, scope *engine.Scope, claims []*engine.Claim) (map[*engine.Claim]tools, error) {
	scope = scope.For(scope.Target)
	scope.Options.Repeat, scope.Options.Partner = 1, nil
	s := survey{scope: scope, questions: map[string]*question{}}
	asked := map[*engine.Claim][]*question{}
	for _, claim := range claims {
		var err error
		if asked[claim], err = s.questionsFor(claim); err != nil {
			return nil, err
		}
	}
	results, err := scope.Gather(ctx, s.claims, scope.Options.Jobs)
	if err != nil {
		return nil, err
	}
	// These runs prove no claim, and could not be replayed.
	for i := range results {
		scope.Store.Remove(results[i].EvidenceID)
	}
	found := map[*engine.Claim]tools{}
	for claim, questions := range asked {
		t := tools{versions: map[string]string{}}
		for _, q := range questions {
			result := results[slices.Index(s.claims, q.claim)]
			switch {
			case result.Status == preflight.Pass && q.answer != "":
				t.add(q.name, q.answer)
			case q.file != "":
				t.add(q.name, q.file)
			case result.Status == preflight.Pass:
				t.fault = fmt.Sprintf("%q prints no version", q.name)
			default:
				t.fault = fmt.Sprintf("%q tells no version: %s", q.name, result.Reason)
			}
		}
		found[claim] = t
	}
	return found, nil
}

// add keeps only a digest, since a program may print anything. One name may be asked in several folders.
func (t tools) add(name, version string) {
	t.versions[name] = fsutil.NewDigest(t.versions[name], version).String()
}

// questionsFor takes a criterion's versions. Without any, it takes the programs of its command, set-ups and needs.
func (s *survey) questionsFor(claim *engine.Claim) (questions []*question, err error) {
	settings := s.scope.Target.Config
	if commands := settings.Criterion(claim.ID).Versions; commands != nil {
		for _, command := range commands {
			questions = append(questions, s.question(command, command, claim.Command, ""))
		}
		return questions, nil
	}
	add := func(in *engine.Inputs, where config.Command) {
		called := s.scope.ProgramsOutside(in, implied)
		for _, program := range called {
			if name := filepath.Base(program.Name); !isAmong(utilities, name) {
				questions = append(questions, s.question(name, versionCommand(program.Name), where, program.SHA256))
			}
		}
		// It may belong to a recipe that deploys, so it is not started, and is compared by its file.
		for _, program := range s.scope.ProgramsInRecipes(in) {
			if name := filepath.Base(program.Name); !isAmong(utilities, name) && !slices.Contains(called, program) {
				questions = append(questions, s.question(name, ":", where, program.SHA256))
			}
		}
		named := s.scope.ProgramsInVariables(in)
		for _, variable := range telling(slices.Sorted(maps.Keys(named))) {
			program := named[variable]
			// It may be no tool at all, so only a known one is started. Any other is compared by its file.
			command := ": " + variable
			if isAmong(toolchains, filepath.Base(program.Name)) {
				command = versionCommand(program.Name)
			}
			if !isAmong(utilities, filepath.Base(program.Name)) {
				questions = append(questions, s.question("$"+variable, command, where, program.SHA256))
			}
		}
	}
	in, err := s.scope.Inputs(claim)
	if err != nil {
		return nil, err
	}
	add(in, claim.Command)
	for _, name := range claim.Setups {
		if in, err = s.scope.SetupInputs(name); err != nil {
			return nil, err
		}
		add(in, settings.Setup(name).Command)
	}
	for _, need := range claim.Needs {
		more, err := s.questionsFor(need)
		if err != nil {
			return nil, err
		}
		isKnown := func(q *question) bool { return slices.Contains(questions, q) }
		questions = append(questions, slices.DeleteFunc(more, isKnown)...)
	}
	return questions, nil
}

func (s *survey) question(name, command string, where config.Command, file string) *question {
	id := fsutil.NewDigest(name, command, file, where.Dir, fmt.Sprint(where.Env)).String()
	if s.questions[id] != nil {
		return s.questions[id]
	}
	q := &question{name: name, file: file}
	q.claim = &engine.Claim{
		ID:      fmt.Sprint("version:", len(s.claims)+1),
		Title:   "Version: " + name,
		Kind:    preflight.KindSetup,
		Level:   preflight.Warn,
		Command: config.Command{Run: command, Dir: where.Dir, Env: where.Env, Timeout: versionTimeout},
		Judge:   q.judge,
	}
	// A program's remarks on standard error, as of a download, are no part of its version.
	if file != "" {
		q.claim.MaxStdout = maxVersion
	}
	s.questions[id] = q
	s.claims = append(s.claims, q.claim)
	return q
}
