package hygiene

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/stock"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// inspection is one stock check's look at a change. It judges each changed file whole.
type inspection struct {
	change   Change
	check    preflight.Check
	settings config.Check
	// changed holds, by path, the files that are new against the first known commit.
	changed map[string]git.Change
	// faults holds what was found, by the file's path, and unread those of the files that could not be read.
	faults  map[string][]stock.Fault
	unread  map[string]bool
	checked int
	// inHistory is set if a fault is in an earlier commit.
	inHistory bool
	outcome   Outcome
}

func newInspection(change Change, check preflight.Check, settings config.Check, changes []git.Change) *inspection {
	in := &inspection{
		change: change, check: check, settings: settings,
		faults: map[string][]stock.Fault{}, unread: map[string]bool{},
	}
	in.changed = in.newFiles(changes)
	return in
}

// newFiles leaves out a file that changed only its mode, or moved unchanged from where the same was asked of it.
func (in *inspection) newFiles(changes []git.Change) map[string]git.Change {
	formatOf := func(path string) string {
		if in.check == preflight.Syntax {
			return string(stock.FormatOf(path))
		}
		return "any"
	}
	files := map[string]git.Change{}
	for _, change := range withoutRenames(changes, in.settings.Exclude.Match, formatOf) {
		if change.New.IsFile() && formatOf(change.Path) != "" {
			files[change.Path] = change
		}
	}
	return files
}

func (in *inspection) inspect(file *source, attributes attributeReaders) error {
	path := file.entry.Path
	if _, changed := in.changed[path]; !changed {
		return nil
	}
	if in.change.Cleared[clearance{in.check, file.entry}] {
		in.checked++
		return nil
	}
	values, err := attributes.now.Of(path)
	if err != nil {
		return err
	}
	reason, err := in.leftOut(file, values)
	if err == nil && reason == "" {
		reason, err = in.judge(file, values)
	}
	if reason != "" {
		in.outcome.note(preflight.Finding{File: path, Message: "left out: " + reason})
	} else {
		in.checked++
	}
	return err
}

// leftOut says why a file is not judged, and otherwise leaves it loaded.
func (in *inspection) leftOut(file *source, attributes map[string]string) (string, error) {
	if in.settings.Exclude.Match(file.entry.Path) {
		return "excluded", nil
	}
	// An exported log may hold a key that a command printed.
	if in.check != preflight.PrivateKey && own.InTree(in.change.Repo, file.entry) {
		return "preflight's own output", nil
	}
	filter := attributes["filter"]
	switch err := file.load(); {
	case err != nil, in.check == preflight.LargeFile:
		return "", err
	case file.isLFSPointer():
		return "stored in Git LFS", nil
	case !file.isText && filter != "" && filter != "false":
		return "encoded by the filter " + filter, nil
	case in.check == preflight.Syntax:
	case !file.isText && (in.check == preflight.Conflict || file.tooLarge()):
		return "binary", nil
	case file.tooLarge() && scan.MayBeData(file.entry.Path, file.text):
		return "large data", nil
	case file.tooLarge():
		return cmp.Or(scan.LeftOutByPath(file.entry.Path), scan.LeftOutByHeader(file.entry.Path, file.text)), nil
	}
	return "", nil
}

// judge records a file's faults, or says why it turned out not to be one to judge.
func (in *inspection) judge(file *source, attributes map[string]string) (leftOut string, err error) {
	path, limit := file.entry.Path, file.limit()
	format := stock.FormatOf(path)
	if in.check == preflight.Syntax {
		limit = min(limit, format.MaxSize())
	}
	var faults []stock.Fault
	// lasting is set if the same file will be judged the same in any other tree.
	lasting := true
	switch {
	case in.check == preflight.LargeFile:
		if file.size > in.settings.MaxSize {
			faults = []stock.Fault{{Message: overLimit(file.size, in.settings.MaxSize)}}
		}
	case file.size > limit:
		in.unread[path] = true
		faults = []stock.Fault{{Message: "not checked: it " + overLimit(file.size, limit)}}
	case in.check == preflight.PrivateKey:
		faults = stock.Keys(file.whole)
	case in.check == preflight.Conflict:
		size, _ := strconv.Atoi(attributes["conflict-marker-size"])
		if size <= 0 {
			size = stock.MarkerSize
		}
		lasting = size == stock.MarkerSize
		faults = stock.Conflicts(path, file.whole, size, func() (earlier []byte) {
			lasting = false
			earlier, err = textOf(in.change.Repo, in.changed[path].Old)
			return earlier
		})
	default:
		var fault *stock.Fault
		fault, leftOut = stock.Syntax(format, file.whole)
		if fault != nil {
			faults = []stock.Fault{*fault}
		}
	}
	if len(faults) > 0 {
		in.faults[path] = faults
	} else if lasting && leftOut == "" && in.change.Cleared != nil {
		in.change.Cleared[clearance{in.check, file.entry}] = true
	}
	return leftOut, err
}

func overLimit(size, limit int64) string {
	is, most := words.Size(size), words.Size(limit)
	if is == most || limit < 1<<10 {
		is, most = words.Count(int(size), "byte"), words.Count(int(limit), "byte")
	}
	return fmt.Sprintf("is %s, over the limit of %s", is, most)
}

// excuse drops the faults of each file that another known commit, or a peer, has just as it is.
func (in *inspection) excuse(known []string) error {
	for _, commit := range known[1:] {
		if len(in.faults) == 0 {
			return nil
		}
		changes, err := in.change.Diff(commit)
		if err != nil {
			return err
		}
		changed := in.newFiles(changes)
		maps.DeleteFunc(in.faults, func(path string, _ []stock.Fault) bool { return changed[path].Path == "" })
	}
	if len(in.faults) == 0 || in.change.Peers == nil {
		return nil
	}
	peers, err := in.change.Peers()
	for _, peer := range peers {
		before := len(in.faults)
		for path := range in.faults {
			entry, err := in.change.Repo.Lookup(peer, path)
			if err != nil {
				return err
			}
			if entry.ID == in.changed[path].New.ID {
				delete(in.faults, path)
			}
		}
		if len(in.faults) < before {
			in.outcome.Peers = append(in.outcome.Peers, peer)
		}
	}
	return err
}

func (in *inspection) conclude() Outcome {
	unread := 0
	for _, path := range slices.Sorted(maps.Keys(in.faults)) {
		if in.unread[path] {
			unread++
		}
		for _, fault := range in.faults[path] {
			in.outcome.find(preflight.Finding{File: path, Line: fault.Line, Message: fault.Message})
		}
	}
	switch faulty := len(in.faults) - unread; {
	case faulty > 0:
		problem, remedy := wordingOf(in.check)
		in.outcome.Summary = words.Count(faulty, "file") + " " + problem
		in.outcome.hint(remedy)
	case unread > 0:
		in.outcome.Summary = words.Count(unread, "file") + " not checked"
	default:
		in.outcome.Summary = words.Count(in.checked, "file") + " checked"
	}
	if in.inHistory {
		in.outcome.hint("deleting a file leaves it in the history; edit or squash that commit with git rebase -i")
	}
	if len(in.faults) > 0 {
		in.outcome.hint("to leave a file out, add it to exclude under [checks." + string(in.check) + "]")
	}
	return in.outcome
}

func wordingOf(check preflight.Check) (problem, remedy string) {
	switch check {
	case preflight.Conflict:
		return "with conflict markers", "keep the right lines, and delete the markers"
	case preflight.PrivateKey:
		return "with a private key", "take the key out of every commit that has it, and replace it if one was ever shared"
	case preflight.LargeFile:
		return "over the limit", "keep it in Git LFS or outside the repository, or raise max_size under [checks.large-file]"
	}
	return "with a syntax error", "fix the first error of each file; there may be more after it"
}
