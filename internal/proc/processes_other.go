//go:build unix && !linux && !darwin

package proc

// processes lists none here, so a process that leaves its group is not found.
func processes() []int { return nil }

func isRunning(int) bool { return false }
