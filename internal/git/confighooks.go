package git

import (
	"context"
	"errors"
	"slices"
)

// ConfiguredHook is a hook that git 2.54 and later take from hook.NAME.command and hook.NAME.event.
type ConfiguredHook struct{ Name, Command string }

// ConfiguredHooks lists those that this git runs for an event, in its order. All come before the hooks folder's.
func (r *Repo) ConfiguredHooks(ctx context.Context, event string) ([]ConfiguredHook, error) {
	settings, err := r.Settings()
	names := settings.subsections("hook", "event")
	if err != nil || len(names) == 0 {
		return nil, err
	}
	out, err := r.git.output(ctx, "hook", "list", "-z", event)
	// An older git has no such command, and ignores the settings.
	const usageError = 129
	if failure, ok := errors.AsType[*Error](err); saidNo(err) || ok && failure.Code == usageError {
		return nil, nil
	}
	var hooks []ConfiguredHook
	// The record of a hook that is disabled has a word before its name.
	for _, name := range records(out) {
		if slices.Contains(names, name) {
			hooks = append(hooks, ConfiguredHook{name, settings.Get("hook." + name + ".command")})
		}
	}
	return hooks, err
}
