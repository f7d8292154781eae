package command

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// eachWay runs a test with this system's way to hand sh a script, and with that of Windows.
// The scripts use only what sh has built in, which is all that works under Wine.
func eachWay(t *testing.T, test func(t *testing.T, specOf func(script string) Spec)) {
	usual := scriptInFile
	defer func() { scriptInFile = usual }()
	for _, scriptInFile = range slices.Compact([]bool{usual, true}) {
		temp := filepath.Join(t.TempDir(), "O'Brien's {a,b} $x")
		if err := os.Mkdir(temp, 0o700); err != nil {
			t.Fatal(err)
		}
		t.Setenv("TMPDIR", temp)
		t.Setenv("TMP", temp)
		test(t, func(script string) Spec { return Spec{Script: script, Env: os.Environ(), Keep: 1 << 10} })
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%s is left behind", left[0].Name())
		}
	}
}

func TestAScriptReachesTheShellAsItWasWritten(t *testing.T) {
	cases := []struct {
		script, output string
		code           int
	}{
		{"true\nfalse", "", 1},
		{"false\ntrue", "", 1},
		{"echo\tone\nexit 3\n", "one\n", 3},
		{`x='a';exit$IFS${#x}`, "", 1},
		{`printf '%s|' 'a\\b' "c\"d" '*' é`, `a\\b|c"d|*|é|`, 0},
		{": " + strings.Repeat("long ", 8000) + "; exit 4", "", 4},
	}
	eachWay(t, func(t *testing.T, specOf func(string) Spec) {
		for _, c := range cases {
			result := run(t, specOf(c.script))
			if result.Exit.Code != c.code || !bytes.HasSuffix(result.Output, []byte(c.output)) {
				t.Errorf("%.40q: %+v, output %q", c.script, result.Exit, result.Output)
			}
		}
	})
}

func TestALaunchedScriptOfSeveralLinesFails(t *testing.T) {
	eachWay(t, func(t *testing.T, specOf func(string) Spec) {
		launched, err := Launch(t.Context(), specOf("true\nfalse"), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		defer launched.Close()
		if launched.Exit.Code != 1 {
			t.Errorf("%+v, output %q", launched.Exit, launched.Output())
		}
	})
}

func TestAnAttachedScriptGetsItsArgumentsAsTheyAre(t *testing.T) {
	args := []string{"O'Brien/commit-msg", "it's", "", "*", "{a,b}", "a\nb", `C:\\x\`, "@file"}
	eachWay(t, func(t *testing.T, specOf func(string) Spec) {
		var stdout, stderr bytes.Buffer
		spec := specOf("false\nprintf '%s|' \"$0\" \"$@\"\nfalse")
		spec.AsFile = true
		exit, err := Attach(t.Context(), spec, args, &stdout, &stderr)
		if err != nil || exit.Code != 1 || stdout.String() != strings.Join(args, "|")+"|" {
			t.Errorf("%+v, %v, stdout %q, stderr %q", exit, err, &stdout, &stderr)
		}
	})
}
