package markdown

import (
	"bytes"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(guarded{afterLabel{parser.NewListParser()}, isShallow}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(guarded{parser.NewATXHeadingParser(), isMarkup}, 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(guarded{parser.NewBlockquoteParser(), isMarkup}, 800),
			util.Prioritized(guarded{parser.NewHTMLBlockParser(), isComment}, 900),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		inlineSyntax(),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

var inlineParser = sync.OnceValue(func() parser.Parser {
	paragraphs := parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1000))
	return parser.NewParser(paragraphs, inlineSyntax())
})

func inlineSyntax() parser.Option {
	strike := util.Prioritized(doubleTilde{extension.NewStrikethroughParser()}, 500)
	return parser.WithInlineParsers(append(parser.DefaultInlineParsers(), strike)...)
}

// guarded is a block parser that opens a block only where allowed.
type guarded struct {
	parser.BlockParser
	allowed func(parent ast.Node, line []byte) bool
}

func (g guarded) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if line, _ := reader.PeekLine(); !g.allowed(parent, bytes.TrimSpace(line)) {
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, pc)
}

// afterLabel lets a numbered list go on right below a bold label. CommonMark allows that only for
// a list that starts at 1, and would run the items of "**More:**\n5. …\n6. …" into one paragraph.
type afterLabel struct{ parser.BlockParser }

func (a afterLabel) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if last := pc.LastOpenedBlock().Node; ast.IsParagraph(last) && last.Lines().Len() == 1 {
		label := bytes.Trim(last.Lines().Value(reader.Source()), " \t\n:")
		if bytes.HasPrefix(label, []byte("**")) && bytes.HasSuffix(label, []byte("**")) {
			pc = noOpenBlock{pc}
		}
	}
	return a.BlockParser.Open(parent, reader, pc)
}

type noOpenBlock struct{ parser.Context }

func (noOpenBlock) LastOpenedBlock() parser.Block { return parser.Block{} }

// isShallow bounds nesting, on which goldmark takes quadratic time. What lies deeper is text.
func isShallow(parent ast.Node, _ []byte) bool {
	const maxDepth = 64
	for range maxDepth {
		parent = parent.Parent()
		if parent == nil {
			return true
		}
	}
	return false
}

// isMarkup is false where > means "more than" and # means "number":
// at the start of an item, or before a figure in a wrapped line of one.
func isMarkup(parent ast.Node, line []byte) bool {
	if parent.Kind() != ast.KindListItem {
		return isShallow(parent, line)
	}
	if !parent.HasChildren() {
		return false
	}
	rest := bytes.TrimLeft(line, ">= ")
	return len(rest) == 0 || !util.IsNumeric(rest[0])
}

// isComment keeps other HTML inline: as a block it would swallow the Markdown that follows it.
func isComment(_ ast.Node, line []byte) bool { return bytes.HasPrefix(line, []byte("<!--")) }

// doubleTilde leaves single tildes alone, which mean "about" or a range.
type doubleTilde struct{ parser.InlineParser }

func (d doubleTilde) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	if line, _ := block.PeekLine(); !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return d.InlineParser.Parse(parent, block, pc)
}
