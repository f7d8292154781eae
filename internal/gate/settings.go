package gate

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

const expiryVariable = "C4FLOW_GATE_EXPIRY_MINUTES"

// settings is the [gate] table in force, after the variable has had its say.
type settings struct {
	subject preflight.Subject
	expiry  time.Duration
	// overridden is set when the expiry is the variable's.
	overridden bool
	label      string
	sync       bool
	reviewers  []config.Review
}

// configure finds HEAD and its settings. On an error the expiry is still one that can be written.
func (sf *statusFile) configure(ctx context.Context, options subject.Options) error {
	sf.expiry = config.Default().Gate.Expiry
	if err := sf.findHead(); err != nil {
		return err
	}
	options.Fetch = false // the engine does, once
	target, err := (&subject.Resolver{Repo: sf.repo, Options: options, Scratch: sf.store.Scratch}).Head(ctx)
	if err != nil {
		return err
	}
	table := target.Config.Gate
	sf.settings = settings{subject: target.Subject, expiry: table.Expiry, label: table.Label, sync: table.Sync}
	sf.reviewers = target.Config.Reviews
	text := strings.TrimSpace(sf.repo.Env.Get(expiryVariable))
	if text == "" {
		return nil
	}
	const bits = 26 // over a century, and well within a Duration
	minutes, err := strconv.ParseUint(text, 10, bits)
	if err != nil {
		return &preflight.Error{
			Message: fmt.Sprintf("%s is %q, which is not a number of minutes that can be used", expiryVariable, text),
			Hint:    "set it to a whole number such as 60, or unset it",
		}
	}
	sf.expiry, sf.overridden = time.Duration(minutes)*time.Minute, true
	return nil
}
