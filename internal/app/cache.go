package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/filelock"
)

// CacheUse is the size of the cache, and of each folder in it.
type CacheUse struct {
	Path  string           `json:"path"`
	Bytes int64            `json:"bytes"`
	Parts map[string]int64 `json:"parts"`
}

// Cache measures the cache.
func (a *App) Cache() (CacheUse, error) {
	use := CacheUse{Path: a.Home.Cache(), Parts: map[string]int64{}}
	parts, err := os.ReadDir(use.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return use, fault.Disk("read", use.Path, err)
	}
	for _, part := range parts {
		// A link is the user's own arrangement, and so is whatever it leads to.
		if part.Type() == fs.ModeSymlink || filepath.Join(use.Path, part.Name()) == a.Home.CacheLock() {
			continue
		}
		var size int64
		// What another command deletes meanwhile is not counted.
		_ = filepath.WalkDir(filepath.Join(use.Path, part.Name()), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					size += info.Size()
				}
			}
			return nil
		})
		use.Parts[part.Name()] = size
		use.Bytes += size
	}
	return use, nil
}

// HoldCache keeps CleanCache waiting until release is called. It is for work that needs
// several files of the cache to stay, and should not span a download. A single file
// needs no hold, as long as its reader can do without it.
func (a *App) HoldCache(ctx context.Context) (release func()) {
	_ = os.MkdirAll(a.Home.Cache(), 0o755) // then the lock fails too
	lock, err := filelock.Acquire(ctx, a.Home.CacheLock(), filelock.Options{Shared: true})
	if err != nil {
		return func() {} // a cache that cannot be written cannot be cleaned either
	}
	return lock.Release
}

// CleanCache empties the cache, and returns what it held.
func (a *App) CleanCache(ctx context.Context) (CacheUse, error) {
	if a.DryRun || !IsFolder(a.Home.Cache()) {
		return a.Cache()
	}
	lock, err := filelock.Acquire(ctx, a.Home.CacheLock(), filelock.Options{Waiting: func() {
		a.Tell(Notice{Text: "Waiting for another skillctl command to finish with the cache"})
	}})
	if err != nil {
		return CacheUse{}, err
	}
	defer lock.Release()
	use, err := a.Cache()
	if err != nil {
		return use, err
	}
	for part := range use.Parts {
		// "Not empty" means that another command has just saved a file there, which may stay.
		if err := os.RemoveAll(filepath.Join(use.Path, part)); err != nil && !errors.Is(err, fs.ErrExist) {
			return use, fault.Disk("delete", filepath.Join(use.Path, part), err)
		}
	}
	return use, nil
}
