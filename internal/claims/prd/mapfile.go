package prd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// tables turns a map into TOML. It holds plain lines, a [criteria] table, or the one and then the other.
func (m *Mapping) tables(file File) ([][]byte, error) {
	var plain [][2]string
	var tables [][]byte
	// spelling keeps a criterion's commands under one key, and so in their order.
	spelling, number := map[string]string{}, 0
	for line := range strings.Lines(string(file.Text)) {
		line = strings.TrimSpace(line)
		number++
		if line == "" || line[0] == '#' {
			continue
		}
		if opensTable(line) {
			// The lines before it become blank, so that an error names the right line.
			rest := strings.SplitAfterN(string(file.Text), "\n", number)[number-1]
			tables = [][]byte{file.Text}
			if len(plain) > 0 {
				tables[0] = []byte(strings.Repeat("\n", number-1) + rest)
			}
			break
		}
		entry, ok := m.split(line)
		if !ok {
			return nil, &preflight.Error{
				Message: fmt.Sprintf("%s:%d: this is neither a [criteria] table nor a criterion and its command",
					file.Name, number),
				Hint: `write <criterion>: <command>, or put [criteria] above lines such as "SC-1" = "make test"`,
			}
		}
		if entry[1] != "" && entry[1][0] != '#' {
			name := Normalize(entry[0])
			spelling[name] = cmp.Or(spelling[name], entry[0])
			plain = append(plain, [2]string{spelling[name], entry[1]})
		}
	}
	if len(plain) == 0 {
		return tables, nil
	}
	table, err := mapOf(plain)
	return append(tables, table), err
}

func opensTable(line string) bool {
	name, _, _ := strings.Cut(strings.ToLower(line), "=")
	name = strings.ReplaceAll(name, " ", "")
	header, _, _ := strings.Cut(name, "#")
	return strings.HasPrefix(name, "[criteria") || strings.HasPrefix(name, "criteria.") || name == "criteria" ||
		strings.HasPrefix(name, "[") && strings.HasSuffix(header, "]") && !strings.Contains(header, ":")
}

// split cuts a plain line after the longest start of it that names a criterion, since either side may hold colons.
func (m *Mapping) split(line string) (entry [2]string, ok bool) {
	line = strings.TrimPrefix(strings.TrimPrefix(line, "- "), "* ")
	cut := strings.Index(line+" ", ": ")
	if cut < 0 {
		cut = strings.IndexByte(line, ':')
	}
	const maxColons = 64
	known := false
	for i, seen := 0, 0; i < len(line) && seen < maxColons; i++ {
		if line[i] != ':' {
			continue
		}
		seen++
		if len(m.names[Normalize(line[:i])]) > 0 {
			cut, known = i, true
		}
	}
	// A line of TOML that lacks its table is not to be read as one that matches nothing.
	if cut <= 0 || !known && strings.Contains(line[:cut], `= "`) {
		return entry, false
	}
	command := strings.TrimSpace(line[cut+1:])
	inner := strings.Trim(command, "`")
	if len(inner) == len(command)-2 && command[0] == '`' && !strings.Contains(inner, "`") {
		command = strings.TrimSpace(inner)
	}
	return [2]string{strings.TrimSpace(line[:cut]), command}, true
}

const skeletonHeader = `# Give each criterion a command that fails unless it holds, or a list of them.
# To set one aside, write { evaluation = "why it takes a person" } or { struck = "why" }.
# One that is left empty is unmapped, and blocks.

[criteria]
`

// WriteSkeleton writes a map with an empty command for each criterion. It never overwrites a file.
func (in *Input) WriteSkeleton(criteria []Criterion) (File, error) {
	m, text, written := newMapping(criteria), skeletonHeader, map[string]bool{}
	for i := range m.Items {
		item := &m.Items[i]
		names := spellings(*item)
		firstOwn := slices.IndexFunc(names, func(name string) bool { return !m.shared[Normalize(name)] })
		key, comment := names[max(0, firstOwn)], ""
		if !strings.HasSuffix(key, item.Text) {
			comment = "# " + strings.Map(printable, item.Text) + "\n"
		}
		if !written[key] {
			written[key] = true
			text += "\n" + comment + toml.Key{strings.ToValidUTF8(key, "\uFFFD")}.String() + ` = ""` + "\n"
		}
	}
	target := in.MapFile()
	err := textfile.Create(target.Path, []byte(text))
	if errors.Is(err, fs.ErrExist) {
		const hint = "preflight verify names the criteria that it lacks"
		err = &preflight.Error{Message: target.Name + " exists already, and is left as it is", Hint: hint}
	}
	return target, err
}

func printable(r rune) rune {
	if r < ' ' || r == 0x7f {
		return ' '
	}
	return r
}

// mapOf writes a map of claims and their commands. A claim that repeats gets a list of them.
func mapOf(entries [][2]string) ([]byte, error) {
	criteria := map[string][]string{}
	for _, entry := range entries {
		criteria[entry[0]] = append(criteria[entry[0]], entry[1])
	}
	return toml.Marshal(map[string]map[string][]string{"criteria": criteria})
}
