package workspace

import (
	"context"
	"errors"
	"os"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/filelock"
)

// withView runs use on a fresh view, under the workspace's lock if exclusive.
// When use asks for downloads, they are made with the lock released, and use
// runs again on a new view.
func (w *Workspace) withView(ctx context.Context, exclusive bool, use func(*view) error) error {
	fetched := newDownloads(w.options.Hub)
	defer fetched.client.Close()
	for {
		err := w.guarded(ctx, exclusive, func() error {
			v, err := w.look()
			if err != nil {
				return err
			}
			defer v.close()
			v.lookAtAgents()
			v.downloads = fetched
			return use(v)
		})
		if !errors.Is(err, errPending) {
			return err
		}
		if err := fetched.fetch(ctx); err != nil {
			return err
		}
	}
}

// guarded first settles what earlier commands left. A reader takes the lock only for an interrupted operation.
func (w *Workspace) guarded(ctx context.Context, exclusive bool, do func() error) error {
	if w.options.DryRun && !exclusive {
		return do()
	}
	w.followRename()
	w.sweepLeftovers()
	if !exclusive && !w.Interrupted() {
		return do()
	}
	release, err := w.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := w.recoverJournal(exclusive); err != nil {
		return err
	}
	defer w.recordProject()
	return do()
}

// acquire takes the lock on the state and, for a project, that on its folder. The second
// keeps out the processes of other homes, such as a container's on a mounted checkout.
func (w *Workspace) acquire(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(w.paths.State, 0o755); err != nil {
		return nil, fault.Disk("create", w.paths.State, err)
	}
	// The history holds old settings, and files that were private only through their folder. Whoever writes there reports a failure.
	_ = os.Mkdir(w.paths.History(), 0o700)
	if info, err := os.Stat(w.paths.History()); err == nil && info.IsDir() && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(w.paths.History(), 0o700)
	}
	waitingFor := func(lock string) filelock.Options {
		return filelock.Options{Waiting: func() {
			w.options.Note("Waiting for another skillctl command to finish in " + w.paths.Root + " (it holds the lock " + lock + ")")
		}}
	}
	state, err := filelock.Acquire(ctx, w.paths.Mutex(), waitingFor(w.paths.Mutex()))
	if err != nil {
		return nil, err
	}
	if !w.paths.IsProject || !exists(w.paths.Root) {
		return state.Release, nil
	}
	checkout, err := filelock.AcquireFolder(ctx, w.paths.Root, waitingFor("on that folder"))
	if err != nil {
		state.Release()
		return nil, err
	}
	return func() {
		checkout.Release()
		state.Release()
	}, nil
}
