package progress

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/textfile"
)

// outcome is a check, the executor's run if that found no progress, and the check that followed.
type outcome struct {
	// after is before again if the executor was not triggered.
	before, after *Report
	triggered     bool
	executor      Executor
	began         time.Time
	// duration is the time from began until it was last published.
	duration time.Duration
}

// The pause between checks grows.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 3 * time.Second
)

// trigger runs the executor once, unless another run does, and waits for progress.
func (o *outcome) trigger(ctx context.Context, options Options) error {
	p, err := open(ctx, options)
	if err != nil {
		return err
	}
	defer p.close()
	release, err := p.claimExecutor(o.began)
	if err != nil {
		return err
	}
	if release == nil {
		o.before.Blocker = o.before.Blocker.and(Phrase{"another run has triggered the executor", "另一次运行已触发执行器"})
		o.before.Current = phrase("wait for the executor", "等待执行器")
		return p.publish(ctx, o, nil)
	}
	defer release()
	if err := p.publish(ctx, o, nil); err != nil {
		return err
	}
	spec := options.Executor.spec(p.dir, options.Env, o.before.Task)
	var launched *command.Launched
	var ran *execution
	for _, script := range options.Executor.scripts() {
		spec.Script = script
		launched, err = command.Launch(ctx, spec, p.home)
		if err != nil {
			return fmt.Errorf("cannot run the executor: %w", err)
		}
		defer launched.Close()
		ran = &execution{spec, launched.Exit, launched.Output(), options.Executor.Command == ""}
		if !ran.wasRefused() {
			break
		}
	}
	o.triggered = true
	o.after, err = await(ctx, options, o.before, options.Executor.waitAfter(ran))
	if err != nil {
		return err
	}
	// Its background jobs may have printed more by now.
	ran.output = launched.Output()
	ran.explain(o.after)
	return publish(ctx, options, o, ran)
}

// await keeps the start of the first window, so that only what the executor adds can change the answer.
func await(ctx context.Context, options Options, before *Report, wait time.Duration) (*Report, error) {
	deadline := time.Now().Add(wait)
	foundBefore := false
	for pause := firstPause; ; pause = min(pause*3/2, longestPause) {
		report, err := check(ctx, options, before.Time.Add(-before.Window))
		left := time.Until(deadline)
		// While the executor works, a check may fail or find a file half written.
		// So a second check must confirm progress, and only the last one's error counts.
		found := err == nil && report.Detected()
		if found && foundBefore || left <= 0 {
			return report, err
		}
		foundBefore = found
		if found {
			pause = firstPause
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

// claimExecutor returns nil if another run has the executor, or had it at any time since this one began.
func (p *project) claimExecutor(began time.Time) (release func(), err error) {
	lock, err := textfile.TryLock(filepath.Join(p.home, "executor.lock"))
	if lock == nil {
		return nil, p.unwritable(err)
	}
	stamp := filepath.Join(p.home, "executor.ended")
	text, _ := os.ReadFile(stamp)
	ended, _ := strconv.ParseInt(string(text), 10, 64)
	if ended > began.UnixNano() && ended <= time.Now().UnixNano() {
		lock.Release()
		return nil, nil
	}
	return func() {
		_ = textfile.WriteAtomic(stamp, 0o600, strconv.AppendInt(nil, time.Now().UnixNano(), 10))
		lock.Release()
	}, nil
}
