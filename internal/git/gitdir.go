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

	"github.com/preflight/preflight/internal/fsutil"
)

// gitDir describes a git dir that borrows the repository's objects and has its hooks off.
func (c *Checkout) gitDir(dir, head string, extra Settings) (fsutil.Content, error) {
	r := c.repo
	config, err := r.borrowedConfig(dir, extra)
	if err != nil {
		return nil, err
	}
	var alternates []byte
	for _, dir := range r.objectDirs {
		alternates = fmt.Appendln(alternates, quoteIfAny(filepath.ToSlash(dir), "\n"))
	}
	content := fsutil.Content{
		"HEAD": []byte(head + "\n"), "config": config, "objects/info/alternates": alternates,
		"refs/heads/": nil, "refs/tags/": nil, "hooks/": nil, "info/": nil,
	}
	if len(c.pointers) > 0 {
		content["info/attributes"] = unfiltered(c.pointers)
	}
	shallow, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return content, nil
	}
	content["shallow"] = shallow
	return content, err
}

func (r *Repo) borrowedConfig(dir string, extra Settings) ([]byte, error) {
	user, err := r.Settings()
	if err != nil {
		return nil, err
	}
	own := Settings{
		{Key: "core.repositoryformatversion", Value: "1"},
		{Key: "extensions.objectformat", Value: r.format},
		{Key: "core.filemode", Value: strconv.FormatBool(runtime.GOOS != "windows")},
		{Key: "core.fsmonitor", Value: ""},
		{Key: "core.sparsecheckout", Value: "false"},
		{Key: "gc.auto", Value: "0"},
		{Key: "maintenance.auto", Value: "false"},
	}
	config := gitconfig.New()
	personal := user.keep("user.name", "user.email", "core.precomposeunicode")
	checkout := r.withUserState(user.Checkout(), filepath.Join(dir, "index"))
	for _, setting := range slices.Concat(checkout, r.lfsSettings(user), personal, own, user.hooksOff(), extra) {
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
		isUsual := ref.Name.IsBranch() || ref.Name.IsTag() || ref.Name.IsRemote() || ref.Name.IsNote()
		// Or each attestation would make every pass that depends on git stale.
		return !isUsual || ref.Name == AttestationsRef
	})
}

func (r *Repo) addRefs(content fsutil.Content) error {
	refs, err := r.Refs()
	var packed []byte
	for _, ref := range refs.Shared() {
		if ref.Target == "" {
			packed = fmt.Appendf(packed, "%s %s\n", ref.ID, ref.Name)
		} else {
			content[string(ref.Name)] = []byte("ref: " + ref.Target + "\n")
		}
	}
	content["packed-refs"] = packed
	return err
}
