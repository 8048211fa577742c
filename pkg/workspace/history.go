package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// Operation is one entry of the history.
type Operation struct {
	ID      int       `json:"id"`
	Command string    `json:"command"`
	Time    time.Time `json:"time"`
	Changes []Change  `json:"changes"`
	// Undone is set once Undo has reversed it.
	Undone bool `json:"undone"`
	// Kept is set for one that is past the history's limit, and stays because it holds someone's work.
	Kept bool `json:"kept,omitempty"`
	// Path is the folder that holds whatever it displaced.
	Path string `json:"path"`
}

// History lists the past operations, newest first.
func (w *Workspace) History(ctx context.Context) ([]Operation, error) {
	history := []Operation{}
	err := w.guarded(ctx, false, func() error {
		return w.eachOperation(func(op *operation, undone bool) bool {
			entry := Operation{ID: op.ID, Command: op.Command, Time: op.Time, Changes: []Change{}, Undone: undone, Kept: w.isKept(op.ID), Path: w.entryDir(op.ID)}
			for _, s := range op.Steps {
				if s.Change.Skill != "" && s.matters() && !s.Quiet && s.Collection == nil {
					entry.Changes = append(entry.Changes, s.Change)
				}
			}
			for _, s := range op.Stopped {
				entry.Changes = append(entry.Changes, Change{Skill: s.Change.Skill, Action: ActionSkip, Message: "stopped halfway"})
			}
			history = append(history, entry)
			return true
		})
	})
	if err == nil && len(history) == 0 {
		w.mentionStrandedHistories()
	}
	return history, err
}

// ClearHistory deletes the past operations and what they displaced, and counts them.
func (w *Workspace) ClearHistory(ctx context.Context) (count int, err error) {
	err = w.guarded(ctx, !w.options.DryRun, func() error {
		ids := w.historyIDs()
		count = len(ids)
		if w.options.DryRun {
			return nil
		}
		return w.deleteOperations(ids, nil)
	})
	return count, err
}

// eachOperation goes from the newest to the oldest, while visit returns true.
func (w *Workspace) eachOperation(visit func(op *operation, undone bool) bool) error {
	undone := map[int]bool{}
	for _, id := range slices.Backward(w.historyIDs()) {
		if _, err := os.Stat(w.entryFile(id)); err != nil {
			continue // half deleted, or still being written
		}
		op, err := w.readOperation(w.entryFile(id))
		if err != nil {
			return err
		}
		undone[op.Undoes] = true
		if !visit(op, undone[op.ID]) {
			break
		}
	}
	return nil
}

func (w *Workspace) entryDir(id int) string {
	return filepath.Join(w.paths.History(), fmt.Sprintf("%06d", id))
}

func (w *Workspace) entryFile(id int) string { return filepath.Join(w.entryDir(id), "operation.json") }

// displacedFrom is where an operation keeps what it took out of one folder.
func (w *Workspace) displacedFrom(op *operation, folder string) string {
	return filepath.Join(w.entryDir(op.ID), strconv.Itoa(slices.Index(op.Folders, folder)))
}

// inHistory is where one of an exchange's entries is kept; area is one of package swap's.
func (w *Workspace) inHistory(op *operation, e exchange, area string) string {
	return filepath.Join(w.displacedFrom(op, e.folder()), area, e.name())
}

func (w *Workspace) historyIDs() (ids []int) {
	entries, _ := os.ReadDir(w.paths.History()) // no folder, no history
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (w *Workspace) nextID() int { return slices.Max(append(w.historyIDs(), 0)) + 1 }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
