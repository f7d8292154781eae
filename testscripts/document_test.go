package testscripts

import (
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

func init() { commands["document"] = positive(2, cmdDocument) }

// document FILE ROWS reads a verification document as GitHub would. Each link
// must resolve, and the first table must have so many rows, each ending in its evidence.
func cmdDocument(ts *testscript.TestScript, args []string) {
	file := ts.MkAbs(args[0])
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(ts.ReadFile(file))))
	var table ast.Node
	rows, links := 0, 0
	ts.Check(ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *tables.TableRow:
			if table == nil || table == node.Parent() {
				table, rows = node.Parent(), rows+1
				// A stray bar would push the evidence out of the last cell.
				if last := node.LastChild().FirstChild(); last == nil || last.Kind() != ast.KindLink && !isDash(last) {
					ts.Fatalf("row %d does not end in its evidence", rows)
				}
			}
		case *ast.Link:
			links++
			target, err := url.PathUnescape(string(node.Destination))
			if err == nil {
				_, err = os.Stat(filepath.Join(filepath.Dir(file), target))
			}
			return ast.WalkContinue, err
		}
		return ast.WalkContinue, nil
	}))
	if strconv.Itoa(rows) != args[1] || links < 2 {
		ts.Fatalf("%d rows and %d links, want %s rows and at least two links", rows, links, args[1])
	}
}

func isDash(node ast.Node) bool {
	content, ok := node.(*ast.Text)
	return ok && content.Segment.Len() == len("—")
}
