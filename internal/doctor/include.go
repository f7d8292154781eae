package doctor

import (
	"context"
	"fmt"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
)

// checkIncluded looks for the files below the root whose criteria do not run.
func (e *exam) checkIncluded(ctx context.Context, inForce subject.Source, differing []string) {
	if e.config == nil {
		return
	}
	for _, glob := range inForce.Unmatched {
		const fix = "correct or remove the glob, or git add the file"
		e.add(Warning, "include matches no "+config.FileName+": "+glob, fix)
	}
	for _, file := range e.files.Matching(subject.IsNestedConfig) {
		name := subject.ConfigPath(file.Path)
		if !e.config.Include.Match(name) && !e.config.Include.Excludes(name) && file.ID != inForce.Blob {
			const include = "add %q to include in the %s at the root, or %q to leave it out"
			fix := fmt.Sprintf(include, name, config.FileName, "!"+name)
			e.add(Warning, file.Path+" is not included, so its criteria do not run", fix)
		}
	}
	for _, file := range differing {
		if file != config.FileName {
			fix := shell.Join("git", "add", file) + ", or " + shell.Join("git", "restore", file)
			e.add(Warning, file+" on disk is not in force: it differs from the staged one", fix)
		}
	}
	if inForce.Config == nil || len(inForce.Include) == 0 {
		return
	}
	if e.repo.Root != "" {
		status, err := e.repo.Status(ctx)
		e.failed(err)
		for _, file := range inForce.NeverAdded(status) {
			const notStaged = " is on disk but not in the index, so its criteria do not run"
			e.add(Warning, file+notStaged, shell.Join("git", "add", file))
		}
	}
	if len(inForce.Included) > 0 {
		var names []string
		for _, entry := range inForce.Included {
			names = append(names, entry.Path)
		}
		e.ok("it includes %s", words.List(names))
	}
}
