package hooks

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/ahead"
	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// verboseVariable stands for -v in a hook, to which git passes no flags.
const verboseVariable = "PREFLIGHT_VERBOSE"

// Serve answers a call of preflight hook. hookFile is the installed script that made the call, if one did.
func Serve(ctx context.Context, a *app.App, options engine.Options, name Name, args []string, hookFile string) error {
	request := check.Request{Options: options}
	call, err := ReadCall(name, args, a.Stdin, a.Env)
	judgesTree := name.spec().resolve != nil
	// As a runner's entry it gets no input from git, and perhaps no commit is being made.
	if judgesTree && hookFile == "" && call.Stdin == "" && UnderRunner(a.Env) {
		AsRunnerHook(&request, a.Env)
		return Judge(ctx, a, request)
	}
	if err != nil {
		return err
	}
	ours := func() error {
		if !judgesTree {
			return serveOptional(ctx, a, request, call)
		}
		request.Resolve = call.Resolve
		if name == PrePush {
			request.PushedTo = args[0]
		}
		// pre-commit and prek set unstaged edits aside, and could fail to put them back on a fixed file.
		request.MayFix = name == PreCommit && isCommitting(a.Env) && !UnderRunner(a.Env)
		isManaged := hookFile == ""
		return judge(ctx, a, request, isManaged, func(repo *git.Repo, report *preflight.Report) error {
			if isManaged {
				return call.afterManagedPass(ctx, repo, report)
			}
			if name == PreCommit {
				notePass(repo, hookFile, report)
			}
			return nil
		})
	}
	theirs := func() error {
		appended := appendedTo(hookFile, name)
		if !hasKept(hookFile, name) && appended == nil {
			return nil
		}
		return a.Open(ctx, func(repo *git.Repo) error {
			code, err := runKept(ctx, repo, hookFile, call, a.Stdout, a.Stderr)
			if code == 0 && err == nil && appended != nil {
				code, err = runAppended(ctx, repo, appended, hookFile, call, a.Stdout, a.Stderr)
			}
			a.Relay(code)
			return err
		})
	}
	first, second := theirs, ours
	if name.spec().keptRunsLast {
		first, second = ours, theirs
	}
	if err := first(); err != nil || !a.Passing() {
		return err
	}
	return second()
}

// serveOptional runs a hook's plain commands first, since they may change what is then judged.
func serveOptional(ctx context.Context, a *app.App, request check.Request, call Call) error {
	err := a.Open(ctx, func(repo *git.Repo) error { return runPlain(ctx, a, repo, request.Options, call) })
	switch {
	case err != nil || !a.Passing():
		return err
	case call.Name == CommitMsg:
		return JudgeMessage(ctx, a, request, call.Args)
	case call.Name == PrepareCommitMsg:
		return judgeIfRestaged(ctx, a, request)
	}
	return nil
}

// afterManagedPass covers what another tool's hook may do before and after it calls us.
func (c Call) afterManagedPass(ctx context.Context, repo *git.Repo, report *preflight.Report) error {
	switch {
	case c.Name == PreCommit && isCommitting(repo.Env):
		return awaitRestaging(ctx, repo, report)
	case c.Name == PrePush && strings.TrimSpace(c.Stdin) == "":
		addNotice(report, "push",
			"no ref was judged; if this push sends one, the hook that calls preflight has withheld git's input")
	}
	return nil
}

func judgeIfRestaged(ctx context.Context, a *app.App, request check.Request) error {
	var restaged bool
	err := a.Open(ctx, func(repo *git.Repo) (err error) {
		restaged, err = wasRestaged(ctx, repo)
		return err
	})
	if err != nil || !restaged {
		return err
	}
	request.Resolve = Call{Name: PreCommit}.Resolve
	return Judge(ctx, a, request)
}

// isCommitting reports whether we run in a hook of git commit or git merge.
func isCommitting(env proc.Env) bool { return env.Get("GIT_INDEX_FILE") != "" }

// Judge runs a check in the environment that it would have by hand.
func Judge(ctx context.Context, a *app.App, request check.Request) error {
	return judge(ctx, a, request, true, func(*git.Repo, *preflight.Report) error { return nil })
}

// followUp may add to a report that has passed.
type followUp func(*git.Repo, *preflight.Report) error

// judge takes isManaged for a call by another tool's hook.
func judge(ctx context.Context, a *app.App, request check.Request, isManaged bool, afterPass followUp) error {
	request.PushedTo = unlessDryRun(request.PushedTo, a.Env)
	run := check.Run
	if isCommitting(a.Env) {
		run = judgeCommit
		request.HasMessageHook = hasMessageHook
	}
	return inUserEnv(ctx, a, &request, func(repo *git.Repo) (render.View, error) {
		request.MayFix = request.MayFix && (!isManaged || !mayHideEdits(repo))
		partner, done := ahead.Join(repo, request.Options)
		defer done()
		watch, started := &repeatWatch{Partner: partner}, time.Now()
		request.Options.Partner = watch
		report := run(ctx, repo, request)
		if report.Verdict() == preflight.VerdictPass {
			report.Error = engine.Explain(afterPass(repo, report))
			watch.noticeLongPush(report, time.Since(started))
		}
		return render.ViewOf(report), nil
	})
}

// inUserEnv is [app.App.Judge] for a hook.
func inUserEnv(
	ctx context.Context, a *app.App, request *check.Request, run func(*git.Repo) (render.View, error),
) error {
	request.Also = append(request.Also, NoticeMissing())
	hookEnv := a.Env
	defer func() { a.Env = hookEnv }()
	a.Env = userEnv(hookEnv)
	a.Verbose = a.Verbose || !slices.Contains([]string{"", "0", "false"}, hookEnv.Get(verboseVariable))
	// git push --porcelain owns stdout.
	a.TextOut = a.Stderr
	return a.Judge(ctx, &request.Options, run)
}

func addNotice(report *preflight.Report, about, message string) {
	report.Notices = append(report.Notices, preflight.Issue{Check: about, Finding: preflight.Finding{Message: message}})
}
