//go:build unix

package workspace

import (
	"os"
	"syscall"
)

func ownedByAnother(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) != os.Geteuid()
}

// folderNumber stays the same when a folder is renamed or moved on its disk.
func folderNumber(info os.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
