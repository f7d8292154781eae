package words

import (
	"regexp"
	"sync"
)

// Pattern compiles on first use, so that a hook does not pay at its start for commands that it never runs.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
