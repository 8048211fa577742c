package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/format/names"
)

// KeepPermissions gives each file and folder below next the permissions of its counterpart below
// old, where someone has changed those from the usual ones. Whether a file is executable stays as next has it.
// Empty folders, which no source ships, are kept too.
func (d Disk) KeepPermissions(root *os.Root, old, next string) error {
	return fs.WalkDir(root.FS(), old, func(oldPath string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what has changed since it was read is refused at the rename
		}
		if oldPath != old && entry.IsDir() && names.Ignored(entry.Name()) {
			return fs.SkipDir
		}
		nextPath := next + oldPath[len(old):]
		if entry.IsDir() && isEmpty(root, oldPath) {
			_ = root.MkdirAll(nextPath, 0o755) // unless a file has its place now
		}
		was, err := entry.Info()
		if err != nil || !HasModes || !isUnusual(was.Mode()) {
			return nil //nolint:nilerr // likewise
		}
		return d.givePermissions(root, nextPath, was.Mode())
	})
}

// givePermissions passes over a path that is missing, or of another type than mode.
func (d Disk) givePermissions(root *os.Root, name string, mode fs.FileMode) error {
	is, err := root.Lstat(name)
	if err != nil || is.Mode().Type() != mode.Type() {
		return nil //nolint:nilerr // it has no counterpart
	}
	perm := mode.Perm() | 0o700 // or the folder could not be moved or deleted
	if !mode.IsDir() {
		perm = withExecutable(mode.Perm(), is.Mode()&0o100 != 0)
	}
	return d.chmod(root, name, is.Mode().Perm(), perm)
}

// Permissions are the modes of some files and folders, by their paths in a skill.
type Permissions map[string]fs.FileMode

// UnusualPermissions are those that KeepPermissions would carry over from a folder.
func UnusualPermissions(folder fs.FS) Permissions {
	found := Permissions{}
	_ = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error { // what cannot be read has no mode to keep
		if err != nil {
			return nil //nolint:nilerr // as above
		}
		if entry.IsDir() && names.Ignored(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && HasModes && isUnusual(info.Mode()) {
			found[path] = info.Mode()
		}
		return nil
	})
	return found
}

// SetPermissions is KeepPermissions for a folder that is gone. It opens up nothing below dir that is private.
func (d Disk) SetPermissions(root *os.Root, dir string, permissions Permissions) error {
	for name, mode := range permissions {
		name = path.Join(dir, name)
		if is, err := root.Lstat(name); err == nil && is.Mode()&0o044 == 0 {
			mode &^= 0o077
		}
		if err := d.givePermissions(root, name, mode); err != nil {
			return err
		}
	}
	return nil
}

func isEmpty(root *os.Root, dir string) bool {
	entries, err := fs.ReadDir(root.FS(), dir)
	return err == nil && len(entries) == 0
}

func isUnusual(mode fs.FileMode) bool {
	return mode != fs.ModeDir|0o755 && mode != 0o644 && mode != 0o755 && (mode.IsDir() || mode.IsRegular())
}

// SetExecutable makes each of the files below dir executable if it is listed in executable, and otherwise not.
func (d Disk) SetExecutable(root *os.Root, dir string, files, executable []string) error {
	for _, file := range files {
		info, err := root.Lstat(path.Join(dir, file))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		perm := info.Mode().Perm()
		if err := d.chmod(root, path.Join(dir, file), perm, withExecutable(perm, slices.Contains(executable, file))); err != nil {
			return err
		}
	}
	return nil
}

// withExecutable lets whoever can read a file run it, or else nobody.
func withExecutable(perm fs.FileMode, executable bool) fs.FileMode {
	switch {
	case executable == (perm&0o100 != 0):
		return perm
	case executable:
		return perm | 0o100 | perm&0o044>>2
	}
	return perm &^ 0o111
}

func (d Disk) chmod(root *os.Root, name string, from, to fs.FileMode) error {
	if from == to {
		return nil
	}
	return d.Change("change the mode of", filepath.Join(root.Name(), name), func() error { return root.Chmod(name, to) })
}
