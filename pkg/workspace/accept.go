package workspace

import (
	"context"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Accept records the edits to installed skills in the lockfile, as deliberate patches
// that Verify passes. An update still has to merge them.
func (w *Workspace) Accept(ctx context.Context, names ...string) (Report, error) {
	if len(names) == 0 {
		return newReport(), fault.New(fault.Usage, "--accept needs the names of skills").WithHint("`skillctl verify` shows which are edited.")
	}
	return w.change(ctx, "verify --accept", func(v *view) (wish, error) {
		return wish{intents: v.intendTracked(names, v.accept)}, nil
	})
}

func (v *view) accept(name string) (intent, error) {
	found, err := v.inspect(name)
	switch {
	case err != nil:
		return intent{}, err
	case found.record.Entry.Source == "":
		return intent{}, errAlreadySo
	case !found.inTier() || !found.record.Lock.Satisfies(found.record.Entry.Source):
		return intent{}, fault.New(fault.StaleLock, "%s is not installed as the manifest says", name).WithHint(fixBySync)
	case found.lag() == behind:
		return intent{}, fault.New(fault.StaleLock, "%s has no edits to accept: the lockfile has moved to another version since it was installed", name).
			WithHint(fixBySync)
	}
	lock := found.record.Lock.Clone()
	lock.Patched = found.tier.digest
	if lock.Is(lock.Patched) {
		lock.Patched = ""
	}
	if disk.HasModes {
		lock.Executable = found.tier.tree.Executables()
	}
	in, err := v.keep(name)
	in.action = ActionUpdate
	in.lock = lock
	in.message = "edits accepted in the lockfile"
	if found.lag() == behindWithEdits { // only a warning, since the new files may have come by a way that skillctl cannot see
		in.warnings = append(in.warnings, name+": it was installed before the lockfile moved to another version, so this patch may undo that update. "+
			"If so, run `skillctl undo` and `skillctl sync "+name+" --merge`, then accept it")
	}
	return in, err
}
