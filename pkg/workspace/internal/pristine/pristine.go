// Package pristine keeps skills as their sources served them, one tar file for
// each digest. They make restores work offline, and are the bases of merges.
package pristine

import (
	"archive/tar"
	"bufio"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// Store is a workspace's bases, which last, and the user's cache, which may be
// deleted. A skill is one file with a hard link in each.
type Store struct{ Bases, Cache string }

// Patched is a store for the edited versions that a team has accepted. It is apart,
// since those must never pass for a source's own files.
func (s Store) Patched() Store {
	return Store{filepath.Join(s.Bases, "patched"), filepath.Join(s.Cache, "patched")}
}

func archiveName(digest string) string { return hex.EncodeToString(lockfile.Sum(digest)) + ".tar" }

// Get returns nil for a digest that is not stored, or whose file is damaged.
func (s Store) Get(digest string) skill.Files {
	for _, dir := range []string{s.Bases, s.Cache} {
		if files, err := read(filepath.Join(dir, archiveName(digest))); err == nil && files.Digest() == digest {
			return files
		}
	}
	return nil
}

// Put stores files under their digest, over any damaged copy.
func (s Store) Put(digest string, files skill.Files) error {
	base, cached := filepath.Join(s.Bases, archiveName(digest)), filepath.Join(s.Cache, archiveName(digest))
	if err := write(base, files); err != nil {
		return err
	}
	// The cache is a convenience, so failing to fill it fails nothing.
	if os.Link(base, cached) == nil {
		return nil
	}
	_ = os.MkdirAll(s.Cache, 0o755)
	_ = os.Remove(cached)
	if os.Link(base, cached) != nil {
		_ = write(cached, files)
	}
	return nil
}

// Drop deletes a base. The cache keeps its own link.
func (s Store) Drop(digest string) {
	_ = os.Remove(filepath.Join(s.Bases, archiveName(digest))) // left there, it only costs space
	_ = os.Remove(filepath.Join(s.Bases, originsName(digest)))
}

// writers are used again, since one command may store thousands of skills.
var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

func write(path string, files skill.Files) error {
	return atomicfile.Write(path, atomicfile.Options{Mode: 0o600, NoSync: true}, func(out io.Writer) error {
		buffered := writers.Get().(*bufio.Writer)
		defer writers.Put(buffered)
		buffered.Reset(out)
		archive := tar.NewWriter(buffered)
		for _, file := range files {
			if err := archive.WriteHeader(&tar.Header{Name: file.Path, Mode: int64(file.Mode), Size: file.Size()}); err != nil {
				return err
			}
			if _, err := spool.Copy(archive, file.Open()); err != nil {
				return err
			}
		}
		return errors.Join(archive.Close(), buffered.Flush())
	})
}

func read(path string) (skill.Files, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var files skill.Files
	archive := tar.NewReader(bufio.NewReaderSize(file, int(min(info.Size(), 64<<10))))
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, err
		case header.Size > info.Size():
			return nil, io.ErrUnexpectedEOF
		}
		content, err := spool.Keep(archive, header.Size)
		if err != nil {
			return nil, err
		}
		files = append(files, skill.File{Path: header.Name, Mode: fs.FileMode(header.Mode) & (fs.ModePerm | fs.ModeSymlink), Content: content})
	}
}
