package snapshot

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/preflight"
)

// CacheFolder returns a private folder of the user's cache that lies outside a project.
func CacheFolder(env proc.Env, name, project string) (string, error) {
	var first error
	for _, root := range cacheRoots(env) {
		dir, err := privateFolder(fsutil.Real(root), name, project)
		if err == nil {
			return dir, nil
		}
		if first == nil {
			first = err
		}
	}
	return "", &preflight.Error{
		Message: "there is no place for preflight's own files: " + first.Error(),
		Hint:    "set PREFLIGHT_CACHE_DIR to a writable folder of your own, outside the project",
	}
}

func privateFolder(root, name, project string) (string, error) {
	if _, inside := fsutil.Within(project, root); inside {
		return "", fmt.Errorf("%s is inside the working tree", root)
	}
	dir := filepath.Join(root, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if info, err := os.Stat(filepath.Dir(root)); !fsutil.Private(dir) || err == nil && info.Mode()&os.ModeSticky != 0 && !fsutil.Private(root) {
		return "", fmt.Errorf("others can write to %s", root)
	}
	return dir, nil
}
