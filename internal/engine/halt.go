package engine

import (
	"context"
	"errors"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// halt stops commands once a claim has failed. A nil halt never does.
type halt struct {
	// The cause of ctx says which claim failed.
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func newHalt(parent context.Context) *halt {
	ctx, cancel := context.WithCancelCause(parent)
	return &halt{ctx, cancel}
}

// within returns a halt that can be thrown away, as a round's failures can.
func (h *halt) within() *halt {
	if h == nil {
		return nil
	}
	return newHalt(h.ctx)
}

// after takes note of how a claim ended.
func (h *halt) after(result preflight.Result) {
	if h != nil && result.Blocks() && result.Status != preflight.NotRun {
		h.cancel(errors.New(words.Stopped + result.ID))
	}
}

func (h *halt) isOn() bool { return h != nil && h.ctx.Err() != nil }

// attempt leaves a claim as not run, which can never count as a pass.
func (h *halt) attempt() *attempt {
	return &attempt{judgment: Judgment{Reason: context.Cause(h.ctx).Error()}, stopped: true}
}

// watch returns the context for a claim's command. A set-up goes on, so that the next run need not repeat it.
func (h *halt) watch(ctx context.Context, claim *Claim) (running context.Context, done func()) {
	running, cancel := context.WithCancel(ctx)
	if h == nil || claim.Kind == preflight.KindSetup {
		return running, cancel
	}
	stop := context.AfterFunc(h.ctx, cancel)
	return running, func() {
		stop()
		cancel()
	}
}
