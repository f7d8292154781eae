package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

const (
	maxFile = 64 << 20
	// lockWait lets scripts that decide side by side take turns.
	lockWait = 5 * time.Second
	// tempName is fixed, so that the next run can remove what a killed one left.
	tempName = textfile.TempPrefix + "audit"
)

// project is a folder with planning documents. Its files are named from its root, with slashes.
type project struct {
	root                                   string
	settings                               config.Audit
	reportPath, logPath, statePath, adrDir string
	// folder is the one to audit. It is empty if the configuration names the documents.
	folder string
	// written are the files that this run has written.
	written []string
}

// findProject needs no git: the root is the nearest folder that looks like one, at or above the folder to audit.
func findProject(o Options) (*project, error) {
	dir, err := filepath.Abs(cmp.Or(o.Folder, o.Dir))
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return nil, refusal("there is no folder "+cmp.Or(o.Folder, dir), "name the folder that holds the specs")
	}
	dir = fsutil.Real(dir)
	p := &project{root: dir}
	here, _ := filepath.Abs(o.Dir)
	if _, inside := fsutil.Within(fsutil.Real(here), dir); inside {
		p.root = fsutil.Real(here)
	}
	for above, below := dir, ""; above != below; above, below = filepath.Dir(above), above {
		has := func(name string) bool { return fsutil.Exists(filepath.Join(above, spec.Find(above, name))) }
		if has(".git") || has(config.FileName) || has(spec.FeatureList) {
			p.root = above
			break
		}
	}
	if o.Folder != "" {
		below, _ := fsutil.Within(p.root, dir)
		p.folder = path.Clean(filepath.ToSlash(below))
	}
	data, err := p.readIfThere(spec.Find(p.root, config.FileName))
	if err != nil {
		return nil, err
	}
	parsed, err := config.Parse(data)
	if fault, ok := errors.AsType[*config.Error](err); ok {
		return nil, refusal(fault.Error(), fault.Hint)
	}
	p.settings = parsed.Audit
	beside := func(name string) string {
		return spec.Find(p.root, path.Join(cmp.Or(p.settings.Reports, "docs/decisions"), name))
	}
	p.reportPath = beside(own.AuditReport)
	p.logPath = beside("product-decisions.md")
	p.statePath = beside(own.AuditState)
	p.adrDir = spec.Find(p.root, cmp.Or(p.settings.ADR, "docs/adr"))
	return p, nil
}

func (p *project) abs(file string) string { return filepath.Join(p.root, file) }

func (p *project) read(file string) ([]byte, error) {
	var data []byte
	info, err := os.Stat(p.abs(file))
	switch {
	case err != nil:
	case !info.Mode().IsRegular(): // opening a pipe would wait for ever
		err = errors.New("it is not a regular file")
	case info.Size() > maxFile:
		err = errors.New("it is larger than " + words.Size(maxFile))
	default:
		data, err = os.ReadFile(p.abs(file))
	}
	if err != nil {
		return nil, unreadable(file, err)
	}
	return data, nil
}

// readIfThere returns nil for a missing file, but not for a symlink that leads nowhere.
func (p *project) readIfThere(file string) ([]byte, error) {
	if _, err := os.Lstat(p.abs(file)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return p.read(file)
}

func unreadable(file string, err error) error {
	const hint = "it was left as it is; fix it, and run preflight audit again"
	return refusal(fmt.Sprintf("cannot read %s: %v", file, cause(err)), hint)
}

// cause drops the machine's path from an error.
func cause(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	return err
}

func (p *project) tempFile(file string) string {
	return filepath.Join(filepath.Dir(fsutil.Real(p.abs(file))), tempName)
}

// write replaces a file atomically, through a symlink and with its mode.
func (p *project) write(file string, data []byte) error {
	target, temp := fsutil.Real(p.abs(file)), p.tempFile(file)
	_ = os.Remove(temp)
	err := fsutil.MakeFolders(filepath.Dir(target), 0o755)
	if err == nil {
		err = textfile.Create(temp, data)
	}
	if info, statErr := os.Stat(target); err == nil && statErr == nil {
		err = os.Chmod(temp, info.Mode().Perm())
	}
	if err == nil {
		err = os.Rename(temp, target)
	}
	if err != nil {
		_ = os.Remove(temp)
		return refusal(fmt.Sprintf("cannot write %s: %v", file, cause(err)),
			"make sure that its folder is writable and its disk has room; preflight audit then finishes what it had saved")
	}
	if !slices.Contains(p.written, file) {
		p.written = append(p.written, file)
	}
	return nil
}

// Written lists the files that this run has written so far.
func (s *Session) Written() []string { return slices.Sorted(slices.Values(s.project.written)) }

// lock locks the root folder, which leaves no file behind. Where that is not possible it locks a temporary file.
func (p *project) lock(ctx context.Context) (*textfile.Lock, error) {
	waiting, stop := context.WithTimeout(ctx, lockWait)
	defer stop()
	var err error
	fallback := filepath.Join(os.TempDir(), "preflight-audit-"+digest(p.root)+".lock")
	for _, path := range []string{p.root, fallback} {
		var lock *textfile.Lock
		lock, err = textfile.WaitForLock(waiting, path)
		if err == nil {
			return lock, nil
		}
		if waiting.Err() != nil {
			const hint = "end it, or use preflight audit --check, which only reads"
			return nil, refusal("another audit is running in this project", hint)
		}
	}
	return nil, fmt.Errorf("cannot lock the audit: %w", err)
}

func digest(parts ...string) string { return strings.Clone(fsutil.NewDigest(parts...).String()[:12]) }

// contentID is the same for a file on disk and in git, whatever its line endings. It is "" for a missing file.
func contentID(data []byte) string {
	if data == nil {
		return ""
	}
	return digest(strings.ReplaceAll(string(data), "\r\n", "\n"))
}
