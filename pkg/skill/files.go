package skill

import (
	"bytes"
	"crypto/sha256"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/dirsum"
)

// File is one file of a skill. Its methods work whether it has Data or Content.
type File struct {
	// Path is relative to the skill's folder, with forward slashes.
	Path string
	// Mode is 0o644, 0o755, or fs.ModeSymlink with the link's target as the file's bytes.
	Mode fs.FileMode
	Data []byte
	// Content stands in for Data where that is nil. A hub.Client sets it only with Options.Stream.
	Content Content `json:"-"`
}

// Content is a file's bytes, which need not be in memory. They never change.
type Content interface {
	io.ReaderAt
	Size() int64
	// Sum is the SHA-256 of the bytes.
	Sum() [sha256.Size]byte
}

func (f File) streamed() bool { return f.Data == nil && f.Content != nil }

// Open reads the file from its start. The reader needs no closing.
func (f File) Open() *io.SectionReader {
	if f.streamed() {
		return io.NewSectionReader(f.Content, 0, f.Size())
	}
	return io.NewSectionReader(bytes.NewReader(f.Data), 0, f.Size())
}

// Bytes brings the whole file into memory.
func (f File) Bytes() ([]byte, error) {
	if !f.streamed() {
		return f.Data, nil
	}
	data := make([]byte, f.Size())
	if _, err := io.ReadFull(f.Open(), data); err != nil {
		return nil, fault.Disk("read", "the temporary copy of "+f.Path, err)
	}
	return data, nil
}

// Size is the number of bytes in the file.
func (f File) Size() int64 {
	if f.streamed() {
		return f.Content.Size()
	}
	return int64(len(f.Data))
}

// Sum is the SHA-256 of the file's bytes.
func (f File) Sum() [sha256.Size]byte {
	if f.streamed() {
		return f.Content.Sum()
	}
	return sha256.Sum256(f.Data)
}

// Files is the content of a skill's folder.
type Files []File

// Digest is Go's "h1:" directory hash of the paths and their bytes.
func (files Files) Digest() string {
	sorted := slices.Clone(files)
	slices.SortFunc(sorted, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return dirsum.Of(func(yield func(string, [sha256.Size]byte) bool) {
		for _, file := range sorted {
			if !yield(file.Path, file.Sum()) {
				return
			}
		}
	})
}

// Find returns the file at path.
func (files Files) Find(path string) (File, bool) {
	i := slices.IndexFunc(files, func(file File) bool { return file.Path == path })
	if i < 0 {
		return File{}, false
	}
	return files[i], true
}

// Size is the number of bytes in all files.
func (files Files) Size() (size int64) {
	for _, file := range files {
		size += file.Size()
	}
	return size
}
