package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/edit"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/view"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

// walker puts an audit's open findings and statements to the person at the terminal.
type walker struct {
	*prompter
	options Options
	session *audit.Session
	out     view.Printer
}

// errBack asks for the question before this one, and errEdited for a new look at the documents.
var errBack, errEdited = errors.New("back"), errors.New("edited")

func walk(ctx context.Context, o Options, session *audit.Session) error {
	const firstScreen = 3
	out, result := o.printer(), session.Result()
	if err := errors.Join(out.Overview(result), out.Headline(result, firstScreen, "which follow")); err != nil {
		return err
	}
	prompter, err := newPrompter(ctx, o.Stdin, o.Stdout, out.Screen != nil)
	if err != nil {
		return err
	}
	w := &walker{prompter, o, session, out}
	w.out.Out = prompter.terminal // which writes line endings as a raw terminal needs them
	err = w.run()
	prompter.leaveTerminal()
	if err != nil && !errors.Is(err, errQuit) {
		return err
	}
	out.Say("")
	if _, err := session.Decide(false); err != nil { // what was edited by hand belongs in the report
		return err
	}
	err = out.Summary(session.Result(), session.Written(), "run it again to go on; every verdict is saved")
	if prompter.interrupted {
		return ErrInterrupted
	}
	return err
}

func (w *walker) run() error {
	if err := w.resume(); err != nil {
		return err
	}
	result := w.session.Result()
	counts, queue := result.Count(""), result.ToAsk(w.options.Limit)
	if !result.FindingsOnly {
		automatic := words.Count(counts.By[state.Automatic], "statement")
		w.out.Say("%s approved automatically, from your recorded answers.", automatic)
	}
	if open := len(result.ToAsk(0)); len(queue) < open {
		w.out.Say("%d to decide; these are the %d riskiest.", open, len(queue))
	} else if len(queue) > 0 && !result.FindingsOnly {
		w.out.Say("%d to decide, on %s. Quit when you like.", len(queue), words.Count(len(audit.Sections(queue)), "screen"))
	}
	asked, err := w.askAll(w.options.Limit, func(*audit.Entry) bool { return true })
	skipped := func(e *audit.Entry) bool {
		return e.Verdict == state.Skipped && !e.IsFinding() && slices.Contains(asked, e.ID)
	}
	count := len(slices.DeleteFunc(w.session.Result().Queue(0), func(e *audit.Entry) bool { return !skipped(e) }))
	if err != nil || count == 0 {
		return err
	}
	w.out.Say("")
	prompt := fmt.Sprintf("You skipped %d. Go through the skipped again? [Y/n] ", count)
	answer, err := w.choose(prompt, "", "y", "yes", "n", "no")
	if err == nil && !strings.HasPrefix(answer, "n") {
		_, err = w.askAll(0, skipped)
	}
	return err
}

// resume offers the choices for an audit that was begun before. A new one waits until its findings were seen.
func (w *walker) resume() error {
	result := w.session.Result()
	counts, keep := result.Count(""), "resume"
	reopened := func(e *audit.Entry) bool { return e.Again != "" }
	begun := counts.ByOwner() > 0 || slices.ContainsFunc(result.Entries, reopened)
	switch {
	case (!begun || result.FindingsOnly) && counts.Found == counts.Settled && len(result.OpenQuestions()) == 0:
		return nil
	case !begun || result.FindingsOnly:
		_, err := w.choose("Enter to go through them, or q to quit > ", "")
		return err
	case counts.Open() == 0:
		keep = "reuse"
		w.out.Say("This audit is finished, and all its verdicts still hold.")
	default:
		w.out.Say("This audit was begun before: %d of %d decided, %d open.", counts.Decided(), counts.Total, counts.Open())
	}
	// Restart has no letter: a slip must not cost every verdict.
	answer, err := w.choose("Enter to "+keep+" it, or type restart or quit > ", "", "r", keep, "restart")
	if answer == "restart" {
		_, err = w.session.Decide(true)
	}
	return err
}

// askAll asks each wanted entry once, a section at a time. It plans anew after each verdict, which may have edited.
func (w *walker) askAll(limit int, wanted func(*audit.Entry) bool) (asked []string, err error) {
	// shown holds the entries of the section on the screen, as they were then.
	var shown []*audit.Entry
	var revisit *audit.Entry
	for {
		if err := w.session.Refresh(); err != nil {
			return asked, err
		}
		result := w.session.Result()
		queue := slices.DeleteFunc(result.ToAsk(0), func(e *audit.Entry) bool {
			overtaken := e.Again != "" && !e.IsFinding()
			return !wanted(e) || !overtaken && slices.Contains(asked, e.ID) || revisit != nil && e.ID == revisit.ID
		})
		if limit > 0 {
			queue = queue[:min(len(queue), max(limit-len(asked), 0))]
		}
		section := slices.DeleteFunc(slices.Clone(queue), func(e *audit.Entry) bool {
			return !slices.ContainsFunc(shown, func(was *audit.Entry) bool { return was.ID == e.ID && was.Text == e.Text })
		})
		isLeft := func(e *audit.Entry) bool { return e.File == shown[0].File }
		if len(shown) > 0 && !shown[0].IsFinding() && revisit == nil && !slices.ContainsFunc(queue, isLeft) {
			w.out.DocumentSummary(result, shown[0].File)
		}
		isNew := len(section) == 0
		switch {
		case revisit != nil:
			section, queue, revisit = []*audit.Entry{revisit}, append(queue, revisit), nil
		case len(queue) == 0:
			return asked, nil
		case isNew:
			section = audit.Sections(queue)[0]
			shown = section
		}
		w.out.Question(section, isNew, len(asked)+1, len(asked)+len(queue))
		switch answered, err := w.answer(section, len(asked) > 0); {
		case errors.Is(err, errBack):
			revisit, asked = result.Find(asked[len(asked)-1]), asked[:len(asked)-1]
		case errors.Is(err, audit.ErrChanged):
			w.out.Say("%s changed on disk while you were reading, so nothing was recorded.", section[0].File)
		case errors.Is(err, errEdited):
		case err != nil:
			return asked, err
		default:
			for _, request := range answered {
				asked = append(asked, request.ID)
			}
		}
	}
}

// answer asks until a verdict is recorded.
func (w *walker) answer(section []*audit.Entry, canGoBack bool) ([]audit.Request, error) {
	for {
		requests, err := w.read(section, canGoBack)
		if err != nil {
			return nil, err
		}
		if requests == nil {
			continue
		}
		events, err := w.session.Decide(false, requests...)
		if err == nil && len(requests) > 1 {
			w.out.Say("%s approved.", words.Count(len(requests), "statement"))
			return requests, nil
		}
		if err == nil {
			return requests, w.out.Recorded(w.session.Result(), events)
		}
		if errors.Is(err, audit.ErrChanged) || w.session.Refresh() != nil {
			return nil, err
		}
		_ = render.Error(w.out.Out, engine.Explain(err), w.out.Style)
	}
}

// read takes one answer. It returns no request if that was none.
func (w *walker) read(section []*audit.Entry, canGoBack bool) (requests []audit.Request, err error) {
	e, prompt := section[0], "[a]pprove [d]eny [m]odify [s]kip"
	if e.IsFinding() {
		prompt = "[f]ix [e]dit [d]ismiss [l]ater"
	} else if len(section) > 1 {
		prompt = fmt.Sprintf("[a]pprove [w]hole %d [d]eny [m]odify [s]kip", len(section))
	}
	typed, err := w.choose(prompt + " [b]ack [q]uit [?] > ")
	key := strings.TrimRight(typed, " :0123456789")
	request := audit.Request{ID: e.ID, Verdict: audit.ParseVerdict(key), Shown: e}
	switch {
	case err != nil || key == "":
		return nil, err
	case (key == "b" || key == "back") && canGoBack:
		return nil, errBack
	case key == "b" || key == "back":
		w.out.Say("This is the first question; --decide changes any earlier verdict.")
		return nil, nil
	case (key == "w" || key == "whole") && !e.IsFinding():
		for i, other := range section {
			requests = append(requests, audit.Request{ID: other.ID, Verdict: state.Approved, Along: i > 0, Shown: other})
		}
		return requests, nil
	case e.IsFinding() && key == "d":
		request.Verdict = state.Dismissed
	case e.Finding != nil && (key == "e" || key == "edit"):
		place, err := w.place(e, typed[len(key):])
		if err != nil || place < 0 {
			return nil, err
		}
		return nil, w.openEditor(e, e.Places()[place])
	case request.Verdict == state.Undecided:
		w.out.Keys(e)
		return nil, nil
	case request.Verdict == state.Denied:
		w.out.Say("Written: %s", e.Written(0))
		w.out.Say("Feedback leaves a note in its place. Enter alone removes it.")
		request.Text, err = w.ask("Feedback > ", "")
	case request.Verdict == state.Modified:
		request.Place, err = w.place(e, typed[len(key):])
		if err != nil || request.Place < 0 {
			return nil, err
		}
		if e.Present && e.Written(request.Place) == "" {
			return nil, w.openEditor(e, e.Places()[request.Place])
		}
		w.out.Say("Written: %s", e.Written(request.Place))
		w.out.Say("The up arrow brings this text back to edit. Enter alone cancels.")
		request.Text, err = w.ask("New text > ", edit.Clean(e.Written(request.Place)))
		if request.Text == "" {
			return nil, err
		}
	}
	return []audit.Request{request}, err
}

// place returns which of a finding's places is meant, from 0, and asks if none was typed. It is -1 to cancel.
func (w *walker) place(e *audit.Entry, typed string) (n int, err error) {
	if e.Finding == nil || len(e.Places()) == 1 {
		return 0, nil
	}
	for typed = strings.Trim(typed, " :"); ; {
		if n, _ := strconv.Atoi(typed); n >= 1 && n <= len(e.Places()) {
			return n - 1, nil
		}
		typed, err = w.choose(fmt.Sprintf("Which place, 1 to %d? > ", len(e.Places())))
		if typed == "" {
			return -1, err
		}
	}
}

// openEditor hands the terminal to the user's editor, at the place's line if it is one that takes +LINE.
func (w *walker) openEditor(e *audit.Entry, place spec.Citation) error {
	o := w.options
	editor := cmp.Or(o.Env.Get("VISUAL"), o.Env.Get("EDITOR"), "vi")
	args := []string{editor, filepath.Join(w.session.Result().Root, place.File)}
	if takesLine().MatchString(editor) {
		args = slices.Insert(args, 1, fmt.Sprint("+", place.Line))
	}
	w.leaveTerminal()
	run := command.Spec{Script: editor + ` "$@" </dev/tty`, Dir: o.Dir, Env: o.Env}
	exit, err := command.Attach(w.ctx, run, args, o.Stdout, o.Stderr)
	if err := errors.Join(err, w.takeTerminal(), w.session.Refresh()); err != nil {
		return err
	}
	switch now := w.session.Result().Find(e.ID); {
	case !exit.OK():
		w.out.Say("%s ended with code %d. Set EDITOR to your editor.", editor, exit.Code)
	case now != nil && now.Present:
		w.out.Say("%s still stands.", e.ID)
	default:
		w.out.Say("%s no longer stands in those words.", e.ID)
	}
	return errEdited
}

var takesLine = words.Pattern(`^(?:\S*/)?(?:n?vim?|gvim|nano|pico|emacs\w*|micro|kak|hx|joe|mg)(?: |$)`)
