//go:build !unix

package stamp

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Strict is false, since a stamp has only the size and a time that programs can set back.
const Strict = false

// Folder is where paths start.
type Folder string

// Open never fails: in a folder that cannot be opened, every stamp is unsure.
func Open(root string) Folder { return Folder(root) }

// Close releases the folder.
func (Folder) Close() {}

// Stat gives a file's stamp however new it is, and the time of its last change.
func (f Folder) Stat(path string) (Stamp, time.Time, error) {
	info, err := os.Stat(filepath.Join(string(f), path))
	if err != nil {
		return unsure, time.Time{}, err
	}
	return mix(info.ModTime().UnixNano(), info.Size()), info.ModTime(), nil
}

// identity is not part of what Stat gives here.
func identity(fs.FileInfo) int64 { return 0 }
