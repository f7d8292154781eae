package scaffold

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/peers"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// usesProject reports whether a job may need what a project's set-up installs.
func (c *movedJob) usesProject(p *project) bool {
	programs := programsOf[p.toolchain]
	if p.setup == nil || programs == nil {
		return false
	}
	isNear := within(p.dir, c.Dir) || strings.Contains(c.reach, p.dir)
	return isNear && programs().MatchString(c.reach+"\n"+c.Env["PATH"])
}

var (
	programsOf = map[string]func() *regexp.Regexp{
		nodeToolchain: words.Pattern(`\b(npm|npx|pnpm|pnpx|yarn|bunx?|node|node_modules|turbo)\b`),
		"Python":      words.Pattern(`\b(uv|poetry) run\b|\.venv/`),
		"Ruby":        words.Pattern(`\bbundle exec\b|(^|\s|\./)bin/(rubocop|rspec|rails|rake)\b`),
	}
	// needsPackages finds a program that runs what is installed.
	needsPackages = words.Pattern(`\b(?:(bun)x?|(bundle) exec|(poetry|pipenv|pdm) run|vendor/bin)\b`)
)

func (m *moved) uses(p *project) bool {
	return slices.ContainsFunc(m.criteria, func(c *movedJob) bool { return c.usesProject(p) })
}

func (t *tree) giveSetups(job *movedJob, projects []*project) {
	lacking := needsPackages().FindStringSubmatch(job.reach)
	for _, p := range projects {
		if job.usesProject(p) {
			job.setups = append(job.setups, p.setups...)
			env := map[string]string{}
			maps.Copy(env, p.env)
			maps.Copy(env, job.Env)
			job.Env = env
			if lacking != nil && p.requires[cmp.Or(lacking[1:]...)] != "" {
				lacking = nil
			}
		}
	}
	job.setups = sorted(job.setups)
	if lacking != nil {
		t.note("%q uses %s, and the snapshot has no installed packages; add a set-up for them", job.title, lacking[0])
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
