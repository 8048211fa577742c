package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

var opposites = map[Action]Action{
	ActionInstall: ActionRemove, ActionRemove: ActionInstall,
	ActionEnable: ActionDisable, ActionDisable: ActionEnable,
	ActionUpdate: ActionUpdate, ActionRepair: ActionRepair,
}

// Undo reverses the last operation that is not undone yet, with no network. It refuses if a
// skill that the operation wrote has changed since; a file is taken back key by key. command names it.
func (w *Workspace) Undo(ctx context.Context) (command string, report Report, err error) {
	report, err = w.change(ctx, "undo", func(v *view) (wish, error) {
		last, err := w.lastStanding()
		if err != nil {
			return wish{}, err
		}
		command = last.Command
		return v.reverse(last)
	})
	return command, report, err
}

func (w *Workspace) lastStanding() (last *operation, err error) {
	err = w.eachOperation(func(op *operation, undone bool) bool {
		if !undone && op.Undoes == 0 && op.matters() {
			last = op
		}
		return last == nil
	})
	if err == nil && last == nil {
		w.mentionStrandedHistories()
		return nil, fault.New(fault.NotFound, "there is nothing to undo in %s", w.paths.Root).WithHint("`skillctl history` lists what was done.")
	}
	return last, err
}

func (v *view) reverse(last *operation) (wish, error) {
	wanted := wish{undoes: last}
	if last.Settings != nil {
		if !last.Settings.After.Equal(v.records.manifest.Settings) {
			return wish{}, v.ws.blockedUndo(last, v.ws.paths.Manifest())
		}
		wanted.settings = &last.Settings.Before
	}
	for _, done := range last.Steps {
		reverse := v.reverseSkill
		switch {
		case done.Collection != nil:
			reverse = v.reverseCollection
		case !done.matters():
			continue
		case done.isFile():
			reverse = v.ws.reverseFile
		}
		s, err := reverse(last, done)
		if err != nil {
			return wish{}, err
		}
		s.Group = "undo" // it happens whole or not at all
		wanted.steps = append(wanted.steps, s)
	}
	v.usePolicies(wanted.steps)
	for _, done := range last.Steps {
		if err := v.admitAgain(last, done); err != nil {
			return wish{}, err
		}
	}
	return wanted, nil
}

// admitAgain puts what an undo would show to the agents before the policies, which may be newer than the operation.
func (v *view) admitAgain(last *operation, done *step) error {
	back := done.Before
	if !done.isSkill() || !done.matters() || back.Entry == nil || back.Entry.Disabled && !back.Entry.OnDemand {
		return nil
	}
	if policies, err := v.policies(); err != nil || len(policies) == 0 {
		return err
	}
	found, err := v.find(done.Change.Skill)
	if err != nil {
		return err
	}
	p := newPlanner(found, intent{entry: back.Entry, lock: back.Lock})
	p.step.After.Notes = back.Notes
	if i := slices.IndexFunc(done.Exchanges, func(e exchange) bool { return e.Displaces && v.ws.isTier(done, e) }); i >= 0 {
		// A link that is kept there may lead nowhere, and is then judged by its records alone.
		p.content, _ = v.ws.contentInHistory(v.ws.inHistory(last, done.Exchanges[i], swap.AreaOld))
	} else if back.Lock != nil && back.Lock.IsBuiltin() {
		if p.content, err = v.builtinContent(p.name); err != nil || p.content.isEmbedded {
			return err
		}
	}
	if p.content.load == nil {
		p.content = contentOf(nil)
	}
	return p.obeyPolicies()
}

// reverses makes op the undo of last.
func (op *operation) reverses(last *operation) {
	op.Command = "undo " + last.Command
	op.Undoes = last.ID
	op.DropsFolders = last.Created
	if last.Manifest.After != nil && sameContent(op.Manifest.Before, last.Manifest.After) {
		op.Verbatim = true
		op.Manifest.After = last.Manifest.Before
		op.DropsLockfile = last.Creates && !last.HadLockfile
	}
}

func (v *view) reverseCollection(last *operation, done *step) (*step, error) {
	c := done.Collection
	now := v.records.collection(c.Name)
	if !now.Lock.SameVersion(c.After.Lock) || !now.Entry.Equal(c.After.Entry) && !slices.ContainsFunc(last.Steps, func(s *step) bool { return s.Exclusion != nil }) {
		return nil, v.ws.blockedUndo(last, "the collection "+c.Name+" in the manifest or the lockfile")
	}
	return v.collectionStep(c.Name, opposites[done.Change.Action], c.Before), nil
}

func (v *view) reverseSkill(last *operation, done *step) (*step, error) {
	name := done.Change.Skill
	now := v.records.of(name)
	if !now.sameWish(done.After) {
		return nil, v.ws.blockedUndo(last, "the entry of "+name+" in the manifest or the lockfile")
	}
	s := &step{Before: now, After: done.Before, Change: v.oppositeOf(done), Quiet: done.Quiet}
	if e := done.Exclusion; e != nil {
		s.Exclusion = &exclusion{Collection: e.Collection, Excluded: !e.Excluded}
	}
	if r := done.Rename; r != nil {
		s.Rename = &edit[string]{Before: r.After, After: r.Before}
	}
	for _, e := range slices.Backward(done.Exchanges) {
		back, err := v.ws.reverseExchange(last, e)
		if err != nil {
			return nil, err
		}
		back.Tier = v.ws.isTier(done, e)
		s.Exchanges = append(s.Exchanges, back)
		s.After.Notes.KeptModes = union(s.After.Notes.KeptModes, changedBits(e, *back.Expects))
	}
	return s, nil
}

// oppositeOf is the line of the report for reversing a step.
func (v *view) oppositeOf(done *step) Change {
	change := Change{Skill: done.Change.Skill, Action: opposites[done.Change.Action], Collection: done.Change.Collection, Paths: done.Change.Paths}
	change.Message = done.UndoMessage
	addedTier := slices.ContainsFunc(done.Exchanges, func(e exchange) bool { return v.ws.isTier(done, e) && !e.Displaces })
	wasThere := done.Adopts || done.Before.Entry != nil && !addedTier
	if change.Action == ActionRemove && wasThere {
		change.Action = ActionUpdate
		change.Message = "as it was before"
	}
	// Enabling also moves a skill between the agents' folders and being on demand.
	if before, after := done.Before.Entry, done.After.Entry; before != nil && after != nil && before.OnDemand != after.OnDemand {
		if before.OnDemand {
			change.Message = "on demand"
		}
		if before.OnDemand || !before.Disabled {
			change.Action = ActionEnable
		}
	}
	if lock := done.Before.Lock; lock != nil {
		change.Source = lock.Source
		change.Resolved = lock.Resolved
		change.Tag = cmp.Or(done.Change.PreviousTag, v.records.tagOf(lock))
		if done.Change.Previous != "" {
			change.Previous = done.Change.Resolved
			change.PreviousTag = done.Change.Tag
		}
	}
	return change
}

func (w *Workspace) reverseExchange(last *operation, e exchange) (exchange, error) {
	current, err := identify(w.tree, e.Path)
	if err != nil {
		return exchange{}, err
	}
	if current.Fingerprint != e.Result {
		return exchange{}, w.blockedUndo(last, e.Path)
	}
	if !e.Displaces {
		return newExchange(e.Path, current, swap.Entry{}), nil
	}
	kept := w.inHistory(last, e, swap.AreaOld)
	displaced, err := identify(w.state, kept)
	if err != nil {
		return exchange{}, err
	}
	if displaced.Fingerprint == "" {
		return exchange{}, goneFromHistory(last, kept)
	}
	// Executable bits that the user has changed since stay as they are now.
	changed := changedBits(e, current)
	displaced.Executable = union(without(displaced.Executable, changed), without(current.Executable, without(current.Executable, changed)))
	back := newExchange(e.Path, current, displaced)
	back.write = func(stage *swap.Stage) error {
		return stage.Put(e.name(), func(root *os.Root, staged string) error {
			if err := w.copyFromHistory(kept, root, staged); err != nil {
				return err
			}
			return w.tree.SetExecutable(root, staged, changed, current.Executable)
		})
	}
	return back, nil
}

// changedBits lists the files whose executable bit is no longer as an exchange left it.
func changedBits(e exchange, now swap.Entry) []string {
	if e.Expects == nil || !e.Expects.IsFolder() {
		return nil
	}
	return slices.Concat(without(now.Executable, e.Executable), without(e.Executable, now.Executable))
}

func (w *Workspace) copyFromHistory(kept string, to *os.Root, staged string) error {
	return w.state.In(kept, func(history *os.Root, name string) error { return w.tree.Copy(history, name, to, staged) })
}

func goneFromHistory(op *operation, kept string) error {
	return fault.New(fault.NotFound, "cannot take back `%s`: %s is gone from the history", op.Command, kept).WithHint("Install the skill again instead.")
}

// blockedUndo names the way past an operation that cannot be undone.
func (w *Workspace) blockedUndo(last *operation, what string) error {
	blocked := fault.New(fault.Edited, "cannot undo `%s`: %s has changed since", last.Command, what)
	var nearest *operation
	_ = w.eachOperation(func(op *operation, undone bool) bool { // what cannot be read is not offered
		if !undone && op.Undoes == 0 && slices.ContainsFunc(slices.Concat(op.Steps, op.Stopped), (*step).displaces) {
			nearest = op
		}
		return nearest == nil
	})
	if nearest == nil {
		return blocked.WithHint("Nothing was touched. No operation has displaced anything that `skillctl history restore` could bring back.")
	}
	return blocked.WithHint("Nothing was touched. `skillctl history restore %d` brings back what `%s` displaced, whatever came after it; "+
		"`skillctl history` lists the other operations.", nearest.ID, nearest.Command)
}

// identify reads whatever is at path, without following it.
func identify(d disk.Disk, path string) (found swap.Entry, err error) {
	if _, err := d.Resolve(filepath.Dir(path)); err != nil {
		return found, err
	}
	err = d.In(path, func(folder *os.Root, name string) error {
		found, err = swap.Identify(folder, name)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return found, fault.Disk("read", path, err)
	}
	return found, nil
}
