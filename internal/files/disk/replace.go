package disk

import (
	"os"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
)

// Replacement is a file written beside the one that it is about to replace.
type Replacement struct {
	disk   Disk
	path   string
	delete bool
	staged atomicfile.Staged
}

// Prepare does the part of replacing a file that can run out of space or rights.
// path is resolved. Nil data prepares to delete the file.
func (d Disk) Prepare(path string, data []byte) (Replacement, error) {
	r := Replacement{disk: d, path: path, delete: data == nil}
	if r.delete {
		return r, nil
	}
	if err := d.MakeFolder(filepath.Dir(path)); err != nil {
		return r, err
	}
	err := d.Change("write", path, func() error {
		return d.In(path, func(folder *os.Root, name string) (err error) {
			r.staged, err = atomicfile.Stage(folder, name, atomicfile.Options{Locked: true}, atomicfile.Bytes(data))
			return err
		})
	})
	return r, err
}

// Commit puts the file in place with one rename.
func (r Replacement) Commit() error {
	return r.disk.Change("replace", r.path, func() error {
		return r.disk.In(r.path, func(folder *os.Root, name string) error {
			if r.delete {
				return folder.RemoveAll(name)
			}
			return r.staged.Commit(folder)
		})
	})
}

// Discard gives the replacement up. What it cannot delete, the next Prepare does.
func (r Replacement) Discard() {
	_ = r.disk.Change("delete", r.path, func() error {
		return r.disk.In(r.path, func(folder *os.Root, _ string) error {
			r.staged.Discard(folder)
			return nil
		})
	})
}

// Replace prepares and commits one file.
func (d Disk) Replace(path string, data []byte) error {
	replacement, err := d.Prepare(path, data)
	if err != nil {
		return err
	}
	if err = replacement.Commit(); err != nil {
		replacement.Discard()
	}
	return err
}
