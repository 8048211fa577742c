package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// keptMark is a file in the entry of an operation that outlives the limit. It spares reading that entry again.
func (w *Workspace) keptMark(id int) string { return filepath.Join(w.entryDir(id), "kept") }

func (w *Workspace) isKept(id int) bool { return exists(w.keptMark(id)) }

// trimHistory deletes the operations past the limit, but none that holds someone's work.
func (w *Workspace) trimHistory() error {
	ids := w.historyIDs()
	if len(ids) <= w.options.HistoryLimit {
		return nil
	}
	var ops []*operation
	var doomed []int
	for _, id := range slices.DeleteFunc(slices.Clone(ids), w.isKept) {
		if !exists(w.entryFile(id)) {
			doomed = append(doomed, id) // half deleted
			continue
		}
		if op, err := w.readOperation(w.entryFile(id)); err == nil { // one that cannot be read may hold anything
			ops = append(ops, op)
		}
	}
	undone := map[int]bool{}
	for _, op := range ops {
		undone[op.Undoes] = true
	}
	for _, op := range pastLimit(ops, undone, w.options.HistoryLimit) {
		switch {
		case slices.Contains(ids, op.Undoes) && !slices.Contains(doomed, op.Undoes):
			// Without it, what it reversed would seem to stand again.
		case w.holdsWork(op, undone[op.ID]):
			if err := os.WriteFile(w.keptMark(op.ID), nil, 0o644); err != nil {
				return fault.Disk("write", w.keptMark(op.ID), err)
			}
		default:
			doomed = append(doomed, op.ID)
		}
	}
	return w.deleteOperations(doomed, slices.DeleteFunc(ops, func(op *operation) bool { return slices.Contains(doomed, op.ID) }))
}

// pastLimit picks from ops, oldest first. Those that can still be undone have first claim to
// the slots; undos, and what they reversed, get only those that are left. The newest always stays.
func pastLimit(ops []*operation, undone map[int]bool, limit int) (past []*operation) {
	stands := func(op *operation) bool { return op.Undoes == 0 && !undone[op.ID] }
	hasSlot := map[int]bool{}
	for _, standing := range []bool{true, false} {
		for _, op := range slices.Backward(ops) {
			if stands(op) == standing && len(hasSlot) < limit {
				hasSlot[op.ID] = true
			}
		}
	}
	for i, op := range ops {
		if !hasSlot[op.ID] && i < len(ops)-1 {
			past = append(past, op)
		}
	}
	return past
}

// holdsWork reports whether an operation's entry may have the only copy of something that a user wrote.
// It goes by the displaced files themselves, so it also judges the entries of earlier releases.
func (w *Workspace) holdsWork(op *operation, undone bool) bool {
	if len(op.Stopped) > 0 {
		return true
	}
	if undone {
		return false // all that it displaced was put back
	}
	return slices.ContainsFunc(op.Steps, func(s *step) bool { return w.displacedWork(op, s) })
}

func (w *Workspace) displacedWork(op *operation, s *step) bool {
	return slices.ContainsFunc(s.Exchanges, func(e exchange) bool {
		return e.Displaces && w.isWork(s, e, w.inHistory(op, e, swap.AreaOld))
	})
}

// isWork judges what one exchange displaced, which is now at the path kept.
func (w *Workspace) isWork(s *step, e exchange, kept string) bool {
	displaced, err := identify(w.state, kept)
	switch {
	case err != nil:
		return true
	case s.isFile():
		return !s.Routine && s.Change.Skill != ""
	case !displaced.IsFolder():
		return false
	case len(disk.Unhashed(w.state.FS(kept))) > 0:
		return true
	case !w.isTier(s, e) && holdsOnlyLinks(w.state.FS(kept)):
		return false // stow made it, and the files are in the repository
	}
	digest, lock := displaced.Fingerprint, s.Before.Lock
	wrote := s.Before.Written[w.place(filepath.Join(w.paths.Customized(), s.Change.Skill))]
	switch {
	case slices.ContainsFunc(s.Exchanges, func(other exchange) bool { return other.Result == digest }):
		return false // it only moved
	case !w.isTier(s, e) && digest == s.Before.Written[w.place(e.Path)]:
		return false // a copy as skillctl made it
	case lock != nil && lock.IsProven() && lock.Is(digest):
		return w.isLostSource(lock.Source)
	}
	return digest != wrote || !w.store.HasBase(digest)
}

// isTier reports whether an exchange is that of the skill's customized folder.
func (w *Workspace) isTier(s *step, e exchange) bool {
	if e.Expects != nil {
		return e.Tier
	}
	customized, _ := w.tree.Resolve(w.paths.Customized()) // "" is no exchange's folder
	return e.folder() == customized && !s.isFile()
}

// isLostSource is true for a folder or an archive on this machine that is gone.
func (w *Workspace) isLostSource(source string) bool {
	path, isLocal := w.localPath(source)
	return isLocal && !exists(path)
}

// deleteOperations deletes entries of the history, and the stored versions that only they needed.
func (w *Workspace) deleteOperations(ids []int, remaining []*operation) error {
	unneeded := map[string]bool{}
	for _, id := range ids {
		if op, err := w.readOperation(w.entryFile(id)); err == nil {
			for _, digest := range w.versionsBefore(op) {
				unneeded[digest] = true
			}
		}
		// Without its record, a half-deleted entry cannot be mistaken for a whole one.
		_ = os.Remove(w.entryFile(id))
		if err := disk.RemoveAll(w.entryDir(id)); err != nil {
			return fault.Disk("delete", w.entryDir(id), err)
		}
	}
	if len(unneeded) == 0 {
		return nil
	}
	r, err := w.readRecords(nil)
	if err != nil {
		return err
	}
	for _, op := range remaining {
		for _, digest := range w.versionsBefore(op) {
			delete(unneeded, digest)
		}
	}
	for _, places := range r.written {
		for _, digest := range places {
			delete(unneeded, digest)
		}
	}
	for _, lock := range r.lockfile.Skills {
		delete(unneeded, lock.Patched)
	}
	for digest := range unneeded {
		w.store.Drop(digest)
		w.store.Patched().Drop(digest)
	}
	return nil
}

// versionsBefore are the digests of the bases and patches that undoing an operation would need.
func (w *Workspace) versionsBefore(op *operation) (digests []string) {
	for _, s := range op.Steps {
		if lock := s.Before.Lock; lock != nil && lock.Patched != "" {
			digests = append(digests, lock.Patched)
		}
		if base := s.Before.Written[w.place(filepath.Join(w.paths.Customized(), s.Change.Skill))]; base != "" {
			digests = append(digests, base)
		}
	}
	return digests
}
