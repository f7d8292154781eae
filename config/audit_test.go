package config_test

import (
	"strings"
	"testing"

	"github.com/preflight/preflight/config"
)

func TestAuditKeys(t *testing.T) {
	parsed, err := config.Parse([]byte("[audit]\nspec = './plan//design.md'\nfurther = []\nreports = '.'\nextractor = 'propose'"))
	if err != nil {
		t.Fatal(err)
	}
	a := parsed.Audit
	if a.Spec != "plan/design.md" || a.Reports != "." || a.Extractor != "propose" || a.ExtractorTimeout == 0 {
		t.Errorf("read %+v", a)
	}
	if a.Further == nil || a.History != nil {
		t.Errorf("an empty list must differ from none: %+v", a)
	}
	for line, want := range map[string]string{
		"spec = '../spec.md'": "outside the repository", "adr = '.git/adr'": "into .git", "answers = '.'": "whole repository",
		"tests = ''": "empty path", "extractor = ' '": "is empty", "further = ['a[']": "malformed glob",
	} {
		if _, err := config.Parse([]byte("[audit]\n" + line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
