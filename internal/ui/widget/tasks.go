package widget

import (
	"context"
	"sync"

	tea "charm.land/bubbletea/v2"
)

// Tasks is the work that a model does in the background. Bubble Tea abandons its
// commands when it quits; Stop ends them, so that none is cut off halfway.
type Tasks struct {
	ctx    context.Context
	cancel context.CancelFunc
	// running is held for reading by each task.
	running sync.RWMutex
	latest  map[string]context.CancelFunc
}

// NewTasks returns tasks that end with ctx.
func NewTasks(ctx context.Context) *Tasks {
	t := &Tasks{latest: map[string]context.CancelFunc{}}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// Start cancels the last task of the same kind, whose message is then dropped. Call it from Update only.
func (t *Tasks) Start(kind string, work func(context.Context) tea.Msg) tea.Cmd {
	if cancel := t.latest[kind]; cancel != nil {
		cancel()
	}
	ctx, cancel := context.WithCancel(t.ctx)
	t.latest[kind] = cancel
	return func() tea.Msg {
		t.running.RLock()
		defer t.running.RUnlock()
		if ctx.Err() != nil {
			return nil
		}
		msg := work(ctx)
		if ctx.Err() != nil {
			return nil
		}
		return msg
	}
}

// Stop cancels every task, and waits for those that have begun.
func (t *Tasks) Stop() {
	t.cancel()
	t.running.Lock()
	defer t.running.Unlock()
}
