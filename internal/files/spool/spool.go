// Package spool holds the content of files, so that a command's memory does not
// grow with their size. Content stays in memory while the process's budget lasts,
// and otherwise goes to a temporary file that has no name.
//
// Nothing here needs closing. The garbage collector gives the budget back, and
// closes a temporary file once no content in it is in use.
package spool

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// budget is how much content the whole process keeps in memory.
	budget = 20 << 20
	// large content goes to disk at once, which leaves the budget to the many small files.
	large = 2 << 20
)

var inMemory atomic.Int64

// Content is bytes that never change. It is a skill.Content, and safe for concurrent use.
type Content struct {
	// Either data holds the bytes, or file does, from offset on.
	data   []byte
	file   *os.File
	offset int64

	size int64
	sum  [sha256.Size]byte
}

// Keep takes exactly size bytes from a reader. It returns the reader's errors as they are.
func Keep(from io.Reader, size int64) (*Content, error) {
	if size < large && takeMemory(size) {
		return keepInMemory(from, size)
	}
	file, offset, err := reserve(size)
	if err != nil {
		// A machine with no temporary folder can still install what fits in its memory.
		inMemory.Add(size)
		return keepInMemory(from, size)
	}
	content, err := keepInFile(io.LimitReader(from, size), file, offset)
	if err == nil && content.size < size {
		return nil, io.ErrUnexpectedEOF
	}
	return content, err
}

// KeepAll takes all that a reader has, for content whose size is not known before.
func KeepAll(from io.Reader) (*Content, error) {
	start, err := io.ReadAll(io.LimitReader(from, large))
	if err != nil {
		return nil, err
	}
	if len(start) == large {
		from = io.MultiReader(bytes.NewReader(start), from)
		if file, err := createTemporary(); err == nil {
			return keepInFile(from, file, 0)
		}
		if start, err = io.ReadAll(from); err != nil {
			return nil, err
		}
	}
	return Keep(bytes.NewReader(start), int64(len(start)))
}

func takeMemory(size int64) bool {
	if inMemory.Add(size) <= budget {
		return true
	}
	returnMemory(size)
	return false
}

func returnMemory(size int64) { inMemory.Add(-size) }

func keepInMemory(from io.Reader, size int64) (*Content, error) {
	content := &Content{data: make([]byte, size), size: size}
	runtime.AddCleanup(content, returnMemory, size)
	_, err := io.ReadFull(from, content.data)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	content.sum = sha256.Sum256(content.data)
	return content, nil
}

func keepInFile(from io.Reader, file *os.File, offset int64) (*Content, error) {
	hash := sha256.New()
	size, err := Copy(io.MultiWriter(hash, temporaryWriter{io.NewOffsetWriter(file, offset)}), from)
	if err != nil {
		return nil, err
	}
	return &Content{file: file, offset: offset, size: size, sum: [sha256.Size]byte(hash.Sum(nil))}, nil
}

// Size is the number of bytes.
func (c *Content) Size() int64 { return c.size }

// Sum is their SHA-256.
func (c *Content) Sum() [sha256.Size]byte { return c.sum }

// ReadAt implements io.ReaderAt.
func (c *Content) ReadAt(into []byte, offset int64) (int, error) {
	if c.file == nil {
		return bytes.NewReader(c.data).ReadAt(into, offset)
	}
	return io.NewSectionReader(c.file, c.offset, c.size).ReadAt(into, offset)
}

// Open reads the content from its start.
func (c *Content) Open() *io.SectionReader { return io.NewSectionReader(c, 0, c.size) }

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// Copy is io.Copy with a buffer that is used again, since a skill can have thousands of files.
// It gathers small reads, such as those of a git delta, into few writes.
func Copy(to io.Writer, from io.Reader) (int64, error) {
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	defer buffer.Reset(nil)
	buffer.Reset(struct{ io.Writer }{to}) // hides ReadFrom, which would make a buffer of its own
	size, err := buffer.ReadFrom(from)
	if err != nil {
		return size, err
	}
	return size, buffer.Flush()
}
