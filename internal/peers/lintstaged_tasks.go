package peers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

func (r *reader) lintStagedTasks(call *lintStagedCall, file, dir string, taken []pattern) ([]*Job, error) {
	config, err := r.lintStagedConfig(file)
	if err != nil {
		return nil, err
	}
	if config == nil || config.Kind != yaml.MappingNode {
		return nil, errors.New("it is not a table of globs")
	}
	var jobs []*Job
	for entry := range slices.Chunk(config.Content, 2) {
		glob := entry[0].Value
		included, excluded, err := readLintStagedGlob(glob, dir)
		if err != nil {
			return nil, fmt.Errorf("the glob %s: %w", glob, err)
		}
		tasks, err := tasksOf(entry[1], false, 0)
		if err != nil {
			return nil, fmt.Errorf("the glob %s: %w", glob, err)
		}
		files := globsOf(included, append(excluded, taken...))
		if files == nil {
			r.leave("%s: the glob %s can match no file", file, glob)
			continue
		}
		for _, task := range tasks {
			if task.command == "git add" { // autofix does that
				continue
			}
			job := &Job{
				Source: file, Hook: PreCommit, Name: task.command, Dir: dir, Files: files, Binary: true, Edits: Staged,
				Env:   withNodePath(call.caller.Env, call.caller.Dir, dir),
				After: call.caller.After, Off: call.caller.Off,
			}
			if call.fails {
				job.Edits = Blocked
			}
			if err := task.write(job, call.shell); err != nil {
				return nil, err
			}
			jobs = append(jobs, job)
		}
	}
	return jobs, nil
}

type task struct {
	command string
	// fromFunction is set if the files are not appended.
	fromFunction bool
}

func tasksOf(node *yaml.Node, fromFunction bool, depth int) ([]task, error) {
	switch {
	case node.Kind == yaml.AliasNode && depth < 3:
		return tasksOf(node.Alias, fromFunction, depth+1)
	case node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str" && strings.TrimSpace(node.Value) != "":
		return []task{{strings.TrimSpace(node.Value), fromFunction}}, nil
	case node.Kind != yaml.SequenceNode || depth > 3 || len(node.Content) > maxPatterns/8:
		return nil, errors.New("its value is not a command or a list of them")
	}
	var tasks []task
	for _, item := range node.Content {
		more, err := tasksOf(item, fromFunction || node.Tag == functionTag, depth+1)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, more...)
	}
	return tasks, nil
}

func (t task) write(job *Job, inShell bool) error {
	job.Run = t.command
	if !inShell {
		var args []string
		for _, match := range argument().FindAllStringSubmatch(t.command, -1) {
			word := match[0]
			if strings.ContainsAny(word[:1], `"'`) {
				word = match[1] + match[2]
			}
			if word != shell.FilesMark || !t.fromFunction {
				word = quote(word)
			}
			args = append(args, word)
		}
		job.Run = strings.Join(args, " ")
	}
	if !t.fromFunction {
		job.Run += " " + shell.FilesMark
	}
	if err := shell.CheckFiles(job.Run); err != nil {
		return fmt.Errorf("the task %s %w", t.command, err)
	}
	if changesFolder().MatchString(t.command) && shell.TakesFiles(job.Run) {
		job.Run = strings.ReplaceAll(job.Run, shell.FilesMark, `"$@"`)
		job.Prepend(`for file in {files}; do set -- "$@" "$PWD/$file"; done`)
	}
	return nil
}

var plainFlag = words.Pattern(`^-[\w-]+=[\w./,:@+-]*$`)

// quote is as [shell.Quote], but leaves --flag=value as people write it.
func quote(word string) string {
	if plainFlag().MatchString(word) {
		return word
	}
	return shell.Quote(word)
}

// readLintStagedGlob reads a glob of a configuration whose tasks run in dir.
func readLintStagedGlob(glob, dir string) (included, excluded []pattern, err error) {
	start := below(dir)
	if !strings.Contains(glob, "/") {
		start = append(start, anyDepth) // it is matched against a file's name alone
	}
	read := func(glob string) []pattern {
		patterns, failure := readGlob(picomatch, strings.TrimPrefix(glob, "./"))
		err = cmp.Or(err, failure)
		patterns, _ = product([]pattern{start}, patterns)
		return patterns
	}
	switch group := negatedGroup().FindStringSubmatch(glob); {
	case strings.HasPrefix(glob, "../"):
		err = errors.New("it leads out of its folder")
	case group != nil:
		// picomatch looks ahead to the name's end only in these cases.
		end := "*" + group[3]
		if group[3] == "" || strings.Contains(group[2], "*") && strings.HasPrefix(group[3], ".") {
			end = group[3]
		}
		included, excluded = read(group[1]+"@(*)"+group[3]), read(group[1]+"@("+group[2]+")"+end)
	case strings.HasPrefix(glob, "!") && !strings.HasPrefix(glob, "!("):
		included, excluded = []pattern{append(below(dir), anyText)}, read(glob[1:])
	default:
		included = read(glob)
	}
	return included, excluded, err
}
