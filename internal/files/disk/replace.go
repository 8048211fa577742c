package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replacement is a file written beside the one that it is about to replace.
type Replacement struct {
	disk   Disk
	path   string
	delete bool
}

// Prepare does the part of replacing a file that can run out of space or rights.
// path is resolved. Nil data prepares to delete the file.
func (d Disk) Prepare(path string, data []byte) (Replacement, error) {
	r := Replacement{d, path, data == nil}
	if r.delete {
		return r, nil
	}
	if err := d.MakeFolder(filepath.Dir(path)); err != nil {
		return r, err
	}
	err := d.Change("write", path, func() error {
		return d.In(path, func(folder *os.Root, name string) error {
			perm := fs.FileMode(0o644)
			if info, err := folder.Stat(name); err == nil {
				perm = info.Mode().Perm()
			}
			_ = folder.Remove(stagedName(name)) // left by a command that was killed
			file, err := folder.OpenFile(stagedName(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
			if err != nil {
				return err
			}
			_, err = file.Write(data)
			return errors.Join(err, file.Sync(), file.Close())
		})
	})
	if err != nil {
		r.Discard()
	}
	return r, err
}

// Commit puts the file in place with one rename.
func (r Replacement) Commit() error {
	return r.disk.Change("replace", r.path, func() error {
		return r.disk.In(r.path, func(folder *os.Root, name string) error {
			if r.delete {
				return folder.RemoveAll(name)
			}
			return folder.Rename(stagedName(name), name)
		})
	})
}

// Discard gives the replacement up. What it cannot delete, the next Prepare does.
func (r Replacement) Discard() {
	_ = r.disk.Change("delete", r.path, func() error {
		return r.disk.In(r.path, func(folder *os.Root, name string) error { return folder.Remove(stagedName(name)) })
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

func stagedName(name string) string { return "." + name + ".staged" }
