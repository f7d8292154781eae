package config

import (
	"strings"
	"testing"
	"time"
)

func TestPlans(t *testing.T) {
	c, err := Parse([]byte("[plans]\nfiles = './plans/*.md'"))
	if err != nil || !c.Plans.Files.Match("plans/a.md") || c.Plans.Files.Match("a.md") || c.Plans.TaskTimeout() != 30*time.Second {
		t.Errorf("%+v, %v", c, err)
	}
	if c, err = Parse([]byte("plans.timeout = '2m'")); err != nil || c.Plans.TaskTimeout() != 2*time.Minute {
		t.Errorf("%+v, %v", c, err)
	}
	for text, want := range map[string]string{
		"[plans]":                "names no plan",
		"plans.files = []":       "names no plan",
		"plans.file = ['a.md']":  "unknown key plans.file",
		"plans.files = ['../a']": "points outside",
		"plans.timeout = 30":     "length of time",
		"plans = ['a.md']":       "must be a table",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
