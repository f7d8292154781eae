package cli

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/progress"
	"github.com/preflight/preflight/internal/words"
)

// maxWindowMinutes is ten years.
const maxWindowMinutes = 10 * 365 * 24 * 60

type progressFlags struct {
	options              progress.Options
	minutes              string
	timeout, wait, every string
	interval             time.Duration
}

func (a *program) progressCommand() *cobra.Command {
	var flags progressFlags
	options := &flags.options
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
			if err := flags.resolve(cmd); err != nil {
				return err
			}
			options.Dir, options.Env, options.Outputs = a.Dir, a.Env, a.OutputFiles()
			report := func() error {
				view, err := progress.Run(cmd.Context(), flags.options)
				if err != nil {
					return err
				}
				return a.Show(view)
			}
			if flags.interval == 0 {
				return report()
			}
			err := progress.Watch(cmd.Context(), flags.interval, report, a.ShowError)
			if err == nil {
				a.Interrupt()
			}
			return err
		},
	}
	set := cmd.Flags()
	set.StringVar(&options.ProjectDir, "project-dir", ".", "watch the folder `DIR`")
	set.StringVar(&options.Status, "status", "", "the status `FILE` (default: "+progress.DefaultStatus+" in the project folder)")
	set.StringVar(&options.Tasks, "open-tasks", "", "the task list, a Markdown or JSON `FILE` (default: "+progress.DefaultTasks+")")
	set.StringVar(&flags.minutes, "window-min", "30", "look back `N` minutes")
	set.StringVar(&options.GitRepo, "git-repo", "", "the repository at `DIR`, if the work is not in the project folder's own")
	app.AddChoice(cmd, set, &options.Lang, "lang", "the `LANGUAGE` of the text", "auto", "en", "zh")
	set.BoolVar(&options.WriteStatus, "write-status", false, "keep the three lines in a marked block of the status file")
	set.StringVar(&options.Executor.Command, "execute-cmd", "", "without progress, run the shell command `CMD` once")
	set.StringVar(&options.Executor.CronID, "executor-cron-id", "", "without progress, have openclaw run the cron job `ID` once")
	set.StringVar(&flags.timeout, "timeout", "10m", "end the executor after `TIME`")
	set.StringVar(&flags.wait, "wait", "3m", "after the executor, check for up to `TIME`")
	set.StringVar(&flags.every, "every", "", "keep watching, with a report every `TIME`")
	_ = cmd.MarkFlagDirname("project-dir")
	_ = cmd.MarkFlagDirname("git-repo")
	return cmd
}

func (f *progressFlags) resolve(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		// An unset variable in a crontab must not fall back to a default.
		if strings.TrimSpace(flag.Value.String()) == "" {
			err = app.UsageError(cmd, "--%s is empty", flag.Name)
		}
	})
	length := func(name, text string, least time.Duration) time.Duration {
		d, parseErr := words.ParseDuration(text)
		if err == nil && (parseErr != nil || d < least) {
			err = app.UsageError(cmd, "--%s takes a length of time such as 90s or 30m, not %q", name, text)
		}
		return d
	}
	executor := &f.options.Executor
	executor.Timeout = length("timeout", f.timeout, time.Millisecond)
	executor.Wait = length("wait", f.wait, 0)
	if f.every != "" {
		f.interval = length("every", f.every, time.Millisecond)
	}
	minutes, notANumber := strconv.ParseFloat(strings.TrimSpace(f.minutes), 64)
	f.options.Window = time.Duration(math.Round(minutes*60_000)) * time.Millisecond
	switch {
	case err != nil:
		return err
	case notANumber != nil || math.IsNaN(minutes) || minutes > maxWindowMinutes || f.options.Window <= 0:
		const problem = "--window-min takes a number of minutes above 0 and at most %d, not %q"
		return app.UsageError(cmd, problem, maxWindowMinutes, f.minutes)
	case executor.Command != "" && executor.CronID != "":
		return app.UsageError(cmd, "--execute-cmd does not go with --executor-cron-id")
	case strings.HasPrefix(executor.CronID, "-"):
		return app.UsageError(cmd, "--executor-cron-id takes the id of a job, not %q", executor.CronID)
	case !executor.IsSet() && (cmd.Flags().Changed("wait") || cmd.Flags().Changed("timeout")):
		return app.UsageError(cmd, "--wait and --timeout need --execute-cmd or --executor-cron-id")
	}
	return nil
}
