// Package atomicfile replaces a file wholly or not at all: the new content is
// written beside it, and then renamed over it.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/skillctl/skillctl/internal/fault"
)

const mostLinks = 40

// Options say how a file is written.
type Options struct {
	// Mode is the file's permissions from its first byte on. With none, a file
	// keeps those that it has, and a new one gets 0644 less the umask.
	Mode fs.FileMode
	// NoSync does not wait for the disk. It is for files that are checked when they are read.
	NoSync bool
	// Locked says that a lock keeps other writers away. The staged file then has
	// a fixed name, so that the next write clears what a killed one left.
	Locked bool
}

// Content streams a file's bytes.
type Content func(io.Writer) error

// Bytes is content that is in memory already.
func Bytes(data []byte) Content {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteFile is Write for bytes in memory.
func WriteFile(path string, data []byte, mode fs.FileMode) error {
	return Write(path, Options{Mode: mode}, Bytes(data))
}

// Write replaces the file at path, and creates its folders. A link, as dotfile
// managers make, stays a link: its target is written, even one that is not there yet.
func Write(path string, options Options, content Content) error {
	target, err := followLinks(path)
	if err != nil {
		return fault.Disk("follow", path, err)
	}
	dir := filepath.Dir(target)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fault.Disk("create", dir, err)
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return fault.Disk("write", target, err)
	}
	defer folder.Close()
	staged, err := Stage(folder, filepath.Base(target), options, content)
	if err != nil {
		return fault.Disk("write", target, err)
	}
	if err := staged.Commit(folder); err != nil {
		staged.Discard(folder)
		return fault.Disk("write", target, err)
	}
	return nil
}

func followLinks(path string) (string, error) {
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // it is no link
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return "", syscall.ELOOP
}

// Staged is a file's next content, waiting beside it.
type Staged struct{ name, temporary string }

// Stage does the part of a write that can run out of space or rights. It never
// leaves folder, and leaves nothing behind if it fails.
func Stage(folder *os.Root, name string, options Options, content Content) (Staged, error) {
	staged := Staged{name: name, temporary: "." + name + ".staged"}
	if options.Locked {
		staged.Discard(folder)
	} else {
		staged.temporary += "-" + rand.Text()[:10]
	}
	mode := options.Mode
	if old, err := folder.Stat(name); err == nil {
		if !old.Mode().IsRegular() {
			return Staged{}, errors.New("it is not a regular file")
		}
		mode = cmp.Or(mode, old.Mode().Perm())
	}
	file, err := folder.OpenFile(staged.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(mode, 0o644))
	if err != nil {
		return Staged{}, err
	}
	err = fill(file, options, content)
	if err := errors.Join(err, file.Close()); err != nil {
		staged.Discard(folder)
		return Staged{}, err
	}
	return staged, nil
}

func fill(file *os.File, options Options, content Content) error {
	if options.Mode != 0 { // the umask may have taken bits away
		if err := file.Chmod(options.Mode); err != nil {
			return err
		}
	}
	if err := content(file); err != nil {
		return err
	}
	if options.NoSync {
		return nil
	}
	return file.Sync()
}

// Commit puts the file in place with one rename. folder is the one that it was staged in.
func (s Staged) Commit(folder *os.Root) error { return folder.Rename(s.temporary, s.name) }

// Discard gives the new content up.
func (s Staged) Discard(folder *os.Root) {
	_ = folder.Remove(s.temporary) // nothing reads a staged file, so one that stays does no harm
}
