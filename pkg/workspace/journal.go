package workspace

import (
	"encoding/json"
	"os"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Interrupted reports whether an operation is under way, or was cut short. The
// next verb finishes or discards it, unless the workspace is in a dry run.
func (w *Workspace) Interrupted() bool {
	_, err := os.Lstat(w.paths.Journal())
	return err == nil
}

// advance writes the operation to the journal, in its next phase.
func (a *applier) advance(to phase) error {
	a.op.Phase = to
	stored := a.op.forJournal(a.ws.place)
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return a.ws.state.Replace(a.ws.paths.Journal(), data)
}

// forJournal is what a recovery in the operation's phase needs, with places for paths and no credentials.
func (op *operation) forJournal(place func(path string) string) *operation {
	if op.Phase == phaseStaging { // discarding needs no steps, and there may be thousands
		bare := *op
		bare.Steps, bare.Manifest = nil, edit[[]byte]{}
		op = &bare
	}
	stored := op.withPaths(place)
	stored.Manifest.Before = manifest.WithoutCredentials(op.Manifest.Before)
	stored.Manifest.After = manifest.WithoutCredentials(op.Manifest.After)
	return stored
}

func (a *applier) dropJournal() error {
	journal := a.ws.paths.Journal()
	return a.ws.state.Change("delete", journal, func() error { return os.RemoveAll(journal) })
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
	op.expandSources(w.home())
	return op.withPaths(w.pathOf), nil
}

// expandSources is for the first release's operations, which hold a source as it was typed in the manifest.
func (op *operation) expandSources(home address.Home) {
	for _, s := range op.Steps {
		for _, r := range []record{s.Before, s.After} {
			if r.Entry != nil {
				r.Entry.Source = home.Expand(r.Entry.Source)
			}
			if r.Lock != nil {
				r.Lock.Source = home.Expand(r.Lock.Source)
			}
		}
	}
}
