package app

import "github.com/preflight/preflight/preflight"

// The exit codes.
const (
	exitPass        = 0
	exitBlocked     = 1
	exitError       = 2
	exitInterrupted = 130
)

// ExitCodes explains them in a program's help.
const ExitCodes = "Exit codes: 0 pass, 1 blocked, 2 could not judge, 130 interrupted."

// outcome is how a command ended.
type outcome struct {
	verdict     preflight.Verdict
	interrupted bool
	// relayed is the exit code of another hook that blocked.
	relayed int
}

// exitCode is the only place where an exit code is chosen.
func (o outcome) exitCode() int {
	switch {
	case o.interrupted:
		return exitInterrupted
	case o.verdict == preflight.VerdictError:
		return exitError
	case o.verdict != preflight.VerdictPass:
		return exitBlocked
	case o.relayed != 0:
		return o.relayed
	}
	return exitPass
}

// Conclude gives a verdict to a command that writes its own output. [App.Show] does it for the others.
func (a *App) Conclude(verdict preflight.Verdict) { a.outcome.verdict = verdict }

// Interrupt notes that the user ended the command.
func (a *App) Interrupt() { a.outcome.interrupted = true }

// Relay hands on the exit code of a hook that ran before or after ours.
func (a *App) Relay(code int) { a.outcome.relayed = code }

// Passing reports whether the program would exit with 0 now.
func (a *App) Passing() bool { return a.outcome.exitCode() == exitPass }
