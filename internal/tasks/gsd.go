package tasks

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// GSD's plans look like XML, but hold code that is not escaped, so no XML parser reads them.
var (
	taskTag      = words.Pattern(`^(?:<tasks>\s*)?<task(?:\s[^>]*)?>`)
	taskOrRemark = words.Pattern(`(?m)^[ \t]*(?:<tasks>[ \t]*)?(<!--|<task(?:\s[^>\n]*)?>)`)
	automatedTag = words.Pattern(`<automated\s[^>]*>`)
	attribute    = words.Pattern(`\b(id|name)="([^"]*)"`)
	entities     = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'",
		"<![CDATA[", "", "]]>", "")
)

// SummarySuffix ends the name of the file in which GSD sums up a plan that it has carried out.
const SummarySuffix = "SUMMARY.md"

// SummaryOf names the file whose presence makes a GSD plan complete. It is "" for a name that GSD does not give a plan.
func SummaryOf(plan string) string {
	if stem, found := strings.CutSuffix(plan, "PLAN.md"); found {
		return stem + SummarySuffix
	}
	return ""
}

// Summarize records that the summary of a GSD plan exists.
func (p *Plan) Summarize() {
	if p.Format != GSD {
		return
	}
	for i := range p.Tasks {
		p.Tasks[i].Status = Complete
	}
}

// hasTaskElement looks outside fences and quotes, where it would be an example.
func hasTaskElement(blocks []markdown.Block) bool {
	for _, block := range blocks {
		for _, line := range block.Source {
			if strings.HasPrefix(line.Markup, "<task") && taskTag().MatchString(line.Markup) {
				return true
			}
		}
		if block.Kind != markdown.Quote && hasTaskElement(block.Children) {
			return true
		}
	}
	return false
}

func (p *Plan) readGSD() error {
	p.Format, p.byTool = GSD, true
	rest, line := p.document.Text(), 1
	if strings.Contains(rest, "\n<<<<<<< ") {
		return &preflight.Error{Message: "it has a merge conflict", Hint: "resolve the conflict first"}
	}
	for {
		at := taskOrRemark().FindStringSubmatchIndex(rest)
		if at == nil {
			return nil
		}
		line += strings.Count(rest[:at[0]], "\n")
		tag, end := rest[at[2]:at[3]], "</task>"
		if tag == "<!--" {
			end = "-->"
		}
		body, after, closed := strings.Cut(rest[at[1]:], end)
		if !closed || end != "-->" && strings.Contains(body, "\n<task ") {
			const format = "the task or comment that opens on line %d is never closed, and may hide tasks"
			message := fmt.Sprintf(format, line)
			return &preflight.Error{Message: message, Hint: "close it with " + end}
		}
		if end != "-->" {
			p.Tasks = append(p.Tasks, gsdTask(tag, body, line, len(p.Tasks)+1))
		}
		rest, line = after, line+strings.Count(body, "\n")
	}
}

func gsdTask(tag, body string, line, place int) Task {
	attributes := map[string]string{}
	for _, match := range attribute().FindAllStringSubmatch(tag, -1) {
		attributes[match[1]] = match[2]
	}
	// An action may quote any element, as that of a pom.xml does.
	action := element(body, "action")
	body = strings.Replace(body, action, "", 1)
	label := cmp.Or(element(body, "name"), attributes["name"], element(body, "title"),
		element(body, "what-built"), element(body, "decision"), action)
	t := Task{Line: line, Status: Pending, label: words.Clip(markdown.Squeeze(entities.Replace(label)), 200)}
	own := idOfItem(t.label)
	t.Title, t.Number = own.title, cmp.Or(own.number, markdown.Squeeze(attributes["id"]))
	t.HasID = t.Number != ""
	t.Number = cmp.Or(t.Number, strconv.Itoa(place))
	t.listed = listedFiles(element(body, "files"))
	t.hasCriteria = element(body, "done")+element(body, "acceptance_criteria")+element(body, "verify") != ""
	t.Command, t.Problem = gsdCommand(strings.Join(elements(body, "verify"), "\n"))
	return t
}

// gsdCommand makes one command of every <automated> part, or else reads the whole text.
func gsdCommand(verify string) (command, problem string) {
	parts := elements(automatedTag().ReplaceAllString(verify, "<automated>"), "automated")
	if len(parts) == 0 {
		return commandOfText(entities.Replace(verify))
	}
	var sources []source
	for _, text := range parts {
		text = dedent(entities.Replace(text))
		switch {
		case strings.HasPrefix(text, "MISSING"): // GSD's word for a test that is not written yet
			return "", noCommand
		case strings.HasPrefix(text, "`"), caseOf(text) == title && !strings.Contains(strings.Fields(text)[0], "="):
			text, problem = commandOfText(text)
			if problem != "" {
				return text, problem
			}
		}
		sources = append(sources, source{fence: &markdown.Block{Code: text}})
	}
	return staysInTree(commandOfSources(sources))
}

// elements returns what each element of a name holds.
func elements(text, name string) []string {
	contents := strings.Split(text, "<"+name+">")[1:]
	for i := range contents {
		contents[i], _, _ = strings.Cut(contents[i], "</"+name+">")
	}
	return contents
}

// element returns what the first element of a name holds.
func element(text, name string) string {
	_, rest, _ := strings.Cut(text, "<"+name+">")
	content, _, _ := strings.Cut(rest, "</"+name+">")
	return content
}
