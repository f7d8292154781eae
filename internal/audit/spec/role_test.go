package spec

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestDiscover(t *testing.T) {
	// Each is a role and, after a space, the feature folder.
	want := map[string]string{
		"specs/001-loans/spec.md":                    "requirements specs/001-loans",
		"specs/001-loans/plan.md":                    "design specs/001-loans",
		"specs/001-loans/TASKS.md":                   "tasks specs/001-loans",
		"specs/001-loans/contracts/api.md":           "design specs/001-loans",
		"specs/001-loans/checklists/requirements.md": "background specs/001-loans",
		".kiro/specs/fines/requirements.md":          "requirements .kiro/specs/fines",
		"openspec/changes/holds/proposal.md":         "requirements openspec/changes/holds",
		"openspec/changes/holds/specs/desk/spec.md":  "requirements openspec/changes/holds",
		"openspec/changes/archive/old/design.md":     "background ",
		"docs/prd/requirements.md":                   "requirements ",
		"docs/stories/1.2.story.md":                  "tasks ",
		"docs/feature-list.md":                       "feature list ",
		"docs/spec.md":                               "design ",
		"docs/decisions/requirements-decisions.md":   "answers ",
		"docs/qa-1.markdown":                         "test plan ",
		"specs/004-reports/spec.md":                  "requirements specs/004-reports",
		"docs/stories/1.3.export-report.md":          "tasks ",
		"docs/report-export-design.md":               "design ",
		"docs/qa-report.md":                          "background ",
		"docs/about.md":                              "further spec ",
	}
	fsys := fstest.MapFS{"node_modules/a/spec.md": {}, ".github/spec.md": {}, "docs/.#spec.md": {}, "docs/own.md": {}}
	for name := range want {
		fsys[name] = &fstest.MapFile{}
	}
	fsys["docs/qa-1.markdown"].Data = []byte("\ufeff# Test Plan: Loans\r\n")
	files, err := Discover(fsys, ".", func(file string) bool { return file == "docs/own.md" })
	if err != nil || len(files) != len(want) {
		t.Fatal(files, err)
	}
	set, err := Load(fsys, files)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range append(append(set.Audited, set.Background...), set.Decisions) {
		if got := d.Role.String() + " " + d.Folder; got != want[d.Path] {
			t.Errorf("%s: got %q, want %q", d.Path, got, want[d.Path])
		}
	}
}

func TestAFolderWithoutMarkdownIsRefused(t *testing.T) {
	fsys := fstest.MapFS{"src/a.go": {}}
	for dir, want := range map[string]string{"src": "src holds no Markdown file", "gone": "cannot list gone"} {
		if _, err := Discover(fsys, dir, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", dir, err)
		}
	}
}
