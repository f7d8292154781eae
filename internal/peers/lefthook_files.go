package peers

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

var (
	filesPlaceholder = words.Pattern(`\{(staged_|push_|all_)?files\}`)
	listsChanges     = words.Pattern(`^git (--no-pager )?diff(-tree|-index)? `)
	inlineScript     = words.Pattern(`^((?:ba|z)?sh -[a-z]*c) '([^']*)'$`)
	evaluates        = words.Pattern(`\s-[a-z]*[ce]\s|\beval\b`)
)

// selectFiles carries over the job's filters, and the placeholders that stand for files.
func (h *lefthookHook) selectFiles(from lefthookJob, job *Job) error {
	included, excluded, err := h.readFilters(from)
	if err != nil {
		return err
	}
	marks := slices.Compact(slices.Sorted(slices.Values(filesPlaceholder().FindAllString(job.Run, -1))))
	if len(marks) > 1 {
		return errors.New("it takes two lists of files")
	}
	mark := strings.Join(marks, "")
	if from.Script != "" && mark == "" {
		return nil // a script runs whatever has changed
	}
	lists := map[string]string{
		"{all_files}": "git -c core.quotePath=false ls-files --full-name", "{files}": from.Files, "": from.Files,
		"{staged_files}": "git -c core.quotePath=false diff --cached --name-only --diff-filter=ACMR",
	}
	listing := strings.TrimSpace(lists[mark])
	hasChanges := h.name == PreCommit || h.name == PrePush
	switch {
	case hasChanges && (mark == "{staged_files}" || mark == "{push_files}"):
	case hasChanges && listsChanges().MatchString(listing):
		h.leave("%s gets the changed files in place of those of: %s", job.Label(), listing)
	case listing != "":
		h.passListed(from, job, mark, listing, included, excluded)
		return nil
	case mark != "":
		return fmt.Errorf("nothing can stand for %s there", mark)
	case !hasChanges || len(included)+len(excluded) == 0 && job.Dir == ".":
		return nil
	}
	return h.passChanged(from, job, mark, included, excluded)
}

func (h *lefthookHook) readFilters(from lefthookJob) (included, excluded []pattern, err error) {
	d := gobwas
	if h.config.GlobMatcher == "doublestar" {
		d = globstar
	}
	if included, err = readGlobs(d, from.Glob); err != nil {
		return nil, nil, fmt.Errorf("its glob is %s, and %w", strings.Join(from.Glob, " "), err)
	}
	excluded, err = readGlobs(d, from.Exclude)
	if len(from.Exclude) == 1 && looksLikeRegexp().MatchString(from.Exclude[0]) {
		excluded, err = readRegexp(from.Exclude[0]) // as lefthook 1 reads it
	}
	if err != nil {
		return nil, nil, fmt.Errorf("it excludes %s, and %w", strings.Join(from.Exclude, " "), err)
	}
	return included, excluded, nil
}

var looksLikeRegexp = words.Pattern(`^\^|\$$|\||\\\.`)

// passChanged makes the job one for the changed files.
func (h *lefthookHook) passChanged(from lefthookJob, job *Job, mark string, included, excluded []pattern) error {
	if len(included) == 0 {
		included = []pattern{{anyText}}
	}
	var inRoot []pattern
	for _, p := range included {
		for _, rest := range p.inFolder(job.Dir) {
			inRoot = append(inRoot, slices.Concat(below(job.Dir), h.anyCase(rest)))
		}
	}
	job.Files, job.Binary = globsOf(inRoot, excluded), !slices.Contains(from.FileTypes, "text")
	if job.Files == nil {
		return errors.New("its glob can match no file")
	}
	for _, kind := range from.FileTypes {
		if kind != "text" && kind != "not symlink" {
			return fmt.Errorf("files cannot select by the type %q", kind)
		}
	}
	if mark == "" {
		return nil
	}
	job.Run = strings.ReplaceAll(job.Run, mark, shell.FilesMark)
	switch script := inlineScript().FindStringSubmatch(job.Run); {
	case shell.CheckFiles(job.Run) == nil:
	case script != nil:
		inner := shell.WithParameter(script[2], shell.FilesMark, "$@")
		job.Run = script[1] + " " + shell.Quote(inner) + " sh " + shell.FilesMark
	case evaluates().MatchString(job.Run):
		return errors.New("the files' names would be read as code")
	default:
		job.Run = shell.WithParameter(job.Run, shell.FilesMark, "$@")
		job.Prepend("set -- " + shell.FilesMark)
	}
	return nil
}

// anyCase ignores letter case as lefthook does. To keep the glob legible, a name
// with no wildcard stays as it is, unless the repository spells it in another way too.
func (h *lefthookHook) anyCase(p pattern) (folded pattern) {
	for len(p) > 0 {
		end := slices.Index(append(slices.Clip(p), slash), slash)
		name := p[:end]
		if len(name) > 0 && name[0] == anyDepth {
			folded, name = append(folded, anyDepth), name[1:]
		}
		if text := name.String(); strings.ContainsAny(text, "*?[") || h.spellsOtherwise(text) {
			name = name.anyCase()
		}
		next := min(end+1, len(p))
		folded, p = slices.Concat(folded, name, p[end:next]), p[next:]
	}
	return folded
}

func (h *lefthookHook) spellsOtherwise(name string) bool {
	for _, file := range h.Files {
		for other := range strings.SplitSeq(file, "/") {
			if other != name && strings.EqualFold(other, name) {
				return true
			}
		}
	}
	return false
}

// passListed makes the job one for the files that a command lists.
func (h *lefthookHook) passListed(from lefthookJob, job *Job, mark, listing string, included, excluded []pattern) {
	filters := []string{`printf '%s\n' "$listed"`}
	if len(included) > 0 {
		filters = append(filters, "grep -iE "+shell.Quote(expression(included)))
	}
	if len(excluded) > 0 {
		filters = append(filters, "grep -vE "+shell.Quote(expression(excluded)))
	}
	if job.Dir != "." {
		filters = append(filters, "grep -E "+shell.Quote("^"+regexp.QuoteMeta(job.Dir)+"/"),
			fmt.Sprintf("cut -d/ -f%d-", depth(below(job.Dir))+1))
	}
	if len(from.FileTypes) > 0 {
		h.leave("%s gets files of every type; it had %s", job.Label(), strings.Join(from.FileTypes, ", "))
	}
	pipeline := strings.Join(filters, " | ")
	if mark == "" {
		job.Prepend("listed=$("+listing+")", pipeline+" | grep -q . || exit 0")
		return
	}
	command := shell.Quote(shell.WithParameter(job.Run, mark, "$@"))
	const forEach = ` | sed '/^$/d; s|^-|./-|' | tr '\n' '\0' | xargs -0 -r sh -c `
	job.Run = "listed=$(" + listing + ")\n" + pipeline + forEach + command + " sh"
}
