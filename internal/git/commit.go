package git

import (
	"context"
	"io"
	"slices"

	"github.com/preflight/preflight/internal/proc"
)

// CommitOnly commits these files as they are on disk, and leaves the rest of the index staged.
// It runs as the user's own git commit would, with their hooks, which write to output.
func (r *Repo) CommitOnly(ctx context.Context, message string, files, untracked []string, output io.Writer) (string, error) {
	literal := func(verb []string, paths []string) []string {
		args := slices.Concat(verb, []string{"--"})
		for _, path := range paths {
			args = append(args, ":(top,literal)"+path)
		}
		return args
	}
	user := runner{dir: r.Root, env: r.Env.Without("GIT_LITERAL_PATHSPECS")}
	if r.Env.Get("GIT_DIR") != "" { // it may be relative to where we started
		user = user.withEnv("GIT_DIR", r.GitDir).withEnv("GIT_WORK_TREE", r.Root)
	}
	// git commits by name only what it knows of.
	if len(untracked) > 0 {
		if err := r.git.withoutHooks().run(ctx, literal([]string{"add", "--intent-to-add"}, untracked)...); err != nil {
			return "", err
		}
	}
	err := user.relay(ctx, output, literal([]string{"commit", "--quiet", "--only", "--message", message}, files)...)
	if err != nil {
		if len(untracked) > 0 {
			_ = r.git.withoutHooks().run(context.WithoutCancel(ctx), literal([]string{"rm", "--quiet", "--cached", "--force"}, untracked)...)
		}
		return "", err
	}
	return r.git.line(ctx, "rev-parse", "HEAD")
}

// relay runs git and hands on all that it says, since a hook's words are for the user.
func (r runner) relay(ctx context.Context, output io.Writer, args ...string) error {
	said := &proc.Capture{Half: 4 << 10}
	both := io.MultiWriter(output, said)
	spec := r.spec(args)
	spec.Stdout, spec.Stderr = both, both
	exit, err := proc.Run(ctx, spec)
	if err == nil && !exit.OK() {
		return &Error{args[0], exit.Code, said.String()}
	}
	return err
}
