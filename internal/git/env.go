package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/proc"
)

// localVariables tie a process to one repository; a test keeps them in step
// with git rev-parse --local-env-vars.
var localVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT",
	"GIT_OBJECT_DIRECTORY", "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE",
	"GIT_INDEX_FILE", "GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_PREFIX",
	"GIT_INTERNAL_SUPER_PREFIX", "GIT_SHALLOW_FILE", "GIT_COMMON_DIR",
}

// hookVariables would make a run in a hook differ from a manual one.
var hookVariables = []string{
	"GIT_AUTHOR_*", "GIT_EDITOR", "GIT_REFLOG_ACTION", "GITHEAD_*", "GIT_EXEC_PATH", "GIT_CHERRY_PICK_HELP",
	"GIT_CONFIG_KEY_*", "GIT_CONFIG_VALUE_*", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH",
}

// outputVariables change what git reads or prints.
var outputVariables = []string{
	"GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF", "GIT_ATTR_SOURCE", "GIT_FLUSH", "LANGUAGE",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Detach removes from an environment whatever leads to the user's repository
// and whatever only a hook has. Inherited, GIT_INDEX_FILE lets a command
// overwrite the user's index, and GIT_DIR lets git init turn their repository bare.
func Detach(env proc.Env) proc.Env {
	// git puts its own folder in front of a hook's PATH.
	if execPath := env.Get("GIT_EXEC_PATH"); execPath != "" {
		path := env.Get("PATH")
		for prefix := execPath + string(filepath.ListSeparator); strings.HasPrefix(path, prefix); {
			path = path[len(prefix):]
		}
		if _, found := env.With("PATH", path).LookPath("git", ""); found {
			env = env.With("PATH", path)
		}
	}
	return env.Without(localVariables...).Without(hookVariables...)
}

// Unbind removes from an environment whatever leads to one repository. Unlike
// [Detach] it keeps the user's settings and identity, for work in their own folders.
func Unbind(env proc.Env) proc.Env {
	isSetting := func(name string) bool { return strings.HasPrefix(name, "GIT_CONFIG_") }
	places := slices.DeleteFunc(slices.Clone(localVariables), isSetting)
	return env.Without(places...).Without("GIT_NAMESPACE", "GIT_QUARANTINE_PATH")
}

// predictable is the environment of our own calls.
func predictable(env proc.Env) proc.Env {
	return env.Without(outputVariables...).
		With("LC_ALL", "C").
		With("GIT_OPTIONAL_LOCKS", "0").    // or status rewrites the user's index
		With("GIT_NO_REPLACE_OBJECTS", "1") // a push sends the real objects
}

// isolated is the environment of calls in a snapshot, which no outside setting reaches.
func isolated(env proc.Env) proc.Env {
	return predictable(Detach(env)).Without("GIT_LFS_SKIP_SMUDGE", "GIT_INDEX_VERSION").
		With("GIT_CONFIG_GLOBAL", devNull).With("GIT_CONFIG_NOSYSTEM", "1").With("GIT_ATTR_NOSYSTEM", "1")
}
