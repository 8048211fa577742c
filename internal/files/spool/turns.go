package spool

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Workload is how much text the whole process parses or searches at one time.
// Such work takes several times the text's size in memory.
const Workload = 4 << 20

var working = semaphore.NewWeighted(Workload)

// TakeTurn waits until there is room to work on size bytes in memory, however many
// processors there are. Call done before taking another turn.
func TakeTurn(size int64) (done func()) {
	size = min(size, Workload)
	_ = working.Acquire(context.Background(), size) // it fails only with its context
	return func() { working.Release(size) }
}
