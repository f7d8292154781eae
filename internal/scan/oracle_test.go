package scan

import (
	"bytes"
	"encoding/json"
	"go/scanner"
	"go/token"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"mvdan.cc/sh/v3/syntax"
)

// ranges are a file's comments as byte offsets. They are nil for a file that
// the oracle rejects.
type ranges [][2]int

// An oracle is a lexer that shares no code with ours.
type oracle struct {
	language string
	exts     string
	comments func(t *testing.T, files []string) []ranges
}

func oracles() []oracle {
	return []oracle{
		{"go", ".go", eachFile(goComments)},
		{"python", ".py", script("python3", "python.py")},
		{"javascript", ".js .mjs .cjs .jsx .ts .tsx", script("node", "javascript.cjs")},
		{"ruby", ".rb", script("ruby", "ruby.rb")},
		{"php", ".php", script("php", "php.php")},
		{"shell", ".sh .bash", eachFile(shellComments)},
		{"rust", ".rs", byChroma("rust")},
		{"c", ".c .h .cc .cpp .hpp", byChroma("c++")},
		{"java", ".java", byChroma("java")},
		{"kotlin", ".kt", byChroma("kotlin")},
		{"csharp", ".cs", byChroma("c#")},
		{"swift", ".swift", byChroma("swift")},
		{"elixir", ".ex .exs", byChroma("elixir")},
	}
}

func readFile(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func eachFile(comments func(src []byte) ranges) func(*testing.T, []string) []ranges {
	return func(t *testing.T, files []string) []ranges {
		var all []ranges
		for _, file := range files {
			all = append(all, comments(readFile(t, file)))
		}
		return all
	}
}

func script(program, name string) func(*testing.T, []string) []ranges {
	return func(t *testing.T, files []string) []ranges {
		cmd := exec.CommandContext(t.Context(), program, "testdata/oracle/"+name)
		cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(files, "\n")+"\n"), t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v", cmd, err)
		}
		all := make([]ranges, len(files))
		lines := json.NewDecoder(bytes.NewReader(out))
		for i := range all {
			if err := lines.Decode(&all[i]); err != nil {
				t.Fatalf("%s on %s: %v", cmd, files[i], err)
			}
		}
		return all
	}
}

func goComments(src []byte) ranges {
	file := token.NewFileSet().AddFile("", -1, len(src))
	var s scanner.Scanner
	s.Init(file, src, nil, scanner.ScanComments)
	found := ranges{}
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		if tok == token.COMMENT {
			found = append(found, [2]int{file.Offset(pos), file.Offset(pos) + len(text)})
		}
	}
	if s.ErrorCount > 0 {
		return nil
	}
	return found
}

func shellComments(src []byte) ranges {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(bytes.NewReader(src), "")
	if err != nil {
		return nil
	}
	found := ranges{}
	syntax.Walk(file, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.Comment); ok {
			found = append(found, [2]int{int(c.Pos().Offset()), int(c.End().Offset())})
		}
		return true
	})
	return found
}

func byChroma(name string) func(*testing.T, []string) []ranges {
	return eachFile(func(src []byte) ranges {
		tokens, err := lexers.Get(name).Tokenise(&chroma.TokeniseOptions{State: "root"}, string(src))
		if err != nil {
			return nil
		}
		found, offset := ranges{}, 0
		for tok := range tokens.Stdlib() {
			// Chroma files Rust's documentation comments under strings, and
			// preprocessor lines under comments.
			isComment := tok.Type.InCategory(chroma.Comment) && !tok.Type.InSubCategory(chroma.CommentPreproc)
			if isComment || name == "rust" && tok.Type == chroma.StringDoc {
				found = append(found, [2]int{offset, offset + len(tok.Value)})
			}
			if tok.Type == chroma.Error {
				return nil
			}
			offset += len(tok.Value)
		}
		return found
	})
}
