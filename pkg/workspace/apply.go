package workspace

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// applier carries out one operation, freshly planned or found in the journal.
type applier struct {
	ws     *Workspace
	op     *operation
	stages map[string]*swap.Stage
}

// apply is the one applier. A step that fails gets its err and is left out; an
// error from apply itself means that no skill changed, or that the journal holds the rest.
func (v *view) apply(ctx context.Context, op *operation) error {
	a := &applier{ws: v.ws, op: op, stages: map[string]*swap.Stage{}}
	defer a.close()
	if !op.matters() {
		return a.takeNote(v.records)
	}
	op.ID = a.ws.nextID()
	if err := a.advance(phaseStaging); err != nil {
		return err
	}
	a.stageAll(ctx)
	if err := ctx.Err(); err != nil || !a.dropFailed() {
		return cmp.Or(a.discard(), err)
	}
	if err := a.advance(phaseReady); err != nil {
		return cmp.Or(err, a.discard())
	}
	for _, s := range op.Steps {
		if done, err := a.forward(s); err != nil {
			if s.err = err; a.back(s.Exchanges[:done+1]) != nil {
				return err
			}
		}
	}
	if !a.dropFailed() {
		return a.abandon()
	}
	staged, err := a.ws.prepareRecords(op, v.records)
	if err != nil {
		return cmp.Or(err, a.abandon())
	}
	return a.commit(staged)
}

// takeNote records what was found to be in place already. That is no operation of the history.
func (a *applier) takeNote(known *records) error {
	if len(a.op.Steps) == 0 {
		return nil
	}
	inParallel(len(a.op.Steps), func(i int) { a.op.Steps[i].err = a.storeBase(a.op.Steps[i]) })
	staged, err := a.ws.prepareRecords(a.op, known)
	for _, replacement := range staged {
		err = cmp.Or(err, replacement.Commit())
	}
	return err
}

func (a *applier) stageAll(ctx context.Context) {
	failures := map[string]error{}
	for _, folder := range a.op.Folders {
		if stage, err := swap.Create(a.ws.tree, folder, a.op.Stage); err != nil {
			failures[folder] = err
		} else {
			a.stages[folder] = stage
		}
	}
	inParallel(len(a.op.Steps), func(i int) {
		s := a.op.Steps[i]
		for _, e := range s.Exchanges {
			if s.err = cmp.Or(s.err, failures[e.folder()], ctx.Err()); s.err == nil && e.adds() {
				s.err = a.stages[e.folder()].Put(e.name(), e.write)
			}
		}
		if s.err == nil {
			s.err = a.storeBase(s)
		}
	})
}

func (a *applier) storeBase(s *step) error {
	if s.base == nil && s.imported == nil && s.patch == nil {
		return nil
	}
	return a.ws.state.Change("write in", a.ws.paths.Bases(), func() (err error) {
		if s.base != nil {
			err = a.ws.store.Put(s.After.Lock.Digest, s.base)
		}
		if s.imported != nil {
			err = cmp.Or(err, a.ws.store.Put(s.After.Lock.Imported, s.imported))
		}
		if s.patch != nil {
			err = cmp.Or(err, a.ws.store.Patched().Put(s.After.Lock.Patched, s.patch))
		}
		return err
	})
}

// dropFailed reports whether anything is left to do. An undo happens whole or not at all.
func (a *applier) dropFailed() bool {
	failed := func(s *step) bool { return s.err != nil }
	i := slices.IndexFunc(a.op.Steps, failed)
	if i < 0 {
		return true
	}
	failure := a.op.Steps[i].err
	a.op.Steps = slices.DeleteFunc(a.op.Steps, failed)
	if a.op.Undoes == 0 && slices.ContainsFunc(a.op.Steps, func(s *step) bool { return s.Change.Skill != "" && s.matters() }) {
		return true
	}
	a.op.failure = failure
	return false
}

// forward makes a step's exchanges, and counts those that were made.
func (a *applier) forward(s *step) (done int, err error) {
	for i, e := range s.Exchanges {
		if stage := a.stages[e.folder()]; stage != nil {
			if err := stage.Forward(e.name(), e.adds()); err != nil {
				return i, err
			}
		}
	}
	return len(s.Exchanges), nil
}

func (a *applier) back(exchanges []exchange) error {
	for _, e := range slices.Backward(exchanges) {
		if err := a.stages[e.folder()].Back(e.name(), e.adds()); err != nil {
			return err
		}
	}
	return nil
}

// abandon takes back every exchange.
func (a *applier) abandon() error {
	for _, s := range slices.Backward(a.op.Steps) {
		if err := a.back(s.Exchanges); err != nil {
			return err
		}
	}
	// The journal must stop saying "ready" before its stages go. Deleting it needs no free space.
	if a.advance(phaseStaging) != nil {
		if err := a.dropJournal(); err != nil {
			return err
		}
	}
	return a.discard()
}

// discard deletes what was staged, and the journal.
func (a *applier) discard() error {
	for _, folder := range a.op.Folders {
		stage := a.stages[folder]
		if stage == nil {
			stage, _ = swap.Find(a.ws.tree, folder, a.op.Stage) // one that failed halfway
		}
		if a.stages[folder] = stage; stage == nil {
			continue
		}
		if err := stage.Discard(); err != nil {
			return err
		}
	}
	a.dropEmpty(a.op.Created)
	return a.dropJournal()
}

// commit writes the records, after which the operation has happened.
func (a *applier) commit(staged []disk.Replacement) error {
	for _, replacement := range staged {
		if err := replacement.Commit(); err != nil {
			return err
		}
	}
	err := a.advance(phaseApplied)
	if err == nil {
		err = a.archive()
	}
	if err != nil {
		a.op.warnings = append(a.op.warnings, "the change is made, but is not in the history yet; the next command tries again: "+err.Error())
	}
	return nil
}

// dropEmpty removes those of the folders that hold nothing, innermost first.
func (a *applier) dropEmpty(folders []string) {
	for _, folder := range slices.Backward(folders) {
		_ = a.ws.tree.Change("delete", folder, func() error { // one that holds something stays
			return a.ws.tree.In(folder, func(parent *os.Root, name string) error {
				if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
					return err
				}
				return parent.Remove(name)
			})
		})
	}
}

func (a *applier) close() {
	for _, stage := range a.stages {
		if stage != nil {
			stage.Close()
		}
	}
}
