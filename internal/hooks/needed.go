package hooks

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
)

// extraFor lists the hooks that a configuration needs besides [Names]. Only those are
// installed, so that git starts nothing for a hook that a project does not use.
func extraFor(settings *config.Config) []Name {
	return slices.DeleteFunc(optionalNames(), func(name Name) bool {
		judges := name == CommitMsg && (len(settings.MessageCriteria) > 0 || settings.TestsNeedMessage())
		return !judges && len(settings.HookCommands(string(name))) == 0
	})
}

// NoticeMissing warns of the hooks that a target's configuration needs, and
// that git would not run. Where no hook calls preflight, as in CI, it is silent.
func NoticeMissing() engine.Source {
	notice := func(ctx context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
		needed := extraFor(scope.Target.Config.Config)
		if len(needed) == 0 || scope.Repo.Root == "" {
			return nil, nil
		}
		folder, err := OpenFolder(ctx, scope.Repo)
		if err != nil {
			return nil, err
		}
		callsUs := func(name Name) bool { return folder.callsUs(ctx, name) }
		missing := slices.DeleteFunc(needed, callsUs)
		if len(missing) > 0 && slices.ContainsFunc(Names(), callsUs) {
			const note = "%s needs a hook that is not installed: %s; run preflight install"
			scope.Notice("hooks", note, config.FileName, joinNames(missing))
		}
		return nil, nil
	}
	return engine.Source{IDs: plainHooks, Claims: notice}
}

// hasMessageHook reports whether git's commit-msg hook calls us.
func hasMessageHook(ctx context.Context, repo *git.Repo) bool {
	folder, err := OpenFolder(ctx, repo)
	return err == nil && folder.callsUs(ctx, CommitMsg)
}

// plainHooks lists the hooks of [hooks], which PREFLIGHT_SKIP may name.
func plainHooks(settings *config.Config) (names []string) {
	for _, hook := range settings.Hooks {
		names = append(names, hook.Name)
	}
	return names
}

// callsUs reports whether git runs a hook, and that hook or its manager's settings name preflight for it.
// doctor looks more closely.
func (f *Folder) callsUs(ctx context.Context, name Name) bool {
	configured, _ := f.repo.ConfiguredHooks(ctx, string(name))
	if slices.ContainsFunc(configured, func(hook git.ConfiguredHook) bool { return CallsGate(hook.Command, name) }) {
		return true
	}
	file := filepath.Join(f.Dir, string(name))
	if !Runnable(file) {
		return false
	}
	if f.Installed(name) {
		return Runnable(f.Path(name)) && f.Serves(name)
	}
	link, _ := os.Readlink(file)
	text := link + "\n" + string(f.Start(name))
	if manager := f.Manager(); manager != nil {
		text += manager.Settings(f.repo.Root, name)
	}
	return CallsGate(text, name)
}

var comment = words.Pattern(`(?m)(^|\s)#.*$`)

// WithoutComments takes the comments out of a script, or out of a manager's settings.
func WithoutComments(text string) string { return comment().ReplaceAllString(text, "") }

// CallsGate reports whether a script or a manager's settings run the whole gate for a hook.
func CallsGate(text string, name Name) bool {
	program := name
	if name == PreMergeCommit {
		program = PreCommit
	}
	call := fmt.Sprintf(`preflight(["']?\s+hook\s+%s|-%s)\b`, name, program)
	return regexp.MustCompile(call).MatchString(WithoutComments(text))
}
