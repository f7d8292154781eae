package store

import (
	"path/filepath"

	"github.com/preflight/preflight/internal/fsutil"
)

// turnsFolder holds a file for each conversation with a coding agent.
const turnsFolder = "turns"

type turnFile[T any] struct {
	Format int `json:"format"`
	Turn   T   `json:"turn"`
}

func (s *Store) turnPath(conversation string) string {
	return filepath.Join(s.dir, turnsFolder, fsutil.NewDigest(conversation).String()[:24]+".json")
}

// LoadTurn returns what was saved for a conversation, or the zero value if that is missing or damaged.
func LoadTurn[T any](s *Store, conversation string) T {
	var file turnFile[T]
	if readJSON(s.turnPath(conversation), &file) != nil || file.Format != format {
		return turnFile[T]{}.Turn
	}
	return file.Turn
}

// SaveTurn replaces what is kept for a conversation.
func SaveTurn[T any](s *Store, conversation string, turn T) error {
	return s.writeJSON(s.turnPath(conversation), turnFile[T]{format, turn})
}
