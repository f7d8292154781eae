package testscripts

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const statusFile = "quality-gate-status.json"

func init() {
	commands["status"] = positive(0, cmdStatus)
	commands["outside"] = positive(3, cmdOutside)
	commands["restatus"] = positive(2, cmdRestatus)
	commands["moment"] = positive(2, cmdMoment)
}

// status [PATH VALUE...] validates the status file against its schema, and checks values as json does.
func cmdStatus(ts *testscript.TestScript, args []string) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(filepath.Join(root, "docs", "quality-gate-status.schema.json"))
	ts.Check(err)
	text := ts.ReadFile(statusFile)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	ts.Check(err)
	ts.Check(schema.Validate(document))
	for pair := range slices.Chunk(args, 2) {
		got, want := lookUp(ts, json.RawMessage(text), pair[0]), pair[len(pair)-1]
		if pattern, isPattern := strings.CutPrefix(want, "~"); got != want && (!isPattern || !regexp.MustCompile(pattern).MatchString(got)) {
			ts.Fatalf("%s is %q, want %q", pair[0], got, want)
		}
	}
}

func fromNow(ts *testscript.TestScript, offset string) string {
	d, err := time.ParseDuration(offset)
	ts.Check(err)
	return time.Now().Add(d).UTC().Format(time.RFC3339)
}

// moment NAME OFFSET sets a variable to a time, such as -2h from now.
func cmdMoment(ts *testscript.TestScript, args []string) { ts.Setenv(args[0], fromNow(ts, args[1])) }

// outside RAN EXPIRES FIELDS writes a status file as another tool would. The
// times are offsets from now, or null; FIELDS go into codex_review.
func cmdOutside(ts *testscript.TestScript, args []string) {
	at := func(offset string) string {
		if offset == "null" {
			return offset
		}
		return `"` + fromNow(ts, offset) + `"`
	}
	text := fmt.Sprintf(`{"schema_version":"1","expires_at":%s,"gate_id":null,"overall_pass":false,"checks":{"codex_review":{"ran_at":%s,%s}}}`,
		at(args[1]), at(args[0]), args[2])
	ts.Check(os.WriteFile(ts.MkAbs(statusFile), []byte(text), 0o600))
}

// restatus FIELD JSON replaces the first field of that name in the status file, as a script with jq would.
func cmdRestatus(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(statusFile)
	at := regexp.MustCompile(`"` + args[0] + `": ?`).FindStringIndex(text)
	if at == nil {
		ts.Fatalf("the status file has no %s", args[0])
	}
	var old json.RawMessage
	ts.Check(json.NewDecoder(strings.NewReader(text[at[1]:])).Decode(&old))
	ts.Check(os.WriteFile(ts.MkAbs(statusFile), []byte(text[:at[1]]+args[1]+text[at[1]+len(old):]), 0o600))
}
