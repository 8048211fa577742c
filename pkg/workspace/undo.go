package workspace

import (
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

// Undo reverses the last operation that is not undone yet, with no network. It
// refuses if anything that the operation wrote has changed since. command names it.
func (w *Workspace) Undo(ctx context.Context) (command string, report Report, err error) {
	report, err = w.change(ctx, "undo", func(v *view) (wish, error) {
		var last *operation
		err := w.eachOperation(func(op *operation, undone bool) bool {
			if !undone && op.Undoes == 0 {
				last = op
			}
			return last == nil
		})
		if err != nil {
			return wish{}, err
		}
		if last == nil {
			return wish{}, fault.New(fault.NotFound, "there is nothing to undo in %s", w.paths.Root).WithHint("`skillctl history` lists what was done.")
		}
		command = last.Command
		return v.reverse(last)
	})
	return command, report, err
}

func (v *view) reverse(last *operation) (wish, error) {
	var wanted wish
	if last.Settings != nil {
		if !last.Settings.After.Equal(v.records.manifest.Settings) {
			return wish{}, v.changedSince(last, v.ws.paths.Manifest())
		}
		wanted.settings = &last.Settings.Before
	}
	for _, done := range last.Steps {
		if !done.matters() {
			continue
		}
		s, err := v.reverseStep(last, done)
		if err != nil {
			return wish{}, err
		}
		wanted.tasks = append(wanted.tasks, task{name: s.Change.Skill, step: func() (*step, error) { return s, nil }})
	}
	wanted.amend = func(op *operation) {
		op.Command, op.Undoes, op.DropsFolders = "undo "+last.Command, last.ID, last.Created
		if last.Manifest.After != nil && sameContent(v.records.manifestSource.data, last.Manifest.After) {
			op.Verbatim, op.Manifest.After, op.DropsLockfile = true, last.Manifest.Before, last.Creates && !last.HadLockfile
		}
	}
	return wanted, nil
}

func (v *view) reverseStep(last *operation, done *step) (*step, error) {
	name := done.Change.Skill
	now := v.records.of(name)
	if !now.sameWish(done.After) {
		return nil, v.changedSince(last, "the entry of "+name+" in the manifest or the lockfile")
	}
	s := &step{Before: now, After: done.Before, Change: Change{Skill: name, Action: opposites[done.Change.Action], Paths: done.Change.Paths}}
	added := func(e exchange) bool { return e.Path == v.customized.at(name) && !e.Displaces }
	changedOnly := done.Before.Entry != nil && !slices.ContainsFunc(done.Exchanges, added)
	if s.Change.Action == ActionRemove && (changedOnly || done.Adopts) {
		s.Change.Action, s.Change.Message = ActionUpdate, "as it was before" // the skill was there already
	}
	if lock := done.Before.Lock; lock != nil {
		s.Change.Source, s.Change.Resolved = lock.Source, lock.Resolved
		if done.Change.Previous != "" {
			s.Change.Previous = done.Change.Resolved
		}
	}
	for _, e := range slices.Backward(done.Exchanges) {
		if current, err := fingerprint(v.ws.tree, e.Path); err != nil {
			return nil, err
		} else if current != e.Result {
			return nil, v.changedSince(last, e.Path)
		}
		back := exchange{Path: e.Path, Displaces: e.adds()}
		if e.Displaces {
			kept := swap.Displaced(v.ws.displacedFrom(last, e.folder()), e.name())
			var err error
			if back.Result, err = fingerprint(v.ws.state, kept); err != nil {
				return nil, err
			} else if back.Result == "" {
				return nil, fault.New(fault.NotFound, "cannot undo `%s`: %s is gone from the history", last.Command, kept).
					WithHint("Install the skill again instead.")
			}
			back.write = func(root *os.Root, staged string) error {
				return v.ws.state.In(kept, func(history *os.Root, name string) error { return v.ws.tree.Copy(history, name, root, staged) })
			}
		}
		s.Exchanges = append(s.Exchanges, back)
	}
	return s, nil
}

func (v *view) changedSince(last *operation, what string) error {
	return fault.New(fault.Edited, "cannot undo `%s`: %s has changed since", last.Command, what).
		WithHint("Nothing was touched. What that operation displaced is in %s.", v.ws.entryDir(last.ID))
}

// fingerprint identifies whatever is at path, without following it; "" is nothing.
func fingerprint(d disk.Disk, path string) (result string, err error) {
	if _, err := d.Resolve(filepath.Dir(path)); err != nil {
		return "", err
	}
	err = d.In(path, func(folder *os.Root, name string) error {
		info, err := folder.Lstat(name)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			tree, err := disk.Scan(d.FS(path))
			result = tree.Digest()
			return err
		case info.Mode().IsRegular():
			data, err := folder.ReadFile(name)
			result = fileFingerprint(data)
			return err
		}
		target, err := folder.Readlink(name)
		result = linkFingerprint(target)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.Disk("read", path, err)
	}
	return result, nil
}
