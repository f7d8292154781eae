package module

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/preflight/preflight/config"
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob("docs/*.md")
	guides, _ := filepath.Glob("docs/guides/*.md")
	texts := map[string]string{}
	for _, name := range slices.Concat(names, guides, []string{"README.md"}) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.ToSlash(name)] = string(text)
	}
	return texts
}

func TestEveryConfigurationInTheDocsIsValid(t *testing.T) {
	found := 0
	for name, text := range pages(t) {
		// An included file is valid only in its folder, where the test of its guide puts it.
		text = strings.ReplaceAll(text, "/preflight.toml`:\n\n```toml", "")
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(text, -1) {
			found++
			_, err := config.Parse([]byte(block[1]))
			if strings.HasPrefix(block[1], "[tasks]") {
				_, err = config.ParseTaskMap([]byte(block[1]))
			}
			if err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	if found == 0 {
		t.Error("no example was found")
	}
}

func TestLinksResolve(t *testing.T) {
	texts := pages(t)
	for name, text := range texts {
		if name != "README.md" && !strings.Contains(texts["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(name), link[1]))
			}
			heading := regexp.MustCompile(`(?im)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(texts[target]) {
				t.Errorf("%s: the link %s leads nowhere", name, link[0])
			}
		}
	}
}
