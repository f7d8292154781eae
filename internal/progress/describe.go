package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/preflight/preflight/internal/progress/changes"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/words"
)

// maxQuoted is how much of a title or of a program's words a report repeats.
const maxQuoted = 240

func quoted(text string) Phrase { return verbatim(words.Clip(text, maxQuoted)) }

// listed names the first item and counts the rest.
func listed(items []string) Phrase {
	if len(items) == 1 {
		return quoted(items[0])
	}
	first := words.Clip(items[0], maxQuoted)
	return Phrase{fmt.Sprintf("%s and %d more", first, len(items)-1), fmt.Sprintf("%s 等 %d 项", first, len(items))}
}

func (p Phrase) and(other Phrase) Phrase { return phrase("%s; %s", "%s；%s", p, other) }

// describe says what is being done, what comes next, and what is in the way.
func (r *Report) describe(f *facts, pace time.Duration) {
	next := f.list.Next()
	switch {
	case next != nil:
		r.Task, r.Next = next.Title, quoted(next.Title)
		if next.Estimate != "" {
			r.ETA = quoted(next.Estimate)
		} else if pace > 0 {
			minutes := words.Duration(max(pace.Round(time.Minute), time.Minute))
			r.ETA = phrase("about %s, at the recorded pace", "约 %s，按已记录的速度", verbatim(minutes))
		}
	case len(f.list) > 0:
		r.Next = phrase("nothing: every task in %s is finished", "无：%s 中的任务均已结束", verbatim(f.listName))
	case f.status.Next != "":
		r.Task, r.Next = f.status.Next, quoted(f.status.Next)
	default:
		r.Next = phrase("write the next task in %s", "在 %s 中写下下一个任务", verbatim(cmp.Or(f.listName, DefaultTasks)))
	}
	step := cmp.Or(f.status.Current, r.Task)
	if active := f.list.First(tasks.Active); active != nil {
		step = active.Title
	}
	if r.Detected() {
		r.Current = quoted(step)
		if step == "" {
			r.Current = phrase("no open task", "没有待办任务")
		}
		return
	}
	r.Blocker = r.whyNoProgress(f)
	switch {
	case next != nil && next.Status == tasks.Blocked:
		reason := quoted(cmp.Or(next.Reason, f.status.Blocker, next.Title))
		r.Blocker = r.Blocker.and(phrase("every open task is blocked: %s", "所有待办任务均被阻塞：%s", reason))
		r.Current = phrase("clear the blocker: %s", "排除阻塞：%s", reason)
	case f.status.Blocker != "":
		r.Blocker = r.Blocker.and(phrase("the status file says: %s", "状态文件记录：%s", quoted(f.status.Blocker)))
		r.Current = phrase("clear the blocker: %s", "排除阻塞：%s", quoted(f.status.Blocker))
	case r.Task != "":
		r.Current = phrase("restart the work on: %s", "重新推进：%s", quoted(step))
	default:
		r.Current = phrase("add an open task, or stop the work", "补充待办任务，或停止执行")
	}
}

// whyNoProgress says that nothing changed, and what may have looked as if it had.
func (r *Report) whyNoProgress(f *facts) Phrase {
	minutes := strconv.FormatFloat(r.Window.Minutes(), 'f', -1, 64)
	reason := phrase("no content changed in the last %s min", "最近 %s 分钟内没有内容变更", verbatim(minutes))
	for _, exclusion := range []struct {
		why    changes.Exclusion
		en, zh string
	}{
		{changes.Reverted, "changed and changed back: %s", "改动后又被还原：%s"},
		{changes.Older, "only older content, as after a checkout, pull or rebase: %s", "只是旧内容（如切换分支、拉取或变基）：%s"},
		{changes.Moved, "only renamed: %s", "仅重命名：%s"},
		{changes.Touched, "empty, or only new line endings or blank lines: %s", "空文件或仅换行符、空行变化：%s"},
		{changes.Undated, "deleted, but perhaps before the window: %s", "已删除，但可能早于本时间窗口：%s"},
	} {
		if paths := f.found.Excluded[exclusion.why]; len(paths) > 0 {
			return reason.and(phrase(exclusion.en, exclusion.zh, listed(paths)))
		}
	}
	if f.found.EmptyCommits > 0 {
		return reason.and(Phrase{
			words.Count(f.found.EmptyCommits, "commit") + " with nothing new for this project",
			fmt.Sprintf("%d 个提交没有本项目的新内容", f.found.EmptyCommits),
		})
	}
	if len(f.found.TestResults) > 0 {
		return reason.and(phrase("only test results: %s", "只有测试结果：%s", listed(f.found.TestResults)))
	}
	return reason
}

// addRisks adds the risks, those that bear on the verdict first.
func (r *Report) addRisks(f *facts, ticked []tickedTask) {
	all := func(holds func(changes.Delta) bool) bool {
		return r.Detected() && !slices.ContainsFunc(r.Deltas, func(d changes.Delta) bool { return !holds(d) })
	}
	if guessed := all(func(d changes.Delta) bool { return d.Guessed }); f.first && (guessed || f.noCommit) {
		r.risk(MtimeOnly, phrase("first run: only mtimes to go by", "首次运行：只能依据修改时间（mtime）判断"))
	} else if guessed {
		r.risk(MtimeOnly, phrase("no checkpoint dates the change: only mtimes to go by",
			"没有检查点能确定改动时间：只能依据修改时间（mtime）判断"))
	}
	if all(func(d changes.Delta) bool { return d.Blank }) {
		r.risk(WhitespaceOnly, phrase("only whitespace changed", "改动仅涉及空白字符"))
	}
	var unbacked []string
	gone := 0
	at := []*tasks.Todo{f.list.Next(), f.list.First(tasks.Active)}
	for _, tick := range ticked {
		switch {
		case tick.backed:
			at = append(at, tick.task)
		case tick.task.Title == "":
			gone++
		default:
			unbacked = append(unbacked, tick.task.Title)
		}
	}
	if gone > 0 {
		r.risk(TickedNoArtifact, Phrase{
			words.Count(gone, "open task") + " left the list with no artifact to show",
			fmt.Sprintf("%d 个待办任务已从清单移除，但没有对应产物", gone),
		})
	}
	if len(unbacked) > 0 {
		r.risk(TickedNoArtifact, phrase("ticked off with no artifact behind it: %s", "已勾选但没有对应产物：%s", listed(unbacked)))
	}
	// The work may be for the next task, for one in progress, or for one that it has just finished.
	at = slices.DeleteFunc(at, func(task *tasks.Todo) bool { return task == nil })
	if len(at) > 0 && all(func(d changes.Delta) bool {
		covers := func(task *tasks.Todo) bool { return len(task.Paths) == 0 || task.Names(d.Path) }
		return !slices.ContainsFunc(at, covers)
	}) {
		r.risk(OffTask, phrase("the changes touch nothing that the task names: %s",
			"改动未涉及任务提到的文件：%s", listed(at[0].Paths)))
	}
	if f.found.Rewound {
		r.risk(Clock, phrase("the clock was set back since the last run", "自上次运行以来时钟被回拨"))
	}
	if len(f.found.Postdated) > 0 {
		r.risk(Clock, phrase("dated in the future: %s", "时间戳在未来：%s", listed(f.found.Postdated)))
	}
	if len(f.found.Unreadable) > 0 {
		r.risk(Unreadable, phrase("cannot read %s", "无法读取 %s", listed(f.found.Unreadable)))
	}
	next := f.list.Next()
	switch {
	case f.listName == "":
		r.risk(NoTasks, phrase("there is no task list", "没有任务清单"))
	case len(f.list) == 0:
		r.risk(NoTasks, phrase("no task was found in %s", "%s 中没有找到任务", verbatim(f.listName)))
	case next != nil && !next.Criteria:
		r.risk(NoCriteria, phrase("the next task has no acceptance criteria: %s", "下一个任务没有验收标准：%s", quoted(next.Title)))
	}
}
