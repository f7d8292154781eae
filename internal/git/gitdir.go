package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"
)

// writeGitDir writes a git dir that borrows the repository's objects and has its hooks off.
func (r *Repo) writeGitDir(dir string, extra Settings) error {
	config, err := r.borrowedConfig(extra)
	if err != nil {
		return err
	}
	for _, sub := range []string{"objects/info", "refs/heads", "refs/tags", "hooks", "info"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o700); err != nil {
			return err
		}
	}
	shallow, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	switch {
	case err == nil:
		err = os.WriteFile(filepath.Join(dir, "shallow"), shallow, 0o600)
	case errors.Is(err, fs.ErrNotExist):
		err = os.RemoveAll(filepath.Join(dir, "shallow"))
	}
	alternate := filepath.ToSlash(r.objectsDir)
	if strings.Contains(alternate, "\n") {
		alternate = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(alternate) + `"`
	}
	return errors.Join(err,
		rewrite(filepath.Join(dir, "config"), config),
		rewrite(filepath.Join(dir, "objects/info/alternates"), []byte(alternate+"\n")))
}

// rewrite spares a file that is already right, since ext4 flushes one that is written over.
func rewrite(file string, content []byte) error {
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, content) {
		return nil
	}
	return os.WriteFile(file, content, 0o600)
}

func (r *Repo) borrowedConfig(extra Settings) ([]byte, error) {
	user, err := r.Settings()
	if err != nil {
		return nil, err
	}
	lfs := user.Get("lfs.storage")
	if lfs == "" {
		lfs = "lfs"
	}
	if !filepath.IsAbs(lfs) {
		lfs = filepath.Join(r.CommonDir, lfs)
	}
	own := Settings{
		{Key: "core.repositoryformatversion", Value: "1"},
		{Key: "extensions.objectformat", Value: r.format},
		{Key: "core.filemode", Value: strconv.FormatBool(runtime.GOOS != "windows")},
		{Key: "core.hookspath", Value: os.DevNull},
		{Key: "core.fsmonitor", Value: ""},
		{Key: "core.sparsecheckout", Value: "false"},
		{Key: "gc.auto", Value: "0"},
		{Key: "maintenance.auto", Value: "false"},
		{Key: "lfs.storage", Value: filepath.ToSlash(lfs)},
	}
	config := gitconfig.New()
	for _, setting := range slices.Concat(user.Checkout(), user.keep("user.name", "user.email", "core.precomposeunicode"), own, extra) {
		section, rest, _ := strings.Cut(setting.Key, ".")
		dot := strings.LastIndexByte(rest, '.')
		config.AddOption(section, rest[:max(dot, 0)], rest[dot+1:], setting.Value)
	}
	var text bytes.Buffer
	err = gitconfig.NewEncoder(&text).Encode(config)
	return text.Bytes(), err
}

// Shared lists the refs that a snapshot sees.
func (refs Refs) Shared() Refs {
	return slices.DeleteFunc(slices.Clone(refs), func(ref Ref) bool {
		return !ref.Name.IsBranch() && !ref.Name.IsTag() && !ref.Name.IsRemote() && !ref.Name.IsNote()
	})
}

func (r *Repo) writeRefs(dir string) error {
	refs, err := r.Refs()
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	for _, ref := range refs.Shared() {
		if ref.Target == "" {
			fmt.Fprintf(&packed, "%s %s\n", ref.ID, ref.Name)
			continue
		}
		file := filepath.Join(dir, string(ref.Name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte("ref: "+ref.Target+"\n"), 0o600)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "packed-refs"), packed.Bytes(), 0o600)
}
