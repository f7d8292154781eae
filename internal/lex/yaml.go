package lex

// yamlReader follows enough of YAML's structure to know where a scalar
// starts, as only there does a quote open a string.
type yamlReader struct {
	*lexer
	line   int  // offset of the current line
	parent int  // column of the latest key or "-"
	flow   int  // open brackets and braces
	plain  bool // a plain scalar is open, and deeper lines continue it
}

func yamlDocument(l *lexer, _ *Language) {
	y := yamlReader{lexer: l, parent: -1}
	for l.pos < len(l.src) {
		y.line = l.pos
		l.pos = l.skipSet(l.pos, " \t")
		if l.pos == y.line && !l.atLineEnd(l.pos) && !oneOf(l.at(l.pos), "#]}") && y.parent >= 0 {
			y.flow = 0 // a template's stray brace must not spoil the rest
		}
		if y.plain && y.flow == 0 && y.parent >= 0 && y.column() > y.parent && !l.has("#") {
			y.plainScalar()
		}
		for y.node() {
		}
		l.pos = l.nextLine(l.pos)
	}
}

func (y *yamlReader) column() int { return y.pos - y.line }

// separated reports whether white space or the end comes at i.
func (y *yamlReader) separated(i int) bool { return i >= len(y.src) || isSpace(y.src[i]) }

// node reads one piece of a line, and reports whether more may follow.
func (y *yamlReader) node() bool {
	if y.pos = y.skipSet(y.pos, " \t"); y.atLineEnd(y.pos) {
		return false
	}
	c, column := y.src[y.pos], y.column()
	y.plain = false
	switch {
	case c == '#':
		y.lineComment()
	case column == 0 && y.has("---") && y.separated(y.pos+3):
		y.parent = -1
		y.skip(3)
	case oneOf(c, "-?") && y.separated(y.pos+1):
		y.parent = column
		y.skip(1)
	case c == ':' && (y.flow > 0 || y.separated(y.pos+1)), c == ',' && y.flow > 0:
		y.skip(1)
	case c == '[' || c == '{':
		y.flow++
		y.skip(1)
	case (c == ']' || c == '}') && y.flow > 0:
		y.flow--
		y.skip(1)
	case c == '&' || c == '!':
		y.pos = y.skipTo(y.pos, whiteSpace+",]}")
	case (c == '|' || c == '>') && y.flow == 0:
		y.blockScalar()
		return false
	default:
		y.scalar(column)
	}
	return true
}

func (y *yamlReader) scalar(column int) {
	switch y.src[y.pos] {
	case '"':
		y.literal(nil, &quote{close: `"`, multiline: true}, 1)
	case '\'':
		y.literal(nil, &quote{close: "'", multiline: true, raw: true, doubled: true}, 1)
	default:
		y.plainScalar()
	}
	if y.flow == 0 && y.at(y.skipSet(y.pos, " \t")) == ':' {
		y.parent = column
	}
}

// plainScalar reads an unquoted key or value, which is Text.
func (y *yamlReader) plainScalar() {
	end := y.pos
	for ; !y.atLineEnd(end); end++ {
		c := y.src[end]
		if end > y.pos && (c == ':' && y.separated(end+1) || c == '#' && isSpace(y.src[end-1]) || y.flow > 0 && oneOf(c, ",[]{}")) {
			break
		}
	}
	y.mark(Text, end)
	y.plain = true
}

// blockScalar reads a "|" or ">" header, and the lines indented below it.
func (y *yamlReader) blockScalar() {
	indent := -1
	for y.skip(1); oneOf(y.at(y.pos), "+-123456789"); y.skip(1) {
		if c := y.src[y.pos]; isDigit(c) {
			indent = max(y.parent, 0) + int(c-'0')
		}
	}
	if y.pos = y.skipSet(y.pos, " \t"); y.has("#") {
		y.lineComment()
	}
	y.pos = y.lineEnd(y.pos)
	for line := y.nextLine(y.pos); line < len(y.src); line = y.nextLine(line) {
		first := y.skipSet(line, " ")
		if y.atLineEnd(y.skipSet(first, "\t")) {
			continue
		}
		if indent < 0 {
			indent = max(first-line, y.parent+1)
		}
		if first-line < indent || first == line && y.hasAt(line, "---") {
			return
		}
		y.mark(String, y.lineEnd(first))
	}
}
