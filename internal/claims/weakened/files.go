package weakened

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/testcode"
	"github.com/preflight/preflight/internal/testcode/outline"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// maxFileSize is the size of the largest file that is read.
const maxFileSize = 4 << 20

type objects interface {
	Read(id string, limit int64) (git.Object, error)
}

// change is the files that differ between two trees.
type change struct {
	repo     objects
	settings *config.Config
	files    []git.Change
}

// isTest leaves out fixtures, whose tests are data for other tests.
func (c *change) isTest(file string) bool {
	isFixture := slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return folder == "testdata" || folder == "fixtures" || folder == "__fixtures__"
	})
	globs := c.settings.Prove.Tests
	return testcode.IsTestFile(file, globs) && (!isFixture || globs.Match(file)) && outline.Knows(file)
}

func (c *change) mayHoldTests(file string) bool {
	return c.isTest(file) || outline.MayHoldTests(file) && !scan.IsVendored(file) && !c.settings.Prove.Tests.Excludes(file)
}

func (c *change) isExcluded(file string) bool {
	return c.settings.Checks[preflight.WeakenedTests].Exclude.Match(file)
}

// text returns nothing for what is no file, or is too large.
func (c *change) text(entry git.Entry) (text []byte, tooLarge bool, err error) {
	if !entry.IsFile() {
		return nil, false, nil
	}
	object, err := c.repo.Read(entry.ID, maxFileSize)
	if err != nil || object.Size > maxFileSize {
		return nil, err == nil, err
	}
	return textfile.Decode(object.Data), false, nil
}

// outlines are the changed test files, before and after.
type outlines struct {
	before, after []*outline.Unit
	// unread are the files that are too large.
	unread []string
	count  int
	// narrowed is set if some file is there only in part.
	narrowed bool
}

// readTests reads the files whole, or with narrow only what the change can affect.
func (c *change) readTests(ctx context.Context, narrow bool) (outlines, error) {
	var read outlines
	for _, file := range c.files {
		if file.Old.ID == file.New.ID && file.Old.IsFile() == file.New.IsFile() || !c.mayHoldTests(file.Path) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return read, err
		}
		before, wasTooLarge, err := c.text(file.Old)
		if err != nil {
			return read, err
		}
		after, isTooLarge, err := c.text(file.New)
		if err != nil {
			return read, err
		}
		if !c.isTest(file.Path) && !bytes.Contains(before, []byte("test")) && !bytes.Contains(after, []byte("test")) {
			continue
		}
		if wasTooLarge || isTooLarge {
			if file.Old.IsFile() && c.isTest(file.Path) {
				read.unread = append(read.unread, file.Path)
			}
			continue
		}
		read.count++
		if narrow {
			var isPart bool
			before, after, isPart = outline.Narrow(file.Path, before, after)
			read.narrowed = read.narrowed || isPart
		}
		if file.Old.IsFile() && !c.isGenerated(file.Path, before) {
			read.before = append(read.before, c.outline(file.Path, before))
		}
		if file.New.IsFile() {
			read.after = append(read.after, c.outline(file.Path, after))
		}
	}
	return read, nil
}

func (c *change) isGenerated(file string, text []byte) bool {
	return scan.LeftOutByPath(file) != "" || scan.LeftOutByHeader(file, text) != ""
}

// outline keeps only the tests of a file that has other code too.
func (c *change) outline(file string, text []byte) *outline.Unit {
	root := outline.Read(file, text)
	if !c.isTest(file) {
		root.Words, root.Assertions, root.Cases = nil, nil, nil
		root.Children = slices.DeleteFunc(root.Children, func(unit *outline.Unit) bool {
			return countTests(unit) == 0 && (unit.Kind != outline.Suite || !strings.Contains(unit.Name, "test"))
		})
	}
	return root
}

// newPlaceOf names the file that has a deleted file's content now, if one does.
func (c *change) newPlaceOf(file string) string {
	from := slices.IndexFunc(c.files, func(f git.Change) bool { return f.Path == file && f.New.ID == "" })
	to := slices.IndexFunc(c.files, func(f git.Change) bool { return from >= 0 && f.New.ID == c.files[from].Old.ID })
	if to < 0 {
		return ""
	}
	return c.files[to].Path
}
