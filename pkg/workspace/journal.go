package workspace

import (
	"encoding/json"
	"os"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// Interrupted reports whether an operation is under way, or was cut short. The
// next verb finishes or discards it, unless the workspace is in a dry run.
func (w *Workspace) Interrupted() bool {
	_, err := os.Lstat(w.paths.Journal())
	return err == nil
}

func (a *applier) advance(to phase) error {
	a.op.Phase = to
	stored := a.op.withPaths(a.ws.place)
	stored.Manifest = edit[[]byte]{manifest.WithoutCredentials(a.op.Manifest.Before), manifest.WithoutCredentials(a.op.Manifest.After)}
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return a.ws.state.Replace(a.ws.paths.Journal(), data)
}

func (a *applier) dropJournal() error {
	return a.ws.state.Change("delete", a.ws.paths.Journal(), func() error { return os.RemoveAll(a.ws.paths.Journal()) })
}

func (w *Workspace) readOperation(path string) (*operation, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	op := &operation{}
	if err := json.Unmarshal(data, op); err != nil {
		return nil, fault.New(fault.Invalid, "%s is damaged: %w", path, err).WithHint("Delete it, then run `skillctl sync`.")
	}
	if op.Version != operationVersion {
		return nil, fault.New(fault.Invalid, "%s was written by a newer skillctl", path).WithHint("Upgrade skillctl.")
	}
	return op.withPaths(w.pathOf), nil
}

// recoverJournal settles an operation that was cut short. Once it is ready it only
// goes forward: whatever people wrote since is then displaced, never deleted.
// A reader goes on without it if only the move to the history is left.
func (w *Workspace) recoverJournal(forWriter bool) error {
	if !w.Interrupted() {
		return nil
	}
	op, err := w.readOperation(w.paths.Journal())
	if err != nil {
		return err
	}
	a := &applier{ws: w, op: op, stages: map[string]*swap.Stage{}}
	defer a.close()
	if err := a.resume(); err != nil && !forWriter && op.Phase == phaseApplied {
		w.options.Note("The last `" + op.Command + "` is not in the history yet: " + err.Error())
		return nil
	} else if err != nil {
		failure := fault.From(err)
		return fault.New(failure.Code, "cannot finish an interrupted `%s`: %w", op.Command, err).WithHint("%s", failure.Hint)
	}
	for _, warning := range op.warnings {
		w.options.Note(warning)
	}
	return nil
}

func (a *applier) resume() error {
	for _, folder := range a.op.Folders {
		stage, err := swap.Find(a.ws.tree, folder, a.op.Stage)
		if err != nil {
			return err
		}
		if stage != nil {
			a.stages[folder] = stage
		}
	}
	// With every stage gone, the project was cleaned or cloned anew.
	vanished := len(a.op.Folders) > 0 && len(a.stages) == 0
	switch {
	case a.op.Phase == phaseApplied:
		return a.archive()
	case a.op.Phase == phaseStaging || vanished:
		a.ws.options.Note("Discarded an interrupted `" + a.op.Command + "`, which had changed nothing.")
		return a.discard()
	}
	for _, s := range a.op.Steps {
		if _, err := a.forward(s); err != nil {
			return err
		}
	}
	staged, err := a.ws.prepareRecords(a.op, nil)
	if err == nil {
		err = a.commit(staged)
	}
	if err == nil && a.ws.Interrupted() {
		err = a.archive()
	}
	if err == nil {
		a.ws.options.Note("Finished an interrupted `" + a.op.Command + "`; `skillctl undo` takes it back.")
	}
	return err
}
