//go:build unix

package stamp

import (
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Strict says that a stamp includes the change time, which no editor or archiver can set back.
const Strict = true

// Folder is held open, which spares the kernel its path on every call.
type Folder int

// Open never fails: in a folder that cannot be opened, every stamp is unsure.
func Open(root string) Folder {
	fd, _ := unix.Open(root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return Folder(fd)
}

// Close releases the folder.
func (f Folder) Close() { _ = unix.Close(int(f)) }

// Stat gives a file's stamp however new it is, and the time of its last change.
func (f Folder) Stat(path string) (Stamp, time.Time, error) {
	var info unix.Stat_t
	err := unix.Fstatat(int(f), path, &info, 0)
	return mix(info.Ctim.Nano(), info.Mtim.Nano(), info.Size, int64(info.Ino)), time.Unix(info.Ctim.Unix()), err
}

// identity tells a file from another that was renamed over it.
func identity(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int64(stat.Ino)
	}
	return 0
}
