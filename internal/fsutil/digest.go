package fsutil

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"strconv"
)

// Digest is a SHA-256 over lists of strings, in which no two sequences of lists collide.
type Digest struct{ hash hash.Hash }

// NewDigest starts a digest with a first list.
func NewDigest(parts ...string) Digest {
	d := Digest{sha256.New()}
	d.Add(parts...)
	return d
}

// Add appends a list.
func (d Digest) Add(parts ...string) {
	var framed []byte
	for _, part := range parts {
		framed = append(append(strconv.AppendInt(framed, int64(len(part)), 10), ':'), part...)
	}
	d.hash.Write(append(framed, '\n'))
}

func (d Digest) String() string { return hex.EncodeToString(d.hash.Sum(nil)) }

// FileSHA256 returns the digest of a file's content, and copies the content to also.
func FileSHA256(path string, also io.Writer) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(sum, also), file)
	return hex.EncodeToString(sum.Sum(nil)), err
}
