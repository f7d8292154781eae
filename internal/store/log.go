package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	logMagic     = "preflight log "
	recordPrefix = "record: "
)

// logHeader is lines for people, the record for programs, and a blank line.
// With it a log stands alone, wherever it is copied.
func logHeader(e *preflight.Evidence) ([]byte, error) {
	record, err := encode(e)
	if err != nil {
		return nil, err
	}
	exit := ""
	if e.ExitCode != nil {
		exit = strconv.Itoa(*e.ExitCode)
	}
	tests := ""
	if e.Tests != nil {
		tests = e.Tests.String()
	}
	var header bytes.Buffer
	fmt.Fprintf(&header, "%s%d\n", logMagic, format)
	for _, field := range [][2]string{
		{"id", e.ID}, {e.Kind.String(), e.Check}, {"title", e.Title},
		{"status", e.Status.String()}, {"reason", e.Reason},
		{"after", strings.Join(e.After, "\n")}, {"command", e.Command}, {"dir", e.Dir}, {"exit code", exit},
		{"tests", tests}, {"vacuous", e.Vacuous},
		{"started", e.Started.Format(time.RFC3339)}, {"ended", e.Ended.Format(time.RFC3339)},
		{"tree", e.Tree}, {"commit", e.Commit}, {"base", e.Base},
		{"copied", strings.Join(e.Copied, ", ")}, {"linked", strings.Join(e.Linked, ", ")},
		{"platform", e.Platform}, {"preflight", e.Version},
	} {
		name, value := field[0], field[1]
		if strings.ContainsFunc(value, unicode.IsControl) {
			value = strconv.Quote(value)
		}
		if value != "" {
			fmt.Fprintf(&header, "%-10s %s\n", name+":", value)
		}
	}
	fmt.Fprintf(&header, "%s%s\n", recordPrefix, record)
	return header.Bytes(), nil
}

// ParseLog splits a log into its record and the command's output.
func ParseLog(log []byte) (*preflight.Evidence, []byte, error) {
	rest := bytes.TrimLeft(log, " \t\r\n")
	if !bytes.HasPrefix(rest, []byte(logMagic)) {
		return nil, nil, errors.New("it is not a preflight log")
	}
	_, rest, found := bytes.Cut(rest, []byte("\n"+recordPrefix))
	if !found {
		return nil, nil, errors.New("its record line is missing")
	}
	record, rest, _ := bytes.Cut(rest, []byte("\n"))
	_, output, _ := bytes.Cut(rest, []byte("\n"))
	evidence, err := decode(record)
	return evidence, output, err
}

// ReadExported reads the record in an exported log, whatever line endings or
// encoding the file has gained on its way.
func ReadExported(path string) (*preflight.Evidence, error) {
	const maxHeader = 64 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	log, err := io.ReadAll(io.LimitReader(file, maxHeader))
	if err != nil {
		return nil, err
	}
	evidence, _, err := ParseLog(textfile.Decode(log))
	return evidence, err
}
