package render

import "golang.org/x/sys/windows"

// drawable asks the console to obey escape sequences, which an old one cannot.
func drawable(fd int) bool {
	const escapes = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	var mode uint32
	console := windows.Handle(fd)
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|escapes) == nil
}
