package cli

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/progress"
)

// maxWindowMinutes is ten years.
const maxWindowMinutes = 10 * 365 * 24 * 60

func (a *program) progressCommand() *cobra.Command {
	var options progress.Options
	var minutes string
	var interval time.Duration
	cmd := &cobra.Command{
		Use:   "progress",
		Short: "Say whether unattended work has really changed anything",
		Long: `No changed artifact, no progress. Exits 0 if content in the project folder
changed within the window, in commits or on disk, and 1 if not. A touch, an
empty commit, a rebase, logs, caches and the status file itself do not count.
The report is also written to VERIFIER_REPORT.json in the project folder.
With an executor, no progress triggers it once, and the check is repeated.`,
		Example: `  preflight progress
  preflight progress --project-dir ~/work/api --window-min 60 --json
  preflight progress --lang zh --write-status
  preflight progress --execute-cmd './agent.sh "$PREFLIGHT_NEXT_TASK"' --every 30m`,
		Args: app.Exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := completeProgress(cmd, &options, minutes); err != nil {
				return err
			}
			options.Dir, options.Env, options.Outputs = a.Dir, a.Env, a.OutputFiles()
			report := func() error { return a.ShowOrFail(progress.Run(cmd.Context(), options)) }
			if interval == 0 {
				return report()
			}
			err := progress.Watch(cmd.Context(), interval, report, a.ShowError)
			if err == nil {
				a.Interrupt()
			}
			return err
		},
	}
	set := cmd.Flags()
	set.StringVar(&options.ProjectDir, "project-dir", ".", "watch the folder `DIR`")
	set.StringVar(&options.Status, "status", "",
		"the status `FILE` (default: "+progress.DefaultStatus+" in the project folder)")
	set.StringVar(&options.Tasks, "open-tasks", "",
		"the task list, a Markdown or JSON `FILE` (default: "+progress.DefaultTasks+")")
	set.StringVar(&minutes, "window-min", "30", "look back `N` minutes")
	set.StringVar(&options.GitRepo, "git-repo", "",
		"the repository at `DIR`, if the work is not in the project folder's own")
	app.AddChoice(cmd, set, &options.Lang, "lang", "the `LANGUAGE` of the text", "auto", "en", "zh")
	set.BoolVar(&options.WriteStatus, "write-status", false,
		"keep the three lines in a marked block of the status file")
	set.StringVar(&options.Executor.Command, "execute-cmd", "", "without progress, run the shell command `CMD` once")
	set.StringVar(&options.Executor.CronID, "executor-cron-id", "",
		"without progress, have openclaw run the cron job `ID` once")
	set.Var(app.Timeout(&options.Executor.Timeout, "10m", time.Millisecond), "timeout", "end the executor after `TIME`")
	set.Var(app.Duration(&options.Executor.Wait, "3m", 0), "wait", "after the executor, check for up to `TIME`")
	set.Var(app.Duration(&interval, "", time.Millisecond), "every", "keep watching, with a report every `TIME`")
	_ = cmd.MarkFlagDirname("project-dir")
	_ = cmd.MarkFlagDirname("git-repo")
	return cmd
}

// completeProgress gives the options their window, and refuses flags that do not go together.
func completeProgress(cmd *cobra.Command, options *progress.Options, window string) error {
	minutes, err := strconv.ParseFloat(strings.TrimSpace(window), 64)
	options.Window = time.Duration(math.Round(minutes*60_000)) * time.Millisecond
	switch executor := options.Executor; {
	case err != nil || math.IsNaN(minutes) || minutes > maxWindowMinutes || options.Window <= 0:
		const problem = "--window-min takes a number of minutes above 0 and at most %d, not %q"
		return app.UsageError(cmd, problem, maxWindowMinutes, window)
	case executor.Command != "" && executor.CronID != "":
		return app.UsageError(cmd, "choose one of --execute-cmd and --executor-cron-id")
	case strings.HasPrefix(executor.CronID, "-"):
		return app.UsageError(cmd, "--executor-cron-id takes the id of a job, not %q", executor.CronID)
	case !executor.IsSet() && (cmd.Flags().Changed("wait") || cmd.Flags().Changed("timeout")):
		return app.UsageError(cmd, "--wait and --timeout need --execute-cmd or --executor-cron-id")
	}
	return nil
}
