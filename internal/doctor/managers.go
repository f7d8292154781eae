package doctor

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/peers"
	"github.com/preflight/preflight/internal/textfile"
)

// table is a mapping in a hook manager's settings.
type table = map[string]any

const printedLines = "preflight install prints the lines to use"

// settings reads a manager's files, each laid over those before it.
func (e *exam) settings(files []string) (all table) {
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(e.repo.Root, file))
		if one, err := peers.Decode(file, string(textfile.Decode(data))); err == nil {
			all = peers.Merge(all, one)
		}
	}
	return all
}

// tables lists the mappings in a list, or among a mapping's values.
func tables(value any) []table {
	items, _ := value.([]any)
	named, _ := value.(table)
	for _, key := range slices.Sorted(maps.Keys(named)) {
		items = append(items, named[key])
	}
	var found []table
	for _, item := range items {
		if t, ok := item.(table); ok {
			found = append(found, t)
		}
	}
	return found
}

// lefthookJobs lists the jobs of a hook or a group, each with the settings that it inherits.
func lefthookJobs(parent, inherited table) []table {
	var jobs []table
	for _, own := range append(tables(parent["commands"]), tables(parent["jobs"])...) {
		job := maps.Clone(inherited)
		maps.Copy(job, own)
		if group, ok := own["group"].(table); ok {
			jobs = append(jobs, lefthookJobs(group, job)...)
		} else {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// lefthookFlaw says why a hook under lefthook may pass although preflight would fail.
func lefthookFlaw(settings table, name hooks.Name) hookFault {
	flaw := hookFault{Fault, "lefthook's settings name preflight, but not in a job of this hook", printedLines}
	section, _ := settings[string(name)].(table)
	for _, job := range lefthookJobs(section, section) {
		if run, _ := job["run"].(string); calls(run, name) {
			flaw = jobFlaw(job, run, name)
			if flaw.status == "" {
				break
			}
		}
	}
	return flaw
}

// restagingFlaw is for a lefthook that does not call preflight after its pre-commit jobs.
func restagingFlaw(settings table) hookFault {
	const fix = "add the prepare-commit-msg lines that preflight install prints, and run lefthook install"
	section, _ := settings[string(hooks.PreCommit)].(table)
	jobs := slices.Concat(lefthookJobs(section, section), tables(section["scripts"]))
	switch {
	case slices.ContainsFunc(jobs, func(job table) bool { return job["stage_fixed"] == true }):
		const why = "lefthook stages the fixes of stage_fixed after preflight has run, so they are not judged"
		return hookFault{Fault, why, fix}
	case len(jobs) > 1:
		return hookFault{Warning, "what another job of lefthook's stages after preflight has run is not judged", fix}
	}
	return hookFault{}
}

func jobFlaw(job table, run string, name hooks.Name) hookFault {
	flaws := []hookFault{scriptFlaw(run, name, false)}
	add := func(status Status, why string) {
		flaws = append(flaws, hookFault{status, "lefthook's job for preflight " + why, printedLines})
	}
	for _, key := range []string{"glob", "exclude", "file_types", "root"} {
		if job[key] != nil {
			add(Fault, "has "+key+", so it is skipped when no file matches")
		}
	}
	if job["skip"] == true {
		add(Fault, "has skip: true")
	}
	if name == hooks.PrePush && job["use_stdin"] != true {
		add(Fault, "lacks use_stdin: true, so it sees no ref to judge")
	}
	for _, key := range []string{"skip", "only", "exclude_tags"} {
		if _, isSwitch := job[key].(bool); job[key] != nil && !isSwitch {
			add(Warning, "has "+key+", so it may not run")
		}
	}
	takesFiles := name == hooks.PreCommit || name == hooks.PrePush
	if takesFiles && (job["files"] == nil || !strings.Contains(run, "{files}")) {
		add(Warning, "lacks files and {files}, so it is skipped when lefthook sees no changed file")
	}
	return worst(flaws...)
}

// pluginFlaw says why pre-commit or prek would skip the gate for a hook, or change the commit after it.
func pluginFlaw(settings table, name hooks.Name) (flaw hookFault) {
	var entries []table
	for _, repo := range tables(settings["repos"]) {
		entries = append(entries, tables(repo["hooks"])...)
	}
	for i, entry := range entries {
		if id, _ := entry["id"].(string); !hooks.CallsGate(id, name) {
			continue
		}
		switch {
		case leavesOut(entry["stages"], name):
			const why = "the stages of preflight's entry leave this hook out"
			flaw = hookFault{Fault, why, "remove stages from that entry"}
		case entry["always_run"] == false:
			const why = "preflight's entry is skipped when no file matches"
			flaw = hookFault{Fault, why, "remove always_run from that entry"}
		case name == hooks.PreCommit && hasLaterHook(entries, i, settings["default_stages"]):
			const fix = "list preflight last, with the highest priority if any is set"
			return hookFault{Warning, "what a later hook stages is not judged", fix}
		default:
			return hookFault{}
		}
	}
	return flaw
}

// leavesOut reports whether a list of stages is set, and lacks a hook under both of its names.
func leavesOut(stages any, name hooks.Name) bool {
	list, limited := stages.([]any)
	older := strings.TrimPrefix(string(name), "pre-")
	return limited && !slices.Contains(list, any(string(name))) && !slices.Contains(list, any(older))
}

// hasLaterHook reports whether another project's hook may run at commit after one entry, or beside it.
func hasLaterHook(entries []table, ours int, defaultStages any) bool {
	// prek runs by priority, which is an entry's place unless it is set.
	priority := func(i int) int {
		if set, ok := entries[i]["priority"].(int); ok {
			return set
		}
		return i
	}
	for i, entry := range entries {
		id, _ := entry["id"].(string)
		stages, isSet := entry["stages"]
		if !isSet {
			stages = defaultStages
		}
		isOther := i != ours && !strings.HasPrefix(id, "preflight")
		if isOther && !leavesOut(stages, hooks.PreCommit) && priority(i) >= priority(ours) {
			return true
		}
	}
	return false
}
