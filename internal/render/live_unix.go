//go:build unix

package render

import "golang.org/x/sys/unix"

// drawable is false for a job in the background, which would draw over the user's prompt.
func drawable(fd int) bool {
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || foreground == own
}
