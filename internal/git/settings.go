package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Setting is one line of git's configuration.
type Setting struct {
	// Scope is git's word for where it is set: system, global, local, worktree or command.
	Scope string
	// Key has its section and name in lower case.
	Key   string
	Value string
}

// Settings is git's configuration, weakest first.
type Settings []Setting

// Settings returns the configuration in force.
func (r *Repo) Settings() (Settings, error) { return r.settings() }

func (r *Repo) readSettings(ctx context.Context) (Settings, error) {
	git := r.git
	git.env = git.env.Without("GIT_CONFIG") // it redirects git config alone
	out, err := git.output(ctx, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return nil, err
	}
	var settings Settings
	for pair := range slices.Chunk(records(out), 2) {
		if len(pair) != 2 {
			return nil, malformed("config", pair[0])
		}
		settings = append(settings, parseSetting(pair[0], pair[1]))
	}
	return settings, nil
}

func parseSetting(scope, record string) Setting {
	key, value, hasValue := strings.Cut(record, "\n")
	if !hasValue {
		value = "true"
	}
	return Setting{scope, key, value}
}

// Find returns the setting that decides a key.
func (s Settings) Find(key string) (Setting, bool) {
	for _, setting := range slices.Backward(s) {
		if setting.Key == key {
			return setting, true
		}
	}
	return Setting{}, false
}

// Get returns a key's value, or "" if it is not set.
func (s Settings) Get(key string) string {
	setting, _ := s.Find(key)
	return setting.Value
}

// Remotes lists the names of the remotes.
func (s Settings) Remotes() []string { return s.subsections("remote", "url") }

func (s Settings) subsections(section, name string) []string {
	var found []string
	for _, setting := range s {
		rest, inSection := strings.CutPrefix(setting.Key, section+".")
		subsection, hasName := strings.CutSuffix(rest, "."+name)
		if inSection && hasName && !slices.Contains(found, subsection) {
			found = append(found, subsection)
		}
	}
	return found
}

// promisor names the remote that holds what a partial clone lacks, if any.
func (s Settings) promisor() string {
	for _, remote := range s.subsections("remote", "promisor") {
		if s.Get("remote."+remote+".promisor") == "true" {
			return remote
		}
	}
	return s.Get("extensions.partialclone")
}

// hooksOff returns the settings that silence the hooks folder, and each hook that the configuration defines.
func (s Settings) hooksOff() Settings {
	off := Settings{{Key: "core.hookspath", Value: devNull}}
	for _, name := range s.subsections("hook", "event") {
		off = append(off, Setting{Key: "hook." + name + ".enabled", Value: "false"})
	}
	return off
}

// Checkout returns the settings that decide which bytes a checkout writes.
func (s Settings) Checkout() Settings {
	return s.keep("filter.", "lfs.extension.", "core.autocrlf", "core.eol", "core.symlinks", "core.longpaths")
}

func (s Settings) keep(prefixes ...string) Settings {
	var kept Settings
	for _, setting := range s {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(setting.Key, prefix) }) {
			kept = append(kept, Setting{Key: setting.Key, Value: setting.Value})
		}
	}
	return kept
}

// ValuesIn lists the values that one config file itself gives a key.
func (r *Repo) ValuesIn(ctx context.Context, file, key string) ([]string, error) {
	out, err := r.git.output(ctx, "config", "--file", file, "-z", "--get-all", key)
	if saidNo(err) {
		return nil, nil
	}
	return records(out), err
}

// SetValuesIn makes these a key's values in one config file. With none, it unsets the key.
func (r *Repo) SetValuesIn(ctx context.Context, file, key string, values []string) error {
	old, err := r.ValuesIn(ctx, file, key)
	if err == nil && len(old) > 0 {
		err = r.git.run(ctx, "config", "--file", file, "--unset-all", key)
	}
	for _, value := range values {
		if err == nil {
			err = r.git.run(ctx, "config", "--file", file, "--add", "--", key, value)
		}
	}
	return err
}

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
