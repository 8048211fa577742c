//go:build !unix

package filelock

import (
	"context"
	"os"
	"path/filepath"
)

// AcquireFolder waits for the lock on a folder, and leaves no trace in it. Windows locks
// only files, and refuses to delete one while another process is waiting on it.
func AcquireFolder(ctx context.Context, dir string, options Options) (*Lock, error) {
	path := filepath.Join(dir, ".skillctl-busy")
	lock, err := acquire(ctx, path, os.O_CREATE|os.O_RDONLY, options)
	if err == nil {
		lock.temporary = path
	}
	return lock, err
}
