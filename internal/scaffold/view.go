package scaffold

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

func (d *Draft) view(root, userDir string) render.View {
	git, add := []string{"git"}, []string{"add", config.FileName}
	if userDir != root {
		git = append(git, "-C", root)
	}
	if len(d.untracked) > 0 {
		add = append([]string{"add", "--", config.FileName}, sorted(d.untracked)...)
	}
	install := "preflight install"
	if len(d.Moved.From) > 0 {
		install += " --replace"
	}
	stage := shell.Join(slices.Concat(git, add)...)
	d.Next = []string{stage, "preflight check --staged", install, "preflight doctor --probe"}
	d.File = filepath.Join(root, config.FileName)
	return render.NewView(preflight.VerdictPass, d, func(w io.Writer, style render.Style) error {
		_, err := io.WriteString(w, render.SafeLines(d.text(style)))
		return err
	})
}

func (d *Draft) text(style render.Style) string {
	if !d.Written {
		return d.Text
	}
	if style.Quiet {
		return ""
	}
	text := "Wrote " + style.Path(d.File) + "\n"
	list := func(heading string, items []string) {
		if len(items) > 0 {
			text += heading
		}
		for _, item := range items {
			text += "  " + render.Safe(item) + "\n"
		}
	}
	for _, project := range d.Projects {
		list("", project.Criteria)
	}
	list("From "+render.Safe(strings.Join(d.Moved.From, ", "))+":\n", d.Moved.Jobs)
	list(leftHeading+"\n", d.Moved.Left)
	if len(d.Projects)+len(d.Moved.Jobs) == 0 {
		text += "It has no criteria yet: no Go, Node, Python, Ruby, Rust or Make project with a check was found.\n"
	}
	for _, note := range d.Notes {
		text += "note: " + render.Safe(note) + "\n"
	}
	return text + "\nRead it, and then run:\n  " + strings.Join(d.Next, "\n  ") + "\n"
}
