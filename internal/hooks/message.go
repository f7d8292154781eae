package hooks

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/claims/message"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	// scissors follows the comment prefix on the line below which git drops everything.
	scissors = " ------------------------ >8 ------------------------\n"
	// autoPrefixes are those that git chooses from when core.commentChar is auto.
	autoPrefixes = "#;@!$%^&|:"
)

// JudgeMessage answers git's commit-msg hook, whose argument is the file of the message.
func JudgeMessage(ctx context.Context, a *app.App, request check.Request, args []string) error {
	if len(args) != 1 {
		return &preflight.Error{
			Message: "the commit-msg hook was not given the file of the message",
			Hint:    `pass on git's argument, as in preflight hook commit-msg "$1"`,
		}
	}
	request.Resolve = Call{Name: PreCommit}.Resolve
	return inUserEnv(ctx, a, &request, func(repo *git.Repo) (render.View, error) {
		pending, err := pendingMessage(ctx, repo, a.Path(args[0]))
		if err != nil {
			return render.View{}, err
		}
		report := check.Message(ctx, repo, request, pending)
		if report.Verdict() != preflight.VerdictPass {
			keepMessage(repo, report, pending.Text)
		}
		applies := func(r preflight.Result) bool { return r.Status != preflight.NotApplicable }
		// The hook stays installed on a branch that has no such criterion.
		a.Quiet = a.Quiet || !slices.ContainsFunc(report.Results, applies) && !a.Verbose
		return render.ViewOf(report), nil
	})
}

// keepMessage saves a message that was refused, since the next git commit writes over git's own copy.
func keepMessage(repo *git.Repo, report *preflight.Report, text string) {
	file := filepath.Join(repo.GitDir, "PREFLIGHT_EDITMSG")
	first := slices.IndexFunc(report.Results, func(r preflight.Result) bool { return r.Blocks() })
	if textfile.WriteAtomic(file, 0o644, []byte(text)) == nil && first >= 0 {
		hint := "your message is kept; to edit it, commit again with " + shell.Join("-e", "-F", file)
		report.Results[first].Hints = append(report.Results[first].Hints, hint)
	}
}

func pendingMessage(ctx context.Context, repo *git.Repo, file string) (*message.Pending, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		const hint = "name the file that git passes to the hook"
		return nil, &preflight.Error{Message: "cannot read the message: " + err.Error(), Hint: hint}
	}
	args := callingGit().commitArgs()
	text, err := recordedText(ctx, repo, string(data), args)
	if err != nil {
		return nil, err
	}
	merged, err := repo.MergeHeads()
	pending := &message.Pending{Text: text, IsMerge: len(merged) > 0}
	pending.Abandoned = text == "" && args.verb != "" && !args.has("allow-empty-message")
	if err == nil && args.has("amend") {
		var head git.Commit
		head, err = repo.Commit("HEAD")
		pending.IsMerge = len(head.Parents) > 1
	}
	return pending, err
}

// recordedText does to a message what git will do once the hook has passed.
func recordedText(ctx context.Context, repo *git.Repo, text string, args commitArgs) (string, error) {
	settings, err := repo.Settings()
	if err != nil {
		return "", err
	}
	// git sets the variable to say that it starts no editor, but a user may have set it too.
	edited := repo.Env.Get("GIT_EDITOR") != ":" || args.asksForEditor()
	comment, err := commentPrefix(ctx, repo, settings, text, edited)
	if err != nil {
		return "", err
	}
	mode := cmp.Or(args.last("cleanup").value, settings.Get("commit.cleanup"), "default")
	// Without the command line, a scissors line in an edited message is taken for that of -v.
	cuts := isVerbose(args, settings) || edited && (mode == "scissors" || args.verb == "")
	if at := strings.Index("\n"+text, "\n"+comment+scissors); cuts && at >= 0 {
		text = text[:at]
	}
	switch {
	case mode == "verbatim":
		return text, nil
	case mode == "strip", mode == "default" && edited:
		return repo.StripSpace(ctx, text, comment)
	}
	return repo.StripSpace(ctx, text, "")
}

func isVerbose(args commitArgs, settings git.Settings) bool {
	if args.verb == "merge" {
		return false
	}
	if said := args.last("verbose", "no-verbose").name; said != "" {
		return said == "verbose"
	}
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(settings.Get("commit.verbose")))
}

// commentPrefix returns what starts a comment in this message.
func commentPrefix(
	ctx context.Context, repo *git.Repo, settings git.Settings, text string, edited bool,
) (string, error) {
	var chosen string
	for _, setting := range settings {
		if setting.Key == "core.commentchar" || setting.Key == "core.commentstring" {
			chosen = setting.Value
		}
	}
	switch {
	case chosen == "":
		return "#", nil
	case strings.EqualFold(chosen, "auto"):
		return autoPrefix(text, edited), nil
	}
	return repo.CommentPrefix(ctx)
}

// autoPrefix finds the first prefix that started no line before the editor ran, which is git's choice.
func autoPrefix(text string, edited bool) string {
	if !edited {
		isUnused := func(prefix rune) bool { return !strings.Contains("\n"+text, "\n"+string(prefix)) }
		return string(autoPrefixes[max(strings.IndexFunc(autoPrefixes, isUnused), 0)])
	}
	// git's own comments come last, and hold the scissors or a line of the prefix alone.
	prefix := "#"
	for line := range strings.Lines(text) {
		isOwn := line[1:] == scissors || strings.TrimRight(line[1:], "\r\n") == ""
		if isOwn && strings.Contains(autoPrefixes, line[:1]) {
			prefix = line[:1]
			if line[1:] == scissors {
				break
			}
		}
	}
	return prefix
}
