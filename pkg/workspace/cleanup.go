package workspace

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// archive moves what an applied operation displaced, and then its journal, to the history.
func (a *applier) archive() error {
	w := a.ws
	a.carryOver()
	if err := w.state.MakeFolder(w.entryDir(a.op.ID)); err != nil {
		return err
	}
	for _, folder := range a.op.Folders {
		if stage := a.stages[folder]; stage != nil {
			if err := stage.Archive(w.displacedFrom(a.op, folder)); err != nil {
				return err
			}
		}
	}
	if err := a.dropStages(); err != nil {
		return err
	}
	a.dropEmpty(slices.Concat(a.op.Created, a.op.DropsFolders))
	for _, s := range a.op.Steps {
		for _, draft := range s.Drafts {
			_ = w.state.Change("delete", draft, func() error { return os.RemoveAll(draft) }) // its files are live now
		}
	}
	err := w.state.Change("move", w.paths.Journal(), func() error { return os.Rename(w.paths.Journal(), w.entryFile(a.op.ID)) })
	if err != nil {
		return err
	}
	_ = w.trimHistory() // the next operation tries again
	return nil
}

// carryOver moves what no digest covers to each skill's new version, and names what has no place there.
func (a *applier) carryOver() {
	for _, s := range slices.Concat(a.op.Steps, a.op.Stopped) {
		for _, e := range s.Exchanges {
			stage := a.stages[e.folder()]
			if stage == nil || !e.Displaces || e.Expects != nil && !e.Expects.IsFolder() {
				continue
			}
			left := stage.CarryOver(e.staged())
			if s.Adopts && !e.Tier {
				continue // the customized tier has a whole copy
			}
			for _, path := range left {
				a.warn(s.Change.Skill + ": " + filepath.Join(e.Path, path) + " is no part of the skill, and goes to the history with its folder")
			}
		}
	}
}

// strandedStages names the skills that a command run with another home left halfway. Only that home has
// its journal. The caller holds the lock, so no command is still at work on them.
func (v *view) strandedStages() (warnings []string) {
	for _, f := range append(v.placements(), v.customized) {
		for name := range f.entries {
			if !swap.IsStage(name) {
				continue
			}
			if skills := swap.Displaced(f.root, name); len(skills) > 0 {
				warnings = append(warnings, filepath.Join(f.at(name), swap.AreaOld)+" holds "+strings.Join(abridged(skills, 8), ", ")+
					" from an interrupted command of another user or container. Run skillctl there again, or take what you need and delete "+name)
			}
		}
	}
	return warnings
}

// discard deletes what was staged, and the journal.
func (a *applier) discard() error {
	for _, folder := range a.op.Folders {
		if a.stages[folder] != nil {
			continue
		}
		if stage, _ := swap.Find(a.disk, folder, a.op.Stage); stage != nil { // one that failed halfway
			a.stages[folder] = stage
		}
	}
	if err := a.dropStages(); err != nil {
		return err
	}
	a.dropEmpty(a.op.Created)
	return a.dropJournal()
}

// dropStages deletes the staging areas, which hold nothing of worth any more. One that cannot
// be deleted, as under a virus scanner, is noted for later commands to try, and blocks none.
func (a *applier) dropStages() error {
	for _, folder := range a.op.Folders {
		stage := a.stages[folder]
		if stage == nil {
			continue
		}
		failure := stage.Discard()
		if failure == nil {
			continue
		}
		note := filepath.Join(a.ws.paths.Leftovers(), fmt.Sprintf("%.8x", sha256.Sum256([]byte(stage.Path()))))
		if err := a.ws.state.Replace(note, []byte(a.ws.place(stage.Path()))); err != nil {
			return failure
		}
		a.warn(failure.Error() + "; it holds nothing that is needed, and later commands try again")
	}
	return nil
}

// sweepLeftovers deletes the staging areas that earlier commands could not.
func (w *Workspace) sweepLeftovers() {
	notes, _ := os.ReadDir(w.paths.Leftovers()) // no folder, no leftovers
	for _, entry := range notes {
		note := filepath.Join(w.paths.Leftovers(), entry.Name())
		place, _ := os.ReadFile(note) // "" is no staging area
		if dir := w.pathOf(string(place)); !swap.IsStage(dir) || disk.RemoveAll(dir) == nil {
			_ = os.Remove(note) // or else it is swept again
		}
	}
}

// dropEmpty removes those of the folders that hold nothing, innermost first.
func (a *applier) dropEmpty(folders []string) {
	for _, folder := range slices.Backward(folders) {
		_ = a.disk.Change("delete", folder, func() error { // one that holds something stays
			return a.disk.In(folder, func(parent *os.Root, name string) error {
				if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
					return err
				}
				return parent.Remove(name)
			})
		})
	}
}
