package progress

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// scripts lists the commands to try, until one is understood. openclaw first took --force,
// then made that the default and refused it, and now only queues a job unless it is told to wait.
func (e Executor) scripts() []string {
	if e.Command != "" {
		return []string{e.Command}
	}
	run := shell.Join("openclaw", "cron", "run", e.CronID)
	// It gives up a little before we would end it, so that we learn that the job goes on.
	wait := fmt.Sprintf(" --wait --wait-timeout %dms", (e.Timeout * 9 / 10).Milliseconds())
	return []string{run + " --force", run + wait, run}
}

// alreadyRunning is its reason for not starting a job twice.
const alreadyRunning = "already-running"

var refusedOption = words.Pattern(`(?i)(?:unknown|unrecognized|does not recognize) option\W+--(?:force|wait)`)

// wasRefused reports whether openclaw rejected its command line, and so started nothing.
func (ran *execution) wasRefused() bool { return !ran.exit.OK() && refusedOption().Match(ran.output) }

// openclawAnswer is what we read of the JSON that openclaw prints.
type openclawAnswer struct {
	// Reason says why the job was not started.
	Reason string
	Error  struct{ Message string }
	Run    struct{ Status, Error, Summary string }
}

// openclawWords returns the line in which openclaw says what happened, or else all of its output.
func openclawWords(output string) string {
	var answer openclawAnswer
	start := strings.Index("\n"+output, "\n{")
	if start < 0 || json.NewDecoder(strings.NewReader(output[start:])).Decode(&answer) != nil {
		return output
	}
	run := strings.Trim(answer.Run.Error+": "+answer.Run.Summary, ": ")
	said := cmp.Or(answer.Error.Message, run, answer.Reason, answer.Run.Status, output)
	return strings.Join(strings.Fields(said), " ")
}
