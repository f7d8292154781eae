package review

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

const (
	none  = `{"findings":[]}`
	grave = `{"findings":[{"severity":"HIGH","message":"wrong"}]}`
	// inFile is what a tool of the agent prints.
	inFile = `{"findings":[{"severity":"CRITICAL","message":"from a file"}]}`

	claudeStart = `{"type":"system","subtype":"init","session_id":"s"}`
	codexStart  = `{"type":"thread.started","thread_id":"t"}` + "\n" + `{"type":"turn.started"}`
	codexEnd    = `{"type":"turn.completed","usage":{}}`
)

func lines(each ...string) string { return strings.Join(each, "\n") }

func claudeSays(text string) string {
	return `{"type":"assistant","message":{"content":[{"type":"text","text":` + strconv.Quote(text) + `}]},` +
		`"parent_tool_use_id":null,"session_id":"s"}`
}

func claudeReads(text string) string {
	return `{"type":"user","message":{"content":[{"type":"tool_result","content":` + strconv.Quote(text) + `}]},` +
		`"session_id":"s","tool_use_result":` + text + `}`
}

// claudeEnds is a result. Further keys take the place of the usual ones.
func claudeEnds(text, further string) string {
	return `{"type":"result","subtype":"success","is_error":false,"stop_reason":"end_turn","terminal_reason":"completed",` +
		`"session_id":"s","result":` + strconv.Quote(text) + further + `}`
}

func codexSays(text string) string {
	return `{"type":"item.completed","item":{"type":"agent_message","text":` + strconv.Quote(text) + `}}`
}

func codexReads(text string) string {
	return `{"type":"item.completed","item":{"type":"command_execution","aggregated_output":` + strconv.Quote(text) + `}}`
}

func geminiEnds(text, further string) string {
	return lines("{", ` "session_id": "s",`, ` "response": `+strconv.Quote(text)+further+",", ` "stats": {}`, "}")
}

func indented(text string) string {
	var long bytes.Buffer
	_ = json.Indent(&long, []byte(text), "", " ")
	return long.String()
}

func envelopes(answer string) []string {
	events := []string{claudeStart, claudeSays("Let me look."), claudeReads(inFile), claudeSays(answer), claudeEnds(answer, "")}
	list := "[" + strings.Join(events, ",") + "]"
	return []string{
		claudeEnds(answer, ""), lines(events...), list, geminiEnds(answer, ""),
		lines(codexStart, codexSays("Let me look."), codexReads(inFile), codexSays(answer), codexEnd),
	}
}

func TestFindingsAreCounted(t *testing.T) {
	cases := map[string]int{
		claudeEnds(grave, `,"structured_output":`+indented(grave)):                                       1,
		claudeEnds("", `,"structured_output":`+grave):                                                    1,
		claudeEnds(grave, `,"structured_output":`+none):                                                  1,
		indented("[" + claudeStart + "," + claudeEnds(grave, "") + "]"):                                  1,
		lines(claudeStart, claudeSays(grave), claudeEnds(none, "")):                                      1,
		lines(strings.Replace(claudeSays(inFile), "null", `"call"`, 1), claudeEnds(none, "")):            0,
		lines(codexStart, codexSays(grave), codexSays(none), codexEnd):                                   1,
		lines(codexStart, `{"type":"error","message":"Reconnecting... 1/5"}`, codexSays(none), codexEnd): 0,
		lines(grave, claudeEnds(none, ""), grave):                                                        2,
		lines(envelopes(grave)...):                                                                       5,
	}
	for _, prose := range []string{
		"", "{name} is a placeholder.", "{ opens a block", lines("func f()", "{", "\treturn", "}", "My findings: two."),
		`{"name": user.name}`, lines("{", `  "retries": 3,`, "  ...", "}"), `[{"a":1}]`, "{}", "[{link}](x)",
	} {
		for answer, count := range map[string]int{none: 0, grave: 1} {
			text := lines(prose, "```json", answer, "```", "{name} again.")
			for _, whole := range append(envelopes(text), text) {
				cases[whole] = count
			}
		}
	}
	for text, want := range cases {
		for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n\r\n")} {
			if answer, err := Parse([]byte(saved)); err != nil || len(answer.Findings) != want {
				t.Errorf("%s\n got %v, %v; want %d findings", saved, answer.Findings, err, want)
			}
		}
	}
}

// A good answer beside a bad one never makes up for it.
func TestFailuresAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		claudeEnds("API Error: 400", `,"is_error":true`):                         "API Error: 400",
		claudeEnds("", `,"subtype":"error_max_turns","errors":["Out of turns"]`): "Out of turns",
		claudeEnds(none, `,"stop_reason":"max_tokens"`):                          "max_tokens",
		claudeEnds(none, `,"terminal_reason":"hook_stopped"`):                    "hook_stopped",
		claudeEnds("", ""):                                                                           "last message",
		lines(claudeStart, claudeSays(none)):                                                         "did not finish",
		lines(claudeReads(none), claudeEnds("Fine.", "")):                                            "last message",
		lines(claudeStart, geminiEnds(none, `,"session_id":"other"`)):                                "did not finish",
		claudeEnds(claudeEnds(none, ""), ""):                                                         "last message",
		lines(codexStart, codexSays(none)):                                                           "did not finish",
		lines(codexStart, codexReads(none), codexEnd):                                                "last message",
		lines(codexStart, codexSays(none), codexSays("I gave up."), codexEnd):                        "I gave up",
		lines(codexStart, codexSays(grave[:30]+`H","mess`), codexSays(none), codexEnd):               "malformed",
		lines(codexStart, codexSays(none), `{"type":"turn.failed","error":{"message":"no credit"}}`): "no credit",
		lines(codexStart, codexSays(none), `{"type":"error","message":"no credit"}`):                 "no credit",
		geminiEnds(none, `,"error":{"message":"no credit"}`):                                         "no credit",
		geminiEnds(none, `,"warnings":["Loop detected"]`):                                            "Loop detected",
		`{"output":` + strconv.Quote(grave) + `}`:                                                    "outside",
		`{'findings': [{'severity': 'HIGH'}]}`:                                                       "malformed",
		`{findings: [{severity: HIGH}]}`:                                                             "malformed",
		`{"findings":[{"message":"no comma" "file":"a"}]}`:                                           "malformed",
		lines(`{"wrapper": oops, "inner":`, none, "}"):                                               "malformed",
	} {
		for _, whole := range []string{text, lines(none, text), lines(text, none)} {
			if answer, err := Parse([]byte(whole)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s\n got %+v, %v; want %q", whole, answer, err, want)
			}
		}
	}
}

func TestNoCutIsPassedOver(t *testing.T) {
	for _, text := range append(envelopes(grave), grave, indented(grave), sarif(`{"level":"error"}`)) {
		// Up to its first quote, an answer cannot be told from prose.
		for length := strings.Index(text, `"`) + 1; length < len(text); length++ {
			for _, whole := range []string{text[:length], lines(none, text[:length]), lines(text[:length], none)} {
				if answer, err := Parse([]byte(whole)); err == nil {
					t.Fatalf("%s\n was read as %+v", whole, answer)
				}
			}
		}
	}
}
