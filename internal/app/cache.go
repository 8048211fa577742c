package app

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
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
		use.Bytes = use.Bytes + size
	}
	return use, nil
}

// CleanCache empties the cache, and returns what it held.
func (a *App) CleanCache() (CacheUse, error) {
	use, err := a.Cache()
	if err != nil || a.DryRun {
		return use, err
	}
	for part := range use.Parts {
		if err := os.RemoveAll(filepath.Join(use.Path, part)); err != nil {
			return use, fault.Disk("delete", filepath.Join(use.Path, part), err)
		}
	}
	return use, nil
}
