package workspace

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// recoverJournal settles an operation that was cut short. A reader goes on
// without that if only the move to the history is left.
func (w *Workspace) recoverJournal(forWriter bool) error {
	if !w.Interrupted() {
		return nil
	}
	op, err := w.readOperation(w.paths.Journal())
	if err != nil {
		return err
	}
	a := w.newApplier(op)
	defer a.close()
	command := op.Command
	outcome, err := a.resume()
	switch {
	case err != nil && !forWriter && op.Phase == phaseApplied:
		w.options.Note("The last `" + command + "` is not in the history yet: " + err.Error())
		return nil
	case err != nil:
		failure := fault.From(err)
		return fault.New(failure.Code, "cannot finish an interrupted `%s`: %w", command, err).WithHint("%s", failure.Hint)
	case outcome != "":
		w.options.Note(outcome)
	}
	for _, warning := range op.warnings {
		w.options.Note(warning)
	}
	return nil
}

// resume does what the journal's phase calls for, and says how that ended.
func (a *applier) resume() (outcome string, err error) {
	for _, folder := range a.op.Folders {
		stage, err := swap.Find(a.disk, folder, a.op.Stage)
		if err != nil {
			return "", err
		}
		if stage != nil {
			a.stages[folder] = stage
		}
	}
	interrupted := "an interrupted `" + a.op.Command + "`"
	switch a.op.Phase {
	case phaseApplied:
		return "", a.archive()
	case phaseStaging:
		return "Discarded " + interrupted + ", which had changed nothing.", a.discard()
	}
	var now *records
	if a.op.touchesRecords() {
		now, _ = a.ws.readRecords(nil) // records that cannot be read are not the ones that were left
	}
	if reason := a.whatChanged(now); reason != "" {
		return "Did not finish " + interrupted + ", because " + reason + ". Run it again if you still want it.", a.stop(now)
	}
	finished, err := a.finish(now)
	if !finished {
		return "Did not finish " + interrupted + ". Run it again if you still want it.", err
	}
	return "Finished " + interrupted + "; `skillctl undo` takes it back.", err
}

// whatChanged says why the workspace is no longer the one that the operation left, if it is not.
func (a *applier) whatChanged(now *records) string {
	op := a.op
	if op.Head != "" && op.Head != gitHead(a.ws.paths.Root) {
		return "git has checked out something else since"
	}
	for _, s := range op.Steps {
		for _, e := range s.Exchanges {
			if a.stages[e.folder()] == nil {
				return "what it had staged in " + e.folder() + " is gone"
			}
		}
	}
	if op.touchesRecords() && (now == nil || !op.explains(now)) {
		return "the manifest or the lockfile has changed since"
	}
	return ""
}

// explains reports whether the records are as they were before the operation, but for its own changes.
func (op *operation) explains(now *records) bool {
	before, err := manifest.Parse("", op.Manifest.Before)
	if err != nil {
		return false
	}
	wasDeleted := now.manifestSource.data == nil && op.Manifest.Before != nil && !op.Verbatim
	settingsFit := now.manifest.Equal(before.Settings) || op.Settings != nil && now.manifest.Equal(op.Settings.After)
	if wasDeleted || !settingsFit {
		return false
	}
	othersThen, othersNow := maps.Clone(before.Skills), maps.Clone(now.manifest.Skills)
	for _, s := range op.Steps {
		name := s.Change.Skill
		r := now.of(name)
		// The two files are written one after the other, so each may be at either end.
		if !r.Entry.Equal(s.Before.Entry) && !r.Entry.Equal(s.After.Entry) || !r.Lock.Equal(s.Before.Lock) && !r.Lock.Equal(s.After.Lock) {
			return false
		}
		delete(othersThen, name)
		delete(othersNow, name)
	}
	return maps.EqualFunc(othersThen, othersNow, (*manifest.Entry).Equal)
}

// finish goes on from wherever the operation was cut short, under the same checks as a fresh one.
func (a *applier) finish(now *records) (finished bool, err error) {
	all := a.op.Steps
	// Once a step's record is written, its exchanges have all been made.
	open := slices.DeleteFunc(slices.Clone(all), func(s *step) bool { return !s.isUnrecorded(now) })
	for _, s := range open {
		s.err = a.checkStaged(s)
	}
	goesOn, err := a.exchangeAll(open)
	for _, s := range all {
		if s.err != nil {
			a.warn(s.Change.Skill + " was left out: " + s.err.Error())
		}
	}
	if err != nil || !goesOn {
		return false, err
	}
	staged, err := a.ws.prepareRecords(a.op, now)
	if err != nil {
		return false, err
	}
	if err := commitAll(staged); err != nil {
		return false, err
	}
	if err := a.advance(phaseApplied); err != nil {
		return false, err
	}
	return true, a.archive()
}

// isUnrecorded reports whether the manifest and the lockfile still say of the skill what they did before the step.
func (s *step) isUnrecorded(now *records) bool {
	return s.isFile() || now != nil && now.of(s.Change.Skill).sameWish(s.Before)
}

func (a *applier) checkStaged(s *step) error {
	for _, e := range s.Exchanges {
		if err := a.stages[e.folder()].CheckStaged(e.staged()); err != nil {
			return err
		}
	}
	return nil
}

// stop gives the operation up in a workspace that has moved on. It takes back the steps whose
// skills are recorded as before. For the others it touches nothing, and keeps what they displaced.
func (a *applier) stop(now *records) error {
	for _, s := range slices.Backward(a.op.Steps) {
		if s.isUnrecorded(now) {
			if err := a.back(s, false); err != nil {
				return err
			}
			continue
		}
		holds := func(e exchange) bool { return a.stages[e.folder()] != nil && a.stages[e.folder()].Holds(e.staged()) }
		if slices.ContainsFunc(s.Exchanges, holds) {
			a.keep(s)
		}
	}
	return a.giveUp()
}

// gitHead is the branch or commit that is checked out around dir, or "" outside a checkout.
func gitHead(dir string) string {
	dirs := upToGitRoot(dir)
	root := dirs[len(dirs)-1]
	gitDir := filepath.Join(root, ".git")
	if pointer, isLinked := strings.CutPrefix(firstLine(gitDir), "gitdir: "); isLinked { // a worktree or a submodule
		gitDir = disk.LinkPath(root, pointer)
	}
	return firstLine(filepath.Join(gitDir, "HEAD"))
}

// firstLine is "" for anything but a small file.
func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 4096 {
		return ""
	}
	data, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}
