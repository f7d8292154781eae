package scaffold

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/peers"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// usesProject reports whether a job may need what a project's set-up installs.
func (c *movedJob) usesProject(p *project) bool {
	programs := map[string]func() *regexp.Regexp{nodeToolchain: nodeProgram, "Python": pythonProgram}[p.toolchain]
	if p.setup == nil || programs == nil {
		return false
	}
	isNear := within(p.dir, c.Dir) || strings.Contains(c.reach, p.dir)
	return isNear && programs().MatchString(c.reach+"\n"+c.Env["PATH"])
}

var (
	nodeProgram   = words.Pattern(`\b(npm|npx|pnpm|pnpx|yarn|node|node_modules|turbo)\b`)
	pythonProgram = words.Pattern(`\b(uv|poetry) run\b|\.venv/`)
	otherPackages = words.Pattern(`\b(bunx?|bundle exec|poetry run|pipenv run|pdm run|vendor/bin)\b`)
)

func (m *moved) uses(p *project) bool {
	return slices.ContainsFunc(m.criteria, func(c *movedJob) bool { return c.usesProject(p) })
}

func (t *tree) giveSetups(job *movedJob, projects []*project) {
	program := otherPackages().FindString(job.reach)
	for _, p := range projects {
		if job.usesProject(p) {
			job.setups = append(job.setups, p.setups...)
			if installer, _, _ := strings.Cut(program, " "); p.requires[installer] != "" {
				program = ""
			}
		}
	}
	job.setups = sorted(job.setups)
	if program != "" {
		t.note("%q uses %s, and the snapshot has no installed packages; add a set-up for them", job.title, program)
	}
}

// dropDoubles takes out the checks of a project whose work a moved job does.
func (t *tree) dropDoubles(p *project, m *moved) {
	if len(m.criteria) > 0 { // a team with a runner has chosen its formatters
		p.checks = slices.DeleteFunc(p.checks, func(c check) bool { return c.files != nil })
	}
	// A build stays while a check after it needs what it makes.
	isNeeded := false
	for i, c := range slices.Backward(p.checks) {
		doneBy := regexp.MustCompile("(?m)" + c.doneBy) // made of our own words
		at := slices.IndexFunc(m.criteria, func(job *movedJob) bool {
			isNear := within(job.Dir, cmp.Or(c.dir, p.dir)) && (job.Dir == p.dir || strings.Contains(job.reach, p.dir))
			isPartial := c.claim == testsPass && job.Hook == peers.PreCommit && shell.TakesFiles(job.Run)
			return isNear && !isPartial && !job.Off && job.Hook != peers.CommitMsg && doneBy.MatchString(job.reach)
		})
		switch {
		case at < 0:
			isNeeded = true
			continue
		case !c.prepares || !isNeeded:
		case m.criteria[at].Files == nil && !m.criteria[at].fixes:
			p.movedBuild = m.criteria[at].title
		default:
			continue
		}
		p.checks = slices.Delete(p.checks, i, i+1)
	}
}
