package peers

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
)

// dropNeedlessPath takes node_modules off the PATH of a package manager, which finds that by itself.
func dropNeedlessPath(job *Job) {
	calls, isPlain := shell.Sequence(job.Run)
	findsItself := isPlain && len(calls) == 1 &&
		slices.Contains([]string{"npm", "npx", "pnpm", "yarn"}, calls[0].Words[0])
	if findsItself && job.Env["PATH"] == withNodePath(nil, job.Dir, job.Dir)["PATH"] {
		job.Env = maps.Clone(job.Env)
		delete(job.Env, "PATH")
	}
}

// withNodePath puts the programs of each node_modules from dir upwards on PATH, as npm does.
// A PATH that the caller's folder was given so is replaced.
func withNodePath(env map[string]string, callerDir, dir string) map[string]string {
	nodePath := func(dir string) string {
		folders := "${PWD}/node_modules/.bin:"
		for up := "${PWD}/.."; dir != "." && dir != "/" && path.Base(dir) != ".."; dir, up = path.Dir(dir), up+"/.." {
			folders += up + "/node_modules/.bin:"
		}
		return folders
	}
	added := map[string]string{}
	maps.Copy(added, env)
	added["PATH"] = nodePath(dir) + strings.TrimPrefix(cmp.Or(env["PATH"], "${PATH}"), nodePath(callerDir))
	return added
}
