package config

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func claimNames(template *Template) (names []string) {
	for _, claim := range template.Claims {
		if claim.Required {
			names = append(names, "+"+claim.Name)
		} else {
			names = append(names, "-"+claim.Name)
		}
	}
	return names
}

func TestShippedTemplates(t *testing.T) {
	for name, want := range map[string][]string{"utility": {"-gpu", "-volume", "-warm-up"}, "Job": {"+weights", "+gpu-tiers"}} {
		if got := claimNames(mustParse(t, "[audit]\ntemplate = '"+name+"'").Audit.Template); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
	// They are written as a user would write them.
	files, _ := shippedTemplates.ReadDir("templates")
	for _, file := range files {
		data, _ := shippedTemplates.ReadFile("templates/" + file.Name())
		name := strings.TrimSuffix(file.Name(), ".toml")
		own := mustParse(t, "[audit]\ntemplate = 'mine'\n"+strings.ReplaceAll(string(data), "templates."+name, "templates.mine")).Audit.Template
		if !slices.Equal(claimNames(own), claimNames(shippedTemplate(name))) {
			t.Errorf("%s: got %v", name, claimNames(own))
		}
	}
}

func TestATemplateIsAddedTo(t *testing.T) {
	const added = "[audit.templates.utility.forbid.gpu]\nphrases = 'TPU'\n[audit.templates.utility.require.health]\nabout = 'API'\npatterns = ['/healthz']\n"
	if template := mustParse(t, added).Audit.Template; template != nil {
		t.Errorf("%s is in force without being chosen", template.Name)
	}
	template := mustParse(t, "[audit]\ntemplate = 'utility'\n"+added).Audit.Template
	if got := claimNames(template); !slices.Equal(got, []string{"-gpu", "-volume", "-warm-up", "+health"}) {
		t.Fatalf("got %v", got)
	}
	if phrases := template.Claims[0].Phrases; !slices.Contains(phrases, "GPU") || !slices.Contains(phrases, "TPU") {
		t.Errorf("got %v", phrases)
	}
	if health := template.Claims[3]; health.About != "api" || health.Says != "health" || !health.Patterns[0].MatchString("GET /healthz") {
		t.Errorf("got %+v", health)
	}
}

func TestTemplateFaults(t *testing.T) {
	const claim = "[audit.templates.web.forbid.x]\n"
	for text, want := range map[string]string{
		"[audit]\ntemplate = 'utilty'":                                         `2: audit.template cannot be "utilty"`,
		"[audit]\ntemplate = '../templates/job'":                               "2: audit.template cannot be",
		"[audit]\ntemplate = ''":                                               "2: audit.template is empty",
		"[audit.templates.web]":                                                "1: audit.templates.web holds no claim",
		"[audit.templates.web.forbids.x]\nphrases = 'a'":                       "unknown key audit.templates.web.forbids",
		claim + "says = 'a'":                                                   "1: audit.templates.web.forbid.x has nothing to look for",
		claim + "phrases = ['a + ']":                                           `2: audit.templates.web.forbid.x.phrases cannot hold "a + "`,
		claim + "phrases = ['a|b']":                                            "cannot hold",
		claim + "patterns = ['(']":                                             "malformed regular expression",
		claim + "phrases = 'a'\nabout = 'cost'":                                `3: audit.templates.web.forbid.x.about cannot be "cost"`,
		claim + "phrases = 'a'\nper = 'tier'":                                  "unknown key",
		"[audit.templates.utility.require.gpu]\nphrases = 'a'":                 "is both required and forbidden",
		claim + "phrases = 'a'\n[audit.templates.Web.forbid.y]\nphrases = 'b'": "is set twice",
	} {
		_, err := Parse([]byte(text))
		if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Error(), want) || fault.Hint == "" {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
