// Package store keeps the index of one source of skills current.
//
// The index is a set of parts, each a bleve index that never changes, and a
// manifest that names them. A changed skill is marked dead in its old part and
// indexed into a new one; replacing the manifest publishes both at once.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/files/filelock"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Source is a tree (Dir) or a list of skills (Folders).
type Source struct {
	// Key names the source's folder in the cache.
	Key string
	Dir string
	// Version, if set, stands for the content: the files are checked for changes only when it differs.
	Version string
	// Files, if set, gives the path and SHA-256 of each file that a walk of Dir would find.
	Files   iter.Seq2[string, [sha256.Size]byte]
	Folders []Folder
}

// Folder is one skill: on disk at Dir, or else in FS.
type Folder struct {
	Path string
	Dir  string
	FS   fs.FS
}

// Cache is where and how indexes are built.
type Cache struct {
	// Dir may be empty or read-only; what cannot be written stays in memory.
	Dir string
	// Skip is a folder that no walk enters.
	Skip     string
	Limits   skill.Limits
	Progress func(done, total int)
}

// Index is one state of a source. It never changes.
type Index struct {
	manifest
	// Indexed is the number of skills that were read to reach this state.
	Indexed int
}

// Warnings name the files that were skipped.
func (x *Index) Warnings() []string {
	warnings := slices.Clone(x.Unreadable)
	for _, skipped := range x.Skipped {
		warnings = append(warnings, skipped.Warning)
	}
	return warnings
}

// Close releases the parts that no other Index shares.
func (x *Index) Close() {
	if x != nil {
		for _, part := range x.Parts {
			part.release()
		}
	}
}

func (c Cache) folder(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(c.Dir, hex.EncodeToString(sum[:10]))
}

// Refresh returns the current index of a source: previous itself, if nothing has changed.
// previous may be nil, and stays open.
func (c Cache) Refresh(ctx context.Context, source Source, previous *Index) (*Index, error) {
	if source.Dir == "" && len(source.Folders) == 0 {
		return &Index{}, nil
	}
	base := previous
	if base == nil {
		base = c.load(source.Key, nil)
	}
	if c.isCurrent(ctx, source, base) {
		return base, nil
	}
	if base != previous {
		defer base.Close()
	}
	dir, unlock := c.lock(ctx, source.Key)
	defer unlock()
	if dir != "" {
		// Another process may have done the work while this one waited.
		published := c.load(source.Key, base)
		if published.ID != base.ID && c.isCurrent(ctx, source, published) {
			return published, nil
		}
		defer published.Close()
		base = published
	}
	return c.update(ctx, source, base, dir)
}

// Rebuild indexes a source from nothing.
func (c Cache) Rebuild(ctx context.Context, source Source) (*Index, error) {
	dir, unlock := c.lock(ctx, source.Key)
	defer unlock()
	return c.update(ctx, source, &Index{}, dir)
}

// Forget deletes a source's index.
func (c Cache) Forget(key string) error {
	if c.Dir == "" {
		return nil
	}
	return os.RemoveAll(c.folder(key))
}

func (c Cache) isCurrent(ctx context.Context, source Source, x *Index) bool {
	switch {
	case x.ID == "" || x.Limits != c.Limits || x.Version != source.Version:
		return false
	case source.Version != "":
		return true
	case source.Dir != "":
		return stamp.Unchanged(source.Dir, x.Watched)
	}
	found, err := scanSource(ctx, source, c.Skip)
	return err == nil && slices.Equal(found.watched, x.Watched) && len(c.compare(x, found).changed) == 0
}

// lock makes this process the source's only writer. It returns no folder if
// the cache cannot be written.
func (c Cache) lock(ctx context.Context, key string) (dir string, unlock func()) {
	dir = c.folder(key)
	if c.Dir != "" && os.MkdirAll(dir, 0o755) == nil {
		if lock, err := filelock.Acquire(ctx, filepath.Join(dir, lockName), filelock.Options{MustWrite: true}); err == nil {
			return dir, lock.Release
		}
	}
	return "", func() {}
}
