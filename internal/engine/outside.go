package engine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

const variablePattern = `\$(?:\w+|\{\w+\}|\(\w+\))`

var (
	variable = words.Pattern(variablePattern)
	// outsidePath matches a path that starts at the root, at ~ or at a variable, in any language.
	outsidePath = words.Pattern(`(?:^|[^\w./*})-]|:-)((?:~|` + onWindows(`[A-Za-z]:|`, "") + variablePattern + `)?` +
		`(?:/(?:[\pL\d_.+@%*\x00-]|` + variablePattern + `)+)+)`)
	// spacedPath matches a path in quotes, or a space that a backslash keeps in one.
	spacedPath = words.Pattern(`["'](?:~|` + variablePattern + `)?/[^"'\n]*["']|\\ `)
	hideSpaces = strings.NewReplacer(`\ `, "\x00", " ", "\x00")
	unquote    = strings.NewReplacer(`"/`, "/", `'/`, "/")
)

// outsidePaths lists the absolute paths that a text names. A part that is computed becomes a *.
func outsidePaths(text string, env proc.Env) []string {
	text = filepath.ToSlash(text)
	if !strings.Contains(text, "/") {
		return nil
	}
	var paths []string
	// The second reading is for "$HOME"/bin, and for a path with spaces, in which a NUL stands for each.
	joined := spacedPath().ReplaceAllStringFunc(text, hideSpaces.Replace)
	for _, match := range outsidePath().FindAllStringSubmatch(text+"\n"+unquote.Replace(joined), -1) {
		name := strings.ReplaceAll(match[1], "\x00", " ")
		if rest, inHome := strings.CutPrefix(name, "~"); inHome {
			name = "${HOME}" + rest
		}
		name = variable().ReplaceAllStringFunc(name, func(reference string) string {
			return cmp.Or(env.Get(strings.Trim(reference, "${}()")), "*")
		})
		name = fsutil.FromShell(name)
		belowDrive := filepath.ToSlash(name[len(filepath.VolumeName(name)):])
		first, _, _ := strings.Cut(strings.TrimPrefix(belowDrive, "/"), "/")
		if filepath.IsAbs(name) && !strings.Contains(first, "*") && !strings.HasPrefix(name, anySnapshot) {
			paths = append(paths, name)
		}
	}
	return paths
}

// isProgram reports whether a file outside the tree is one that a command runs, or that says which version runs.
// Other files there are left out of a key: most are logs and counters that the command itself writes.
func isProgram(file string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	name := strings.ToLower(filepath.Base(file))
	isPin := slices.Contains([]string{"current", "default", "global"}, name) ||
		strings.HasSuffix(strings.TrimSuffix(name, "s"), "version")
	if isPin || isExecutable(file) || isScriptName(name) {
		return true
	}
	start, _ := textfile.ReadStart(file, 2)
	return string(start) == "#!"
}

// shimFiles are, beside a folder of shims, the files that say what a shim runs.
// They serve pyenv, rbenv, nodenv, asdf, mise and their like.
var shimFiles = []string{"version", "global", "versions/*/bin", "installs/*/*", "installs/*/*/bin"}

// managerFiles are the settings and programs of version managers, by the variable that
// moves their folder and its default below the home folder.
var managerFiles = []struct{ variable, inHome, globs string }{
	{"HOME", "", ".tool-versions .*-version .nvmrc .mise.toml mise.toml"},
	{"XDG_CONFIG_HOME", ".config", "mise/*.toml mise/conf.d/*.toml mise.toml go/env"},
	{"RUSTUP_HOME", ".rustup", "settings.toml toolchains/*/bin"},
	{"VOLTA_HOME", ".volta", "tools/user/*.json tools/user/bins/*.json"},
	{"PROTO_HOME", ".proto", ".prototools"},
	{"COREPACK_HOME", ".cache/node/corepack", "lastKnownGood.json"},
}

// managerFolders has a folder for each of [managerFiles].
func managerFolders(env proc.Env) (dirs []string) {
	for _, manager := range managerFiles {
		dirs = append(dirs, cmp.Or(env.Get(manager.variable), filepath.Join(env.Get("HOME"), manager.inHome)))
	}
	return dirs
}

// managerPaths lists what decides which program a shim on PATH runs.
func managerPaths(env proc.Env) []string {
	var globs []string
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		if filepath.Base(folder) == "shims" && filepath.IsAbs(folder) {
			for _, glob := range shimFiles {
				globs = append(globs, filepath.Join(filepath.Dir(folder), glob))
			}
		}
	}
	for i, dir := range managerFolders(env) {
		for glob := range strings.FieldsSeq(managerFiles[i].globs) {
			globs = append(globs, filepath.Join(dir, glob))
		}
	}
	slices.Sort(globs)
	var paths []string
	for _, glob := range slices.Compact(globs) {
		matches, _ := filepath.Glob(glob)
		paths = append(paths, matches...)
	}
	return paths
}

// stampPath sums up a file, or the programs in a folder, without reading any. It is "" if there is none.
// Where a symlink lies counts too, since the python of every virtual environment is a link to the same file.
func stampPath(name string, list func(dir string) []string) string {
	dir, names := filepath.Dir(name), []string{filepath.Base(name)}
	info, err := os.Stat(name)
	if err != nil {
		return ""
	}
	if info.IsDir() {
		dir, names = name, list(name)
	}
	folder, err := fsutil.OpenFolder(dir)
	if err != nil {
		return "unreadable"
	}
	defer folder.Close()
	var text []byte
	for _, entry := range names {
		stamp, ok := folder.StampOfTarget(entry)
		if ok && (!info.IsDir() || stamp.IsExecutable()) {
			text = stamp.Append(append(text, entry...))
		}
	}
	if len(text) == 0 {
		return ""
	}
	return fsutil.NewDigest(fsutil.Real(dir), string(text)).String()
}

// stampTree sums up all that is below a folder, and below those that it links to, without reading any file.
func stampTree(top string) string {
	digest := fsutil.NewDigest()
	tops := []string{fsutil.Real(top)}
	for i := 0; i < len(tops); i++ {
		_ = filepath.WalkDir(tops[i], func(name string, entry fs.DirEntry, _ error) error {
			info, err := os.Stat(name)
			switch {
			case err != nil:
			case !info.IsDir():
				changed, _ := fsutil.ChangeTime(name)
				digest.Add(name, fmt.Sprint(info.Size(), info.Mode(), info.ModTime().UnixNano(), changed))
			case !entry.IsDir():
				target := fsutil.Real(name)
				digest.Add(name, target)
				if !fsutil.WithinAny(tops, target) {
					tops = append(tops, target)
				}
			}
			return nil
		})
	}
	return digest.String()
}

func isExecutable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}
