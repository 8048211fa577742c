package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Operation is one entry of the history.
type Operation struct {
	ID      int       `json:"id"`
	Command string    `json:"command"`
	Time    time.Time `json:"time"`
	Changes []Change  `json:"changes"`
	// Undone is set once Undo has reversed it.
	Undone bool `json:"undone"`
	// Path is the folder that holds whatever it displaced.
	Path string `json:"path"`
}

// History lists the past operations, newest first.
func (w *Workspace) History(ctx context.Context) ([]Operation, error) {
	history := []Operation{}
	err := w.guarded(ctx, false, func() error {
		return w.eachOperation(func(op *operation, undone bool) bool {
			entry := Operation{ID: op.ID, Command: op.Command, Time: op.Time, Changes: []Change{}, Undone: undone, Path: w.entryDir(op.ID)}
			for _, s := range op.Steps {
				if s.Change.Skill != "" && s.matters() {
					entry.Changes = append(entry.Changes, s.Change)
				}
			}
			history = append(history, entry)
			return true
		})
	})
	return history, err
}

// ClearHistory deletes the past operations and what they displaced, and counts them.
func (w *Workspace) ClearHistory(ctx context.Context) (count int, err error) {
	err = w.guarded(ctx, !w.options.DryRun, func() error {
		if count = len(w.historyIDs()); w.options.DryRun {
			return nil
		}
		return w.trimHistory(0)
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
		if undone[op.Undoes] = true; !visit(op, undone[op.ID]) {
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

// archive moves what an applied operation displaced, and then its journal, to the history.
func (a *applier) archive() error {
	if err := a.ws.state.MakeFolder(a.ws.entryDir(a.op.ID)); err != nil {
		return err
	}
	for _, folder := range a.op.Folders {
		if stage := a.stages[folder]; stage != nil {
			if err := stage.Archive(a.ws.displacedFrom(a.op, folder)); err != nil {
				return err
			}
		}
	}
	a.dropEmpty(slices.Concat(a.op.Created, a.op.DropsFolders))
	for _, s := range a.op.Steps {
		for _, draft := range s.Drafts {
			_ = a.ws.state.Change("delete", draft, func() error { return os.RemoveAll(draft) }) // its files are live now
		}
	}
	err := a.ws.state.Change("move", a.ws.paths.Journal(), func() error { return os.Rename(a.ws.paths.Journal(), a.ws.entryFile(a.op.ID)) })
	if err == nil {
		_ = a.ws.trimHistory(a.ws.options.HistoryLimit) // the next operation tries again
	}
	return err
}

// trimHistory deletes the oldest operations, and the bases that only they needed.
func (w *Workspace) trimHistory(keep int) error {
	ids := w.historyIDs()
	replaced := map[string]bool{}
	for _, id := range ids[:max(0, len(ids)-keep)] {
		if op, err := w.readOperation(w.entryFile(id)); err == nil {
			for _, s := range op.Steps {
				if lock := s.Before.Lock; lock != nil && lock.Patched != "" {
					replaced[lock.Patched] = true
				}
				if digest := s.Before.Written[w.place(filepath.Join(w.paths.Customized(), s.Change.Skill))]; digest != "" {
					replaced[digest] = true
				}
			}
		}
		// Without its record, a half-deleted entry cannot be mistaken for a whole one.
		_ = os.Remove(w.entryFile(id))
		if err := disk.RemoveAll(w.entryDir(id)); err != nil {
			return fault.Disk("delete", w.entryDir(id), err)
		}
	}
	if len(replaced) == 0 {
		return nil
	}
	r, err := w.readRecords(nil)
	if err != nil {
		return err
	}
	for _, places := range r.written {
		for _, digest := range places {
			delete(replaced, digest)
		}
	}
	for _, lock := range r.lockfile.Skills {
		delete(replaced, lock.Patched)
	}
	for digest := range replaced {
		w.store.Drop(digest)
		w.store.Patched().Drop(digest)
	}
	return nil
}
