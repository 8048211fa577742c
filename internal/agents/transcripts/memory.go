package transcripts

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/stamp"
)

// memoryVersion changes when a format learns a new kind of line, so that all is read again.
const memoryVersion = "2"

// progress is how far one file was read, and what it held.
type progress struct {
	Stamp stamp.Stamp `json:"stamp"`
	// Offset is where the next read starts, if the bytes around what was read still hash to Seal.
	Offset int64     `json:"offset"`
	Seal   uint64    `json:"seal"`
	Since  time.Time `json:"since"`
	Uses   []Use     `json:"uses,omitempty"`
	// Unfinished are the uses of a last line with no line end, which is read again.
	Unfinished []Use `json:"unfinished,omitempty"`
}

// memory is keyed by the hash of a file's path, since a path names the user's projects.
type memory map[uint64]progress

func (r Reader) memoryFile(name string) string {
	return filepath.Join(r.CacheDir, name+"."+memoryVersion+".json")
}

// recall gives nothing for a file that is missing or damaged.
func (r Reader) recall(name string) (m memory) {
	data, err := os.ReadFile(r.memoryFile(name))
	if err != nil || json.Unmarshal(data, &m) != nil {
		return nil
	}
	return m
}

func (r Reader) remember(name string, before, after memory) {
	if maps.EqualFunc(before, after, func(a, b progress) bool { return a.Stamp == b.Stamp && a.Offset == b.Offset && a.Seal == b.Seal }) {
		return
	}
	if data, err := json.Marshal(after); err == nil {
		// Without it, the next run is only slower.
		_ = atomicfile.Write(r.memoryFile(name), atomicfile.Options{Mode: 0o600, NoSync: true}, atomicfile.Bytes(data))
	}
}
