//go:build unix

package proc

// release lets the group outlive us.
func (g group) release() { reaper.watch(g, false) }
