package git

import (
	"bufio"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/preflight/preflight/internal/proc"
)

// headSize is how much is read of an object that is over the caller's limit.
const headSize = 8 << 10

// maxMetadata bounds a commit or a tree.
const maxMetadata = 256 << 20

// Object is the content of a git object.
type Object struct {
	// ID is empty if there is no such object.
	ID   string
	Size int64
	// Data holds only the start of an object that is larger than the limit asked for.
	Data []byte
	kind string
}

// objectReader keeps one git cat-file --batch for all reads.
type objectReader struct {
	start func(stderr *proc.Capture) (*proc.Session, error)

	mu      sync.Mutex
	session *proc.Session
	out     *bufio.Reader
	stderr  *proc.Capture
	trees   sync.Map
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
}

func (o *objectReader) stop() {
	if o.session != nil {
		o.session.Close()
		o.session = nil
	}
}

func (o *objectReader) read(name string, limit int64) (Object, error) {
	if strings.ContainsAny(name, "\r\n\x00") {
		return Object{}, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.session == nil {
		o.stderr = &proc.Capture{Half: 4 << 10}
		session, err := o.start(o.stderr)
		if err != nil {
			return Object{}, err
		}
		o.session, o.out = session, bufio.NewReaderSize(session.Out, 64<<10)
	}
	object, err := o.request(name, limit)
	if err != nil {
		o.stop()
		return Object{}, &Error{"cat-file", -1, o.stderr.String() + "\n" + err.Error()}
	}
	return object, nil
}

func (o *objectReader) request(name string, limit int64) (Object, error) {
	if _, err := io.WriteString(o.session.In, name+"\n"); err != nil {
		return Object{}, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return Object{}, err
	}
	if strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return Object{}, nil
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return Object{}, malformed("cat-file", header)
	}
	object := Object{ID: fields[0], kind: fields[1]}
	object.Size, err = strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return Object{}, err
	}
	if object.Size > max(limit, headSize) {
		defer o.stop() // cheaper than reading gigabytes to their end
		object.Data = make([]byte, headSize)
		_, err = io.ReadFull(o.out, object.Data)
		return object, err
	}
	data := make([]byte, object.Size+1) // a newline follows the content
	_, err = io.ReadFull(o.out, data)
	object.Data = data[:object.Size]
	return object, err
}

func (r *Repo) newHash() hash.Hash {
	if r.format == "sha256" {
		return sha256.New()
	}
	return sha1.New()
}

func (r *Repo) objectHash(kind plumbing.ObjectType, size int64) hash.Hash {
	sum := r.newHash()
	_, _ = fmt.Fprintf(sum, "%s %d\x00", kind, size)
	return sum
}

// BlobHash returns a hash that, given so many bytes, sums to their id as a blob.
func (r *Repo) BlobHash(size int64) hash.Hash { return r.objectHash(plumbing.BlobObject, size) }

func missingObject(name string) error {
	return hinted("git cannot read the object "+name, "run git fsck, or git fetch if the clone is incomplete")
}

// Resolve returns the object that a revision names, or "" if there is none.
func (r *Repo) Resolve(rev string) (string, error) {
	object, err := r.objects.read(rev, headSize)
	if _, died := errors.AsType[*Error](err); died && strings.Contains(rev, "@{") {
		return "", nil // git dies on a missing upstream or reflog entry
	}
	return object.ID, err
}

// Read returns an object that must exist.
func (r *Repo) Read(id string, limit int64) (Object, error) {
	object, err := r.objects.read(id, limit)
	if err == nil && object.ID == "" {
		err = missingObject(id)
	}
	return object, err
}

// Commit is the part of a commit that we use.
type Commit struct {
	ID   string
	Tree string
	// Parents may name commits that a shallow clone lacks.
	Parents []string
	Subject string
	// Authored is the author's date, as git writes it.
	Authored string
	// date is the committer's, as git writes it.
	date string
}

// Commit reads the commit that a revision names.
func (r *Repo) Commit(rev string) (Commit, error) {
	object, err := r.Read(rev+"^{commit}", maxMetadata)
	if err != nil {
		return Commit{}, err
	}
	commit := Commit{ID: object.ID}
	header, message, _ := strings.Cut(string(object.Data), "\n\n")
	commit.Subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			commit.Tree = value
		case "parent":
			commit.Parents = append(commit.Parents, value)
		case "author":
			commit.Authored = strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:])
		case "committer":
			commit.date = strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:])
		}
	}
	return commit, nil
}
