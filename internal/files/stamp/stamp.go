// Package stamp tells whether files have changed, without reading them.
package stamp

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Stamp stands for a file's size, times and identity.
type Stamp uint64

const (
	// unsure matches nothing.
	unsure Stamp = iota
	// Missing is the stamp of a file that is not there.
	Missing
)

// Matches reports whether both are the same, and sure.
func (s Stamp) Matches(other Stamp) bool { return s != unsure && s == other }

func mix(facts ...int64) Stamp {
	var mixed uint64
	for _, fact := range facts {
		mixed = (mixed^mixed>>32)*0x9e3779b97f4a7c15 + uint64(fact)
	}
	return max(Stamp(mixed), Missing+1)
}

// Current is a file's stamp however new the file is, for a caller that compares
// with == and can afford to miss a second write within one tick of the clock.
func Current(path string) Stamp {
	folder := Open(filepath.Dir(path))
	defer folder.Close()
	stamped, _, err := folder.Stat(filepath.Base(path))
	if err != nil {
		return Missing
	}
	return stamped
}

// OfInfo is Folder.Stamp for a file that was looked at already; nil gives an unsure
// stamp. It goes by the modification time, and so is never Strict.
func OfInfo(info fs.FileInfo) Stamp {
	if info == nil || isRecent(info.ModTime()) {
		return unsure
	}
	return mix(info.ModTime().UnixNano(), info.Size(), int64(info.Mode()), identity(info))
}

// isRecent reports whether another write could still be given the same time.
func isRecent(changed time.Time) bool {
	tick := 20 * time.Millisecond
	if changed.Nanosecond()%int(10*time.Millisecond) == 0 { // FAT, HFS+ and some network disks
		tick = 2 * time.Second
	}
	return time.Since(changed).Abs() < tick
}

// Stamp is to be taken before the file is read. It is unsure for a file so new that
// another write could follow within the same tick of the file system's clock.
func (f Folder) Stamp(path string) Stamp {
	stamped, changed, err := f.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Missing
	}
	if err != nil || isRecent(changed) {
		return unsure
	}
	return stamped
}

// Watched is a file or folder that something was worked out from.
type Watched struct {
	Path  string
	Stamp Stamp
}

// Still reports whether all the paths still have their stamps.
func (f Folder) Still(paths []Watched) bool {
	return !slices.ContainsFunc(paths, func(path Watched) bool { return !path.Stamp.Matches(f.Stamp(path.Path)) })
}

// Unchanged is Still for the many paths of a large tree, and false for an empty list.
func Unchanged(root string, paths []Watched) bool {
	folder := Open(root)
	defer folder.Close()
	group, stopped := errgroup.WithContext(context.Background())
	group.SetLimit(runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(paths, 512) {
		group.Go(func() error {
			if stopped.Err() == nil && !folder.Still(chunk) {
				return errChanged
			}
			return nil
		})
	}
	return group.Wait() == nil && len(paths) > 0
}

var errChanged = errors.New("a file has changed")
