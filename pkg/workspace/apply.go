package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// applier carries out one operation, freshly planned or found in the journal.
type applier struct {
	ws *Workspace
	op *operation
	// disk reaches the operation's folders, and stages has the staging area of each.
	disk   disk.Disk
	stages map[string]*swap.Stage
}

func (w *Workspace) newApplier(op *operation) *applier {
	return &applier{ws: w, op: op, disk: w.diskOf(op), stages: map[string]*swap.Stage{}}
}

func (w *Workspace) diskOf(op *operation) disk.Disk {
	if op.Personal {
		return w.state
	}
	return w.tree
}

func (a *applier) close() {
	for _, stage := range a.stages {
		stage.Close()
	}
}

// apply is the one applier. A step that fails gets its err and is left out; an error from apply
// itself means that no skill changed, or that the journal holds the rest. known may be nil.
func (w *Workspace) apply(ctx context.Context, op *operation, known *records) error {
	if w.options.DryRun {
		return nil
	}
	a := w.newApplier(op)
	defer a.close()
	if !op.matters() {
		return a.takeNote(known)
	}
	op.ID = w.nextID()
	op.Head = gitHead(w.paths.Root)
	if err := a.advance(phaseStaging); err != nil {
		return err
	}
	a.stageAll(ctx)
	a.spreadFailures()
	if ctx.Err() != nil || !a.dropFailed() {
		return errors.Join(ctx.Err(), a.discard())
	}
	if err := a.advance(phaseReady); err != nil {
		_ = a.discard() // the journal still says staging, so the next command does it
		return err
	}
	goesOn, err := a.exchangeAll(op.Steps)
	if err != nil || !goesOn {
		return err
	}
	staged, err := w.prepareRecords(op, known)
	if err != nil {
		return withFailedRollback(err, a.abandon())
	}
	return a.commit(staged)
}

// takeNote records what was found to be in place already. That is no operation of the history.
func (a *applier) takeNote(known *records) error {
	steps := a.op.Steps
	if len(steps) == 0 {
		return nil
	}
	inParallel(len(steps), func(i int) { steps[i].err = a.ws.storeVersions(steps[i]) })
	staged, err := a.ws.prepareRecords(a.op, known)
	if err != nil {
		return err
	}
	return commitAll(staged)
}

func (a *applier) stageAll(ctx context.Context) {
	unwritable := map[string]error{}
	for _, folder := range a.op.Folders {
		stage, err := swap.Create(a.disk, folder, a.op.Stage)
		if err != nil {
			unwritable[folder] = err
			continue
		}
		a.stages[folder] = stage
	}
	inParallel(len(a.op.Steps), func(i int) {
		s := a.op.Steps[i]
		s.err = a.stage(ctx, s, unwritable)
	})
}

func (a *applier) stage(ctx context.Context, s *step, unwritable map[string]error) error {
	for _, e := range s.Exchanges {
		if err := cmp.Or(unwritable[e.folder()], ctx.Err()); err != nil {
			return err
		}
		if !e.adds() {
			continue
		}
		stage := a.stages[e.folder()]
		if err := e.write(stage); err != nil {
			return err
		}
		if err := stage.KeepPermissions(e.staged()); err != nil {
			return err
		}
	}
	return a.ws.storeVersions(s)
}

// exchangeAll renames the steps' entries in, and takes back the steps that fail.
// If that leaves nothing worth doing, it abandons the operation.
func (a *applier) exchangeAll(steps []*step) (goesOn bool, err error) {
	inParallel(len(steps), func(i int) {
		if steps[i].err == nil {
			steps[i].err = a.forward(steps[i])
		}
	})
	a.spreadFailures()
	for _, s := range a.op.Steps {
		if s.err == nil {
			continue
		}
		if err := a.back(s, true); err != nil {
			return false, withFailedRollback(s.err, err)
		}
	}
	planned := len(a.op.Steps)
	if a.dropFailed() {
		if len(a.op.Steps) < planned {
			_ = a.advance(phaseReady) // without it, a recovery stops where it could have finished
		}
		return true, nil
	}
	if err := a.abandon(); err != nil {
		return false, withFailedRollback(a.op.failure, err)
	}
	return false, nil
}

func (a *applier) forward(s *step) error {
	for _, e := range s.Exchanges {
		if err := a.stages[e.folder()].Forward(e.staged()); err != nil {
			return err
		}
	}
	return nil
}

// back reverses a step's exchanges; see swap.Stage.Back for evict.
func (a *applier) back(s *step, evict bool) error {
	keeps := false
	for _, e := range slices.Backward(s.Exchanges) {
		stage := a.stages[e.folder()]
		if stage == nil {
			continue
		}
		kept, err := stage.Back(e.staged(), evict)
		if err != nil {
			return err
		}
		keeps = keeps || kept
	}
	if keeps {
		a.keep(s)
	}
	return nil
}

// keep sends what a step has displaced to the history, although the step is given up.
func (a *applier) keep(s *step) {
	a.op.Stopped = append(a.op.Stopped, s)
	a.warn("files of " + s.Change.Skill + " that could not stay in place are kept in " + a.ws.entryDir(a.op.ID))
}

func (a *applier) warn(text string) { a.op.warnings = append(a.op.warnings, text) }

// withFailedRollback adds to a failure that taking the change back failed too, if it did.
func withFailedRollback(failure, rollback error) error {
	if rollback == nil {
		return failure
	}
	return fault.New(fault.From(rollback).Code, "%w; taking the change back failed too: %w", failure, rollback).
		WithHint("Nothing is lost, and the next command settles it. %s", fault.From(rollback).Hint)
}

// spreadFailures fails every step of a group in which one has failed.
func (a *applier) spreadFailures() { failGroupsTogether(a.op.Steps) }

func failGroupsTogether(steps []*step) {
	failed := map[string]*step{}
	for _, s := range steps {
		if s.err != nil && s.Group != "" && failed[s.Group] == nil {
			failed[s.Group] = s
		}
	}
	for _, s := range steps {
		if cause := failed[s.Group]; cause != nil && s.err == nil && (s.matters() || s.Collection != nil) {
			s.err = heldBack{fault.New(fault.From(cause.err).Code, "it stays as it was, since it changes only together with %s", cause.Change.Skill)}
		}
	}
}

// heldBack marks the error of a step that failed only because another of its group did.
type heldBack struct{ error }

func (e heldBack) Unwrap() error { return e.error }

// firstFailure prefers a step's own error to one that spread to it.
func firstFailure(steps []*step) error {
	var spread error
	for _, s := range steps {
		if _, isSpread := errors.AsType[heldBack](s.err); s.err != nil && !isSpread {
			return s.err
		}
		spread = cmp.Or(spread, s.err)
	}
	return spread
}

// dropFailed leaves out the steps that failed, and reports whether anything is left to do.
func (a *applier) dropFailed() bool {
	failure := firstFailure(a.op.Steps)
	if failure == nil {
		return true
	}
	a.op.Steps = slices.DeleteFunc(slices.Clone(a.op.Steps), func(s *step) bool { return s.err != nil })
	if slices.ContainsFunc(a.op.Steps, func(s *step) bool { return s.Change.Skill != "" && s.matters() }) {
		return true
	}
	a.op.failure = failure
	return false
}

// abandon takes back every exchange.
func (a *applier) abandon() error {
	for _, s := range slices.Backward(a.op.Steps) {
		if err := a.back(s, true); err != nil {
			return err
		}
	}
	return a.giveUp()
}

// giveUp ends an operation that writes no record. Only what its stopped steps hold goes to the history.
func (a *applier) giveUp() error {
	op := a.op
	if len(op.Stopped) > 0 {
		*op = operation{
			Version: op.Version, ID: op.ID, Command: op.Command + " (stopped)", Time: op.Time, Stopped: op.Stopped,
			Stage: op.Stage, Folders: op.Folders, Created: op.Created, Personal: op.Personal, warnings: op.warnings, failure: op.failure,
		}
		if err := a.advance(phaseApplied); err != nil {
			return err
		}
		return a.archive()
	}
	// The journal must stop saying "ready" before its stages go. Deleting it needs no free space.
	if a.advance(phaseStaging) != nil {
		if err := a.dropJournal(); err != nil {
			return err
		}
	}
	return a.discard()
}

// commit writes the records, after which the operation has happened.
func (a *applier) commit(staged []disk.Replacement) error {
	if err := commitAll(staged); err != nil {
		return err
	}
	err := a.advance(phaseApplied)
	if err == nil {
		err = a.archive()
	}
	if err != nil {
		a.warn("the change is made, but is not in the history yet; the next command tries again: " + err.Error())
	}
	return nil
}

func commitAll(staged []disk.Replacement) error {
	for _, replacement := range staged {
		if err := replacement.Commit(); err != nil {
			return err
		}
	}
	return nil
}
