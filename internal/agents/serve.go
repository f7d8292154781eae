package agents

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// maxRefusals is how many stops in a row are refused. Codex has no limit of its own.
const maxRefusals = 3

// Request is a call of one of an agent's hooks.
type Request struct {
	Agent   *Agent
	Hook    Hook
	Options engine.Options
	// Timeout is the tool's limit for the hook. If it is zero, the project's settings say.
	Timeout time.Duration
}

// turn is what we remember of a conversation.
type turn struct {
	// Root is the working tree that Start is about.
	Root  string        `json:"root"`
	Start subject.Start `json:"start"`
	// Open is set until a stop is let through. So a turn that the person
	// interrupts, or a refusal that comes back as a prompt, keeps its start.
	Open     bool `json:"open"`
	Refusals int  `json:"refusals"`
}

// call is a request in the working tree that it is about.
type call struct {
	Request
	event event
	repo  *git.Repo
	// project is the root of the working tree whose settings the tool has read.
	project string
	began   time.Time
}

// Serve answers a tool. Even our own errors go into the answer: to some
// tools an exit code of 2 is a refusal, which nothing would count.
func Serve(ctx context.Context, a *app.App, request Request) error {
	if app.IsTerminal(a.Stdin) {
		return &preflight.Error{
			Message: "this hook reads a coding agent's JSON on standard input",
			Hint:    "to judge the working tree by hand, run preflight check --worktree",
		}
	}
	c := &call{Request: request, began: time.Now()}
	said, err := c.serve(ctx, a)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		said = c.failure(err)
	}
	return c.Agent.write(a.Stdout, a.Stderr, c.Hook, said)
}

func (c *call) serve(ctx context.Context, a *app.App) (said answer, err error) {
	if c.event, err = readEvent(a.Stdin); err != nil {
		return answer{}, err
	}
	named := c.Agent
	c.Agent = c.event.sender(named, a.Env)
	if c.event.cutShort() {
		return answer{}, nil
	}
	if err = c.open(ctx, a); err != nil {
		return answer{}, err
	}
	defer c.repo.Close()
	if c.Agent != named && c.Agent.installed(c.project, c.Hook) != nil {
		return answer{}, nil // the tool calls us through its own settings too
	}
	if c.Hook == Prompt {
		return answer{}, c.prompt(ctx)
	}
	c.Timeout = cmp.Or(c.Timeout, c.Agent.timeoutOf(named.installed(c.project, Stop)))
	return c.stop(ctx)
}

// open finds the working tree that the agent is in, or else its project's.
// It never takes another repository, whose commands the person has not agreed to run.
func (c *call) open(ctx context.Context, a *app.App) (err error) {
	start, _ := filepath.Abs(a.Dir)
	here, project := c.event.folders(c.Agent, a.Env, start)
	if c.repo, err = git.Open(ctx, project, c.Agent.userEnv(a.Env)); err != nil {
		return err
	}
	c.climbToTurn(ctx)
	c.project = c.repo.Root
	if here != project {
		if other := c.openWorktree(ctx, here); other != nil {
			c.repo = other
		}
	}
	return c.repo.NeedRoot()
}

// climbToTurn leaves a submodule or another nested repository for the one around it, if the conversation began there.
func (c *call) climbToTurn(ctx context.Context) {
	if c.repo.Root == "" || c.load().Root != "" {
		return
	}
	for root := c.repo.Root; filepath.Dir(root) != root; {
		outer, err := git.Open(ctx, filepath.Dir(root), c.repo.Env)
		if err != nil {
			return
		}
		if store.LoadTurn[turn](store.For(outer), c.event.conversation()).Root != "" {
			c.repo.Close()
			c.repo = outer
			return
		}
		outer.Close()
		if outer.Root == "" || len(outer.Root) >= len(root) {
			return
		}
		root = outer.Root
	}
}

// openWorktree returns nil unless a folder is in another working tree of the same repository.
func (c *call) openWorktree(ctx context.Context, dir string) *git.Repo {
	other, err := git.Open(ctx, dir, c.repo.Env)
	if err != nil || other.Root == "" || other.Root == c.repo.Root ||
		fsutil.Real(other.CommonDir) != fsutil.Real(c.repo.CommonDir) {
		return nil
	}
	return other
}

func (c *call) load() turn { return store.LoadTurn[turn](store.For(c.repo), c.event.conversation()) }

func (c *call) save(t turn) error {
	return store.SaveTurn(store.For(c.repo), c.event.conversation(), t)
}

func resolverFor(repo *git.Repo) *subject.Resolver {
	return &subject.Resolver{Repo: repo, Scratch: store.For(repo).Scratch}
}

// prompt notes where a turn starts.
func (c *call) prompt(ctx context.Context) error {
	if c.load().Open {
		return nil
	}
	now, err := resolverFor(c.repo).Now(ctx)
	if err != nil {
		return err
	}
	return c.save(turn{Root: c.repo.Root, Start: now, Open: true})
}

// stop judges a turn, and counts the refusals.
func (c *call) stop(ctx context.Context) (answer, error) {
	t := c.load()
	found := c.judgeInTime(ctx, t)
	if ctx.Err() != nil {
		return answer{}, ctx.Err()
	}
	var said answer
	switch {
	case found.passes():
		said.message = found.warnings()
		t = turn{Root: c.repo.Root, Start: found.now}
	case t.Refusals < maxRefusals:
		t.Open = true
		t.Refusals++
		said = found.refuse(t.Refusals)
	default:
		said.message = found.letGo()
		t = turn{Root: c.repo.Root, Start: found.now}
	}
	if err := c.save(t); err != nil {
		// A refusal that is not counted could go on for ever.
		said = c.failure(err)
		if !found.passes() {
			said.message += "\n\n" + found.evidence()
		}
	}
	return said, nil
}

// failure tells the person of an error for which we cannot refuse, since there is nowhere to count.
func (c *call) failure(err error) answer {
	said := answer{message: couldNotJudge(c.Hook, err)}
	// Cursor shows nothing in the chat but a follow-up, which it counts itself.
	if loops := c.event.LoopCount; c.Agent == cursor && loops != nil && *loops == 0 {
		said.refusal = said.message + "\n\nTell the user this, and do nothing else."
	}
	return said
}
