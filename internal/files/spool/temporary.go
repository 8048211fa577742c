package spool

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"sync"
	"weak"

	"github.com/skillctl/skillctl/internal/fault"
)

// fullFile is the size at which a new temporary file is begun, so that a server
// that runs for long can let go of the earlier ones.
const fullFile = 256 << 20

// current is the file that takes new content. Only that content keeps it open.
var current struct {
	sync.Mutex
	file weak.Pointer[os.File]
	used int64
}

// reserve finds room for size bytes in a temporary file.
func reserve(size int64) (file *os.File, offset int64, err error) {
	current.Lock()
	defer current.Unlock()
	file = current.file.Value()
	if file == nil || current.used >= fullFile {
		if file, err = createTemporary(); err != nil {
			return nil, 0, err
		}
		current.file = weak.Make(file)
		current.used = 0
	}
	offset = current.used
	current.used += size
	return file, offset, nil
}

// createTemporary makes a file that not even a kill leaves behind.
func createTemporary() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "skillctl-"+rand.Text())
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|deleteOnClose, 0o600)
	if err == nil && deleteOnClose == 0 {
		err = os.Remove(path)
	}
	return file, err
}

// temporaryWriter explains its failures, so that they are not blamed on what is being read.
type temporaryWriter struct{ io.Writer }

func (w temporaryWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	if err != nil {
		return n, fault.Disk("write to", os.TempDir(), err).WithHint("Free some space there, or name another folder in TMPDIR.")
	}
	return n, nil
}
