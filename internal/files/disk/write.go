package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// WriteFiles creates the folder name in parent, with these files in it.
func (d Disk) WriteFiles(parent *os.Root, name string, files skill.Files) error {
	var top *os.Root
	err := d.Change("create", filepath.Join(parent.Name(), name), func() (err error) {
		if err = parent.Mkdir(name, 0o755); err == nil {
			top, err = parent.OpenRoot(name)
		}
		return err
	})
	if err != nil {
		return err
	}
	defer top.Close()
	made := "."
	for _, file := range files {
		err := d.Change("write", filepath.Join(top.Name(), file.Path), func() error {
			if dir := path.Dir(file.Path); dir != made {
				if err := top.MkdirAll(dir, 0o755); err != nil {
					return err
				}
				made = dir
			}
			return writeFile(top, file)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func writeFile(top *os.Root, file skill.File) error {
	if file.Mode == fs.ModeSymlink {
		target, err := file.Bytes()
		if err != nil {
			return err
		}
		return top.Symlink(string(target), file.Path)
	}
	created, err := top.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|NoWait, file.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = spool.Copy(created, file.Open())
	return errors.Join(err, created.Close())
}

// Copy duplicates a file, link or folder whole: with its modes, and with what a digest ignores.
func (d Disk) Copy(from *os.Root, name string, to *os.Root, toName string) error {
	info, err := from.Lstat(name)
	if err != nil {
		return d.Change("read", filepath.Join(from.Name(), name), func() error { return err })
	}
	var entries []fs.DirEntry
	err = d.Change("copy", filepath.Join(from.Name(), name), func() (err error) {
		switch {
		case info.IsDir():
			if entries, err = fs.ReadDir(from.FS(), name); err == nil {
				err = to.Mkdir(toName, info.Mode().Perm()|0o700)
			}
		case info.Mode().IsRegular():
			err = copyFile(from, name, to, toName, info.Mode().Perm())
		case info.Mode().Type() == fs.ModeSymlink:
			var target string
			if target, err = from.Readlink(name); err == nil {
				err = to.Symlink(target, toName)
			}
		}
		return err
	})
	for i := 0; err == nil && i < len(entries); i++ {
		err = d.Copy(from, path.Join(name, entries[i].Name()), to, path.Join(toName, entries[i].Name()))
	}
	return err
}

func copyFile(from *os.Root, name string, to *os.Root, toName string, perm fs.FileMode) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.OpenFile(toName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(perm), target.Close())
}

// RemoveAll deletes a folder, also where folders in it are read-only.
func RemoveAll(dir string) error {
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // the second try names what is left
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
