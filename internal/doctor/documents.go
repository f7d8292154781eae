package doctor

import (
	"context"
	"errors"
	"reflect"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/claims/plan"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// checkPlans reads the staged plans as the hooks do.
func (e *exam) checkPlans(context.Context) {
	if e.config == nil || len(e.config.Plans.Files) == 0 || e.unchecked() {
		return
	}
	plans, tasks := plan.Watched(e.files, e.config.Plans.Files), 0
	if len(plans) == 0 {
		e.add(Fault, "no staged file matches "+words.List(e.config.Plans.Files)+", so no plan is watched",
			"git add the plans, or fix files under [plans]")
		return
	}
	for _, file := range plans {
		if !file.IsFile() {
			e.add(Warning, file.Path+" is a symlink or a submodule, which the hooks do not follow",
				"list the plan itself under [plans]")
			continue
		}
		read, unreadable, err := plan.ReadIn(e.repo, file, plan.Among(e.files))
		if e.failed(err) {
			return
		}
		if fault, ok := errors.AsType[*preflight.Error](unreadable); ok {
			e.add(Fault, file.Path+": "+fault.Message, fault.Hint)
			continue
		}
		tasks += len(read.Tasks)
		if len(read.Tasks) == 0 {
			e.add(Warning, "no task was found in "+file.Path+", so nothing there is watched", plan.NoTasksHint)
		}
		if read.Unread != "" {
			e.add(Warning, file.Path+": "+read.Unread, plan.UnreadHint)
		}
		for _, note := range read.MapNotes() {
			e.add(Warning, note, "preflight sweep "+file.Path+" --list shows the tasks")
		}
	}
	if tasks > 0 {
		e.ok("the hooks watch %s in %s", words.Count(tasks, "task"), words.Count(len(plans), "file"))
	}
}

// checkAudit looks for the audit's documents, if the configuration speaks of it.
func (e *exam) checkAudit(context.Context) {
	if e.config == nil || reflect.DeepEqual(e.config.Audit, config.Default().Audit) {
		return
	}
	files, err := spec.Inventory(e.repo.Root, &e.config.Audit, func(string) bool { return false })
	if !e.failed(err) {
		e.ok("found %s", words.Count(len(files), "document"))
	}
}
