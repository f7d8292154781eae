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

// report is the JSON of init.
type report struct {
	Schema   int       `json:"schema"`
	Written  bool      `json:"written"`
	File     string    `json:"file"`
	Projects []Project `json:"projects"`
	Moved    Moved     `json:"moved"`
	Notes    []string  `json:"notes"`
	Next     []string  `json:"next"`
	Config   string    `json:"config"`
}

func (d *Draft) view(root, userDir string, written bool) render.View {
	git, add := []string{"git"}, []string{"add", config.FileName}
	if userDir != root {
		git = append(git, "-C", root)
	}
	if len(d.Untracked) > 0 {
		add = append([]string{"add", "--", config.FileName}, d.Untracked...)
	}
	install := "preflight install"
	if len(d.Moved.From) > 0 {
		install += " --replace"
	}
	stage := shell.Join(slices.Concat(git, add)...)
	next := []string{stage, "preflight check --staged", install, "preflight doctor --probe"}
	file := filepath.Join(root, config.FileName)
	r := report{render.Schema, written, file, d.Projects, d.Moved, d.Notes, next, d.Text}
	return render.NewView(preflight.VerdictPass, r, func(w io.Writer, style render.Style) error {
		_, err := io.WriteString(w, render.SafeLines(r.text(style)))
		return err
	})
}

func (r report) text(style render.Style) string {
	if !r.Written {
		return r.Config
	}
	if style.Quiet {
		return ""
	}
	text := "Wrote " + style.Path(r.File) + "\n"
	list := func(heading string, items []string) {
		if len(items) > 0 {
			text += heading
		}
		for _, item := range items {
			text += "  " + render.Safe(item) + "\n"
		}
	}
	for _, project := range r.Projects {
		list("", project.Criteria)
	}
	list("From "+render.Safe(strings.Join(r.Moved.From, ", "))+":\n", r.Moved.Jobs)
	list(leftHeading+"\n", r.Moved.Left)
	if len(r.Projects)+len(r.Moved.Jobs) == 0 {
		text += "It has no criteria yet: no Go, Node, Python, Ruby, Rust or Make project with a check was found.\n"
	}
	for _, note := range r.Notes {
		text += "note: " + render.Safe(note) + "\n"
	}
	return text + "\nRead it, and then run:\n  " + strings.Join(r.Next, "\n  ") + "\n"
}
