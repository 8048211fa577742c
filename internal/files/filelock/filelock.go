// Package filelock makes processes take turns, through a lock on a file. The
// system releases the lock when its holder dies, so none is ever stale.
package filelock

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillctl/skillctl/internal/fault"
)

const (
	retryEvery = 5 * time.Millisecond
	// quietWait is how long a wait lasts before it is worth mentioning.
	quietWait = 100 * time.Millisecond
)

// Options say how a lock is taken. The zero value waits in silence for an exclusive lock.
type Options struct {
	// Shared admits other shared holders, and keeps only exclusive ones out.
	Shared bool
	// MustWrite fails if the lock file cannot be written, as on a read-only disk.
	MustWrite bool
	// Waiting is called once, from another goroutine, if the lock does not come at once.
	Waiting func()
}

// Lock is a lock that is held.
type Lock struct {
	file *flock.Flock
	// temporary is a lock file that is deleted on release.
	temporary string
}

// Acquire waits for the lock on path, creating the file but not its folder.
// If ctx ends first, the error is that of ctx.
func Acquire(ctx context.Context, path string, options Options) (*Lock, error) {
	if options.MustWrite {
		return acquire(ctx, path, os.O_CREATE|os.O_RDWR, options)
	}
	return acquire(ctx, path, os.O_CREATE|os.O_RDONLY, options)
}

func acquire(ctx context.Context, path string, openFlag int, options Options) (*Lock, error) {
	if options.Waiting != nil {
		timer := time.AfterFunc(quietWait, options.Waiting)
		defer timer.Stop()
	}
	// The file is readable by all, so that two users of one checkout can share it.
	file := flock.New(path, flock.SetFlag(openFlag), flock.SetPermissions(0o644))
	try := file.TryLockContext
	if options.Shared {
		try = file.TryRLockContext
	}
	locked, err := try(ctx, retryEvery)
	switch {
	case locked:
		return &Lock{file: file}, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, fault.Disk("lock", path, err)
}

// Release lets the next process in. It may be called more than once.
func (l *Lock) Release() {
	_ = l.file.Close() // at worst the lock lasts until this process ends
	if l.temporary != "" {
		_ = os.Remove(l.temporary) // it stays for whoever has it open
	}
}
