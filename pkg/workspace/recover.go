package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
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
// The two files are written one after the other, so each may be at either end.
func (op *operation) explains(now *records) bool {
	if now.manifestSource.data == nil && op.Manifest.Before != nil && !op.Verbatim {
		return false
	}
	for _, s := range op.Steps {
		lock := now.lockfile.Skills[s.Change.Skill]
		if !lock.Equal(s.Before.Lock) && !lock.Equal(s.After.Lock) {
			return false
		}
	}
	before, after := op.manifests(now.manifest.Home())
	return now.manifest.SaysTheSame(before) || now.manifest.SaysTheSame(after)
}

// manifests are those that the operation found and would leave; nil for one that cannot be had.
func (op *operation) manifests(home address.Home) (before, after *manifest.Manifest) {
	before, err := manifest.Parse("", op.Manifest.Before)
	if err != nil {
		return nil, nil
	}
	before.UseHome(home)
	data := op.Manifest.After
	if !op.Verbatim {
		if data, err = op.editManifest(before, op.Manifest.Before); err != nil {
			return before, nil
		}
	}
	after, err = manifest.Parse("", data)
	if err != nil {
		return before, nil
	}
	after.UseHome(home)
	return before, after
}

// isCommitting reports whether the operation has begun to write its records, which it does after all its exchanges.
func (op *operation) isCommitting(now *records) bool {
	if now == nil {
		return false
	}
	before, _ := op.manifests(now.manifest.Home())
	return !now.manifest.SaysTheSame(before) || slices.ContainsFunc(op.Steps, func(s *step) bool {
		return !now.lockfile.Skills[s.Change.Skill].Equal(s.Before.Lock)
	})
}

// finish goes on from wherever the operation was cut short, under the same checks as a fresh one.
func (a *applier) finish(now *records) (finished bool, err error) {
	all, open := a.op.Steps, a.op.Steps
	if a.op.isCommitting(now) {
		open = nil
	}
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
	if err := a.archive(); err != nil {
		return false, err
	}
	a.nameUncheckedWork()
	return true, nil
}

// nameUncheckedWork is for a journal of the first release, which does not say what its plan found.
func (a *applier) nameUncheckedWork() {
	for _, s := range a.op.Steps {
		for _, e := range s.Exchanges {
			if e.Expects == nil && e.Displaces && a.ws.isWork(s, e, a.ws.inHistory(a.op, e, swap.AreaOld)) {
				a.warn(fmt.Sprintf("%s: your changes in %s went to the history; `skillctl history restore %d` brings them back", s.Change.Skill, e.Path, a.op.ID))
			}
		}
	}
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
