//go:build unix

package filelock

import (
	"context"
	"os"
)

// AcquireFolder waits for the lock on a folder, and leaves no trace in it.
func AcquireFolder(ctx context.Context, dir string, options Options) (*Lock, error) {
	return acquire(ctx, dir, os.O_RDONLY, options)
}
