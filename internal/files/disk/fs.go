package disk

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/skillctl/skillctl/pkg/skill"
)

// FS is a skill's folder as a file system that no link can leave. It holds
// nothing open between calls, so it needs no closing.
func (d Disk) FS(dir string) fs.FS { return folderFS{d, dir} }

type folderFS struct {
	disk Disk
	dir  string
}

func (f folderFS) Open(name string) (fs.File, error) {
	return inFolder(f, func(root *os.Root) (fs.File, error) { return root.FS().Open(name) })
}

func (f folderFS) ReadLink(name string) (string, error) {
	return inFolder(f, func(root *os.Root) (string, error) { return root.Readlink(name) })
}

func (f folderFS) Lstat(name string) (fs.FileInfo, error) {
	return inFolder(f, func(root *os.Root) (fs.FileInfo, error) { return root.Lstat(name) })
}

func (f folderFS) Stat(name string) (fs.FileInfo, error) {
	return inFolder(f, func(root *os.Root) (fs.FileInfo, error) { return root.Stat(name) })
}

// NoWait is a flag for opening files. Nothing then waits for a named pipe, and Go spares the four
// system calls with which it would set the flag and clear it again, which counts among thousands of files.
const NoWait = syscall.O_NONBLOCK

// Files is like root.FS, but opens with NoWait.
func Files(root *os.Root) fs.FS { return rootFS{root} }

type rootFS struct{ root *os.Root }

func (f rootFS) Open(name string) (fs.File, error) {
	file, err := f.root.OpenFile(name, os.O_RDONLY|NoWait, 0)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f rootFS) ReadLink(name string) (string, error)   { return f.root.Readlink(name) }
func (f rootFS) Lstat(name string) (fs.FileInfo, error) { return f.root.Lstat(name) }
func (f rootFS) Stat(name string) (fs.FileInfo, error)  { return f.root.Stat(name) }

func inFolder[T any](f folderFS, use func(*os.Root) (T, error)) (result T, err error) {
	root, err := f.disk.Open(f.dir)
	if err != nil {
		return result, err
	}
	defer root.Close()
	return use(root)
}

// MainFile is the name that a folder's SKILL.md has, or "" if it has none.
func MainFile(folder fs.FS) string {
	if info, err := fs.Stat(folder, skill.FileName); err == nil && info.Mode().IsRegular() {
		return skill.FileName
	}
	entries, _ := fs.ReadDir(folder, ".")
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), skill.FileName) && entry.Type().IsRegular() {
			return entry.Name()
		}
	}
	return ""
}
