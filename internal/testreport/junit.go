package testreport

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// MaxJUnit is the size of the largest report that is read.
const MaxJUnit = 64 << 20

type junitSuite struct {
	XMLName  xml.Name
	Name     string       `xml:"name,attr"`
	Tests    string       `xml:"tests,attr"`
	Failures string       `xml:"failures,attr"`
	Suites   []junitSuite `xml:"testsuite"`
	Cases    []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name   string `xml:"name,attr"`
	Class  string `xml:"classname,attr"`
	Time   string `xml:"time,attr"`
	Status string `xml:"status,attr"`
	Inner  []struct {
		XMLName xml.Name
		Type    string `xml:"type,attr"`
	} `xml:",any"`
}

// ReadJUnit reads a report. dir is the folder that the runner ran in.
func ReadJUnit(data []byte, dir string) ([]preflight.Test, error) {
	if len(data) > MaxJUnit {
		return nil, errors.New("it is larger than the limit of 64 MiB")
	}
	// Runners copy colour codes and stray bytes into their reports, which XML forbids.
	text := bytes.Map(func(r rune) rune {
		if r < ' ' && !strings.ContainsRune("\t\r\n", r) {
			return -1
		}
		return r
	}, textfile.Decode(data))
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var root junitSuite
	if err := decoder.Decode(&root); err != nil {
		return nil, errors.New("it is not well-formed XML: " + err.Error())
	}
	switch root.XMLName.Local {
	case "testsuites":
		root.Name = ""
	case "testsuite":
	default:
		return nil, errors.New("it is no JUnit report, since it starts with <" + root.XMLName.Local + ">")
	}
	root.dropEmptyGroups(text, dir)
	return root.tests(nil, dir), nil
}

func (s *junitSuite) tests(outer []string, dir string) (tests []preflight.Test) {
	if s.Name != "" {
		outer = append(slices.Clip(outer), s.Name)
	}
	// jest-junit writes a todo as a pass that took no time, and leaves it out of the count.
	count, err := strconv.Atoi(s.Tests)
	for _, c := range s.Cases {
		test := preflight.Test{Suite: cmp.Or(c.Class, s.Name), Name: strings.TrimSpace(c.Name), Status: c.status()}
		mayBeTodo := err == nil && count < len(s.Cases) && c.Class == c.Name && c.Time == "0"
		switch {
		case test.Status == preflight.Pass && c.Class == nodeClass && isScript(c.Name, dir):
			continue
		case test.Status == preflight.Pass && mayBeTodo:
			test.Status = preflight.Skipped
		}
		switch c.Class {
		case nodeClass:
			test.Suite, test.Name = "", strings.Join(append(slices.Clip(outer), test.Name), " > ")
		case c.Name: // jest-junit again
			test.Suite = strings.TrimSuffix(s.Name, "undefined")
		}
		tests = append(tests, test)
	}
	for i := range s.Suites {
		tests = append(tests, s.Suites[i].tests(outer, dir)...)
	}
	return tests
}

func (c *junitCase) status() preflight.Status {
	status := preflight.Pass
	switch strings.ToLower(c.Status) {
	case "notrun", "disabled", "skipped", "ignored", "pending":
		status = preflight.Skipped
	case "fail", "failed", "failure", "error":
		status = preflight.Fail
	}
	for _, inner := range c.Inner {
		switch name := inner.XMLName.Local; {
		case name == "skipped" && inner.Type == "todo": // Node adds the failure that it excuses
			return preflight.Skipped
		case name == "failure" || name == "error":
			status = preflight.Fail
		case name == "skipped" && status == preflight.Pass:
			status = preflight.Skipped
		}
	}
	return status
}
