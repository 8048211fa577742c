package workspace

import (
	"cmp"
	"context"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// LockConflict is a skill, or a collection:NAME, that both sides of a git merge have locked differently.
type LockConflict struct {
	Skill string
	// Ours and Theirs describe the two entries: their source, version and digest.
	Ours, Theirs string
}

// settleLockfile joins the two sides of a lockfile with conflict markers, and resolves nothing anew.
// It returns the workspace to go on with, which in a dry run reads the settled file in place of the real one.
func (w *Workspace) settleLockfile(ctx context.Context, options SyncOptions) (next *Workspace, settled bool, err error) {
	path := w.paths.Lockfile()
	data, _, _ := w.tree.ReadFile(path) // reading the records reports a failure
	conflict := lockfile.ParseConflict(path, data)
	if conflict == nil {
		return w, false, nil
	}
	conflict.UseHome(w.home())
	manifestData, _, err := w.tree.ReadFile(w.paths.Manifest())
	if err != nil {
		return nil, false, err
	}
	wanted, err := w.parseManifest(w.paths.Manifest(), manifestData)
	if err != nil {
		return nil, false, err
	}
	joined, err := conflict.Settle(func(name string, ours, theirs *lockfile.Collection) (bool, error) {
		c := cmp.Or(wanted.Collections[name], &manifest.Collection{})
		fits := func(side *lockfile.Collection) bool { return side.Satisfies(c.Entry.Source, c.Plugin, c.FullDepth) }
		describe := func(side *lockfile.Collection) string { return side.Source + " at " + cmp.Or(side.Tag, side.Resolved) }
		return chooseSide(path, LockConflict{groupOf(name), describe(ours), describe(theirs)}, fits(ours), fits(theirs), options.ChooseLocked)
	}, func(name string, ours, theirs *lockfile.Entry) (bool, error) {
		source := ours.Source // a member's
		if entry := wanted.Skills[name]; ours.Collection == "" || entry != nil && entry.Source != "" {
			source = cmp.Or(entry, &manifest.Entry{}).Source
		}
		return chooseSide(path, LockConflict{name, describeLocked(ours), describeLocked(theirs)}, ours.Satisfies(source), theirs.Satisfies(source), options.ChooseLocked)
	})
	if err != nil {
		return nil, false, err
	}
	if w.options.DryRun {
		rehearsal := *w
		rehearsal.settledLockfile = joined
		return &rehearsal, true, nil
	}
	_, err = w.EditFiles(ctx, "settle the lockfile", FileEdit{Path: path, Edit: func(now []byte) ([]byte, bool, error) {
		if !sameContent(now, data) {
			return nil, false, fault.New(fault.Conflict, "%s changed while it was being settled", path).WithHint("Run the command again.")
		}
		return joined, false, nil
	}})
	return w, true, err
}

// chooseSide goes by the manifest where only one side fits it, and otherwise asks.
func chooseSide(path string, conflict LockConflict, oursFits, theirsFits bool, ask func(LockConflict) (bool, error)) (takeOurs bool, err error) {
	switch {
	case !oursFits || !theirsFits:
		return !theirsFits, nil
	case ask != nil:
		return ask(conflict)
	}
	return false, fault.New(fault.ChoiceNeeded, "both sides of the merge in %s have changed %s:\nours:   %s\ntheirs: %s", path, conflict.Skill, conflict.Ours, conflict.Theirs).
		WithHint("Run `skillctl sync` in a terminal to choose. Or keep one side of that entry in the file, and sync settles the rest.")
}

func describeLocked(lock *lockfile.Entry) string {
	text := lock.Source + " at " + cmp.Or(lock.Resolved, lock.Digest)
	if lock.Patched != "" {
		text += ", with the patch " + lock.Patched
	}
	if len(lock.Accepted) > 0 {
		text += ", with accepted findings"
	}
	return text
}
