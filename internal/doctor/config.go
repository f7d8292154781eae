package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// checkConfig reads the file on disk, in the index and in HEAD. The later steps
// go by the staged one, which the next commit is judged under.
func (e *exam) checkConfig(ctx context.Context) {
	head, err := e.repo.Head()
	if e.failed(err) {
		return
	}
	var staged string
	if e.tree != "" {
		staged, err = subject.ConfigBlob(e.repo, e.tree)
	}
	if e.failed(err) {
		return
	}
	name := subject.ConfigOnDisk(e.repo)
	add := shell.Join("git", "add", name)
	if name != "" && e.repo.Ignored(ctx, name) {
		add = shell.Join("git", "add", "-f", name)
	}
	onDisk := e.readDisk(name)
	same := subject.SameOnDisk(e.repo, staged)
	var inForce subject.Source
	if staged != "" {
		inForce, err = subject.ReadConfig(ctx, e.repo, e.tree)
		e.config = inForce.Config
	}
	differing := inForce.DiffersOnDisk(e.repo)
	switch {
	case e.tree == "":
	case name == "" && staged == "":
		e.config = config.Default()
		e.add(Warning, "there is no "+config.FileName+", so only the built-in checks run", "preflight init")
	case staged == "":
		e.config = onDisk
		e.add(Fault, name+" is on disk but not in the index, so its criteria do not run", add)
	case !same:
		fix := add + ", or git restore " + name
		if name == "" {
			fix = "git restore " + config.FileName
		}
		e.add(Warning, "the file on disk is not in force: it differs from the staged one", fix)
	}
	if fault, ok := errors.AsType[*config.Error](err); ok &&
		slices.Contains(differing, cmp.Or(fault.File, config.FileName)) {
		e.invalid(err, " (as staged)", "stage a fixed file")
	} else {
		e.invalid(err, "", "")
	}
	if head.Commit != "" {
		committed, err := subject.ReadConfig(ctx, e.repo, head.Commit)
		if committed.Blob == "" || committed.Blob != staged || !slices.Equal(committed.Included, inForce.Included) {
			e.invalid(err, " (in HEAD, which a push is judged by)", "commit a fixed file")
		}
	}
	e.checkIncluded(ctx, inForce, differing)
	e.checkReplacedChecks()
	e.checkFileLists()
	switch {
	case e.config == nil || staged == "":
	case len(e.config.Criteria)+len(e.config.MessageCriteria) == 0 && len(e.config.Plans.Files) == 0:
		e.add(Warning, config.FileName+" has no criteria, so only the built-in checks run",
			"preflight init --print suggests some")
	default:
		commands := len(e.config.Criteria) + len(e.config.MessageCriteria)
		e.ok("%s is valid, with %s to pass", config.FileName, words.Count(commands, "command"))
	}
}

func (e *exam) readDisk(name string) *config.Config {
	if name == "" {
		return nil
	}
	data, err := textfile.ReadStart(filepath.Join(e.repo.Root, name), config.MaxSize+1)
	if err != nil {
		e.add(Fault, err.Error(), "make "+name+" a file that you can read")
		return nil
	}
	parsed, err := config.Parse(data)
	e.invalid(err, "", "")
	return parsed
}

func (e *exam) invalid(err error, where, then string) {
	fault, ok := errors.AsType[*config.Error](err)
	switch {
	case !ok:
		e.failed(err)
	case then == "":
		e.add(Fault, fault.Error(), fault.Hint)
	default:
		e.add(Fault, fault.Error()+where, then+": "+fault.Hint)
	}
}

// checkReplacedChecks finds the settings of a stock check whose place a criterion has taken.
func (e *exam) checkReplacedChecks() {
	if e.config == nil {
		return
	}
	for _, check := range preflight.Checks() {
		settings := e.config.Checks[check]
		if !slices.Contains(e.config.BuiltIn(), check) && len(settings.Levels)+len(settings.Exclude) > 0 {
			const noEffect = "[checks.%s] has no effect, since a criterion with that id takes the check's place"
			message := fmt.Sprintf(noEffect, check)
			e.add(Warning, message, "give the criterion another id to run both, or remove the table")
		}
	}
}

// checkFileLists finds the criteria that no change to the present files would run.
func (e *exam) checkFileLists() {
	if e.config == nil || len(e.files) == 0 {
		return
	}
	for _, c := range e.config.Criteria {
		if len(c.Files) > 0 && len(e.files.Matching(c.Files.MatchFile)) == 0 {
			e.add(Warning, claimid.Whole(c.ID)+" has no file to judge in "+words.List(c.Files),
				"correct its files, unless they are yet to come; *.py is for one folder, and **/*.py for all")
		}
	}
}
