package toolchain

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

//go:embed sitecustomize.py
var siteCustomize string

// importHook is a module that has Python take from the snapshot what it would take from a worktree.
func (s *Snapshot) importHook() []byte {
	places, _ := json.Marshal(append([]string{s.Dir}, s.worktrees...))
	return []byte(strings.Replace(siteCustomize, "PLACES", string(places), 1))
}

// redirectImports gives the hook to every Python that the command starts, in whatever environment.
func (l *launch) redirectImports(context.Context) error {
	if !l.hasPython && len(l.configsNamed("pyproject.toml")) == 0 && !strings.Contains(l.command.Run, "python") {
		return nil
	}
	hook := l.importHook()
	dir := l.privatePath("python", string(hook))
	l.env = l.env.With("PYTHONPATH", joinList(append([]string{dir}, filepath.SplitList(l.env.Get("PYTHONPATH"))...)...))
	return write(filepath.Join(dir, "sitecustomize.py"), hook)
}

// layerVirtualEnvs replaces each virtual environment that is active or on PATH by a layer over it.
// pip, uv, poetry, pdm and pipenv then install into the layer, and not into the user's environment.
func (l *launch) layerVirtualEnvs(context.Context) error {
	var err error
	if !l.sets("VIRTUAL_ENV") {
		err = l.mapList("VIRTUAL_ENV", l.layer)
	}
	return errors.Join(err, l.mapList("PATH", func(bin string) (string, error) {
		venv := filepath.Dir(filepath.Clean(bin))
		isOwn := strings.Contains(l.command.Env["PATH"], bin) ||
			l.sets("VIRTUAL_ENV") && l.env.Get("VIRTUAL_ENV") == venv
		if isOwn || filepath.Base(bin) != "bin" {
			return bin, nil
		}
		layer, err := l.layer(venv)
		return filepath.Join(layer, "bin"), err
	}))
}

// layer makes a virtual environment that has the packages and programs of another, and returns its path.
// It returns any other folder as it is, and so one with the layout of Windows.
func (s *Snapshot) layer(venv string) (string, error) {
	settings := readSmall(filepath.Join(venv, "pyvenv.cfg"))
	if settings == "" {
		return venv, nil
	}
	sites, _ := fs.Glob(os.DirFS(venv), "lib/*/site-packages")
	if len(sites) == 0 {
		return venv, nil
	}
	layer := s.privatePath("venv", fsutil.Real(venv), settings)
	errs := []error{write(filepath.Join(layer, "pyvenv.cfg"), []byte(settings))}
	for _, site := range sites {
		// From a .pth file the hook also reaches a Python that is given another PYTHONPATH, or -I.
		quoted, _ := json.Marshal(filepath.Join(venv, site))
		line := "import site; site.addsitedir(" + string(quoted) + "); import _preflight; _preflight.install()\n"
		errs = append(errs,
			write(filepath.Join(layer, site, "_preflight.py"), s.importHook()),
			// Python reads these files by name, and what is installed in the layer must come first.
			write(filepath.Join(layer, site, "zz_preflight.pth"), []byte(line)))
	}
	for _, data := range []string{"share", "etc"} {
		if fsutil.Exists(filepath.Join(venv, data)) {
			errs = append(errs, link(filepath.Join(venv, data), filepath.Join(layer, data)))
		}
	}
	programs, _ := os.ReadDir(filepath.Join(venv, "bin"))
	for _, program := range programs {
		errs = append(errs, layerProgram(venv, layer, program.Name()))
	}
	return layer, errors.Join(errs...)
}

// layerProgram has the layer's Python run a script that names the environment's own.
func layerProgram(venv, layer, name string) error {
	original, file := filepath.Join(venv, "bin", name), filepath.Join(layer, "bin", name)
	if fsutil.Exists(file) {
		return nil
	}
	start, _ := textfile.ReadStart(original, 1<<10)
	if !pythonScript().Match(start) {
		return link(original, file)
	}
	return write(file, forward(filepath.Join(layer, "bin", "python"), original))
}

// pythonScript also matches the start that installers give a script if the path is too long for its #! line.
var pythonScript = words.Pattern(`^#!(.*|/bin/sh\n'''exec' .*)python`)

// write leaves a file that is right as it is, since another command may be reading it.
func write(file string, content []byte) error {
	if readSmall(file) == string(content) {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), textfile.WriteAtomic(file, 0o700, content))
}
