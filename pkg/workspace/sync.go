package workspace

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
)

// SyncOptions shape Sync. The zero value syncs every skill.
type SyncOptions struct {
	Names []string
	// Frozen fails on a missing or stale lockfile, and never writes it.
	Frozen bool
	// Merge carries edits over to a newly locked version; Force moves them to the history.
	Merge, Force bool
	AllowRisky   bool
	// ChooseLocked is asked about each skill that both sides of a git merge have locked
	// differently. Without it, that is a choice_needed error.
	ChooseLocked func(LockConflict) (takeOurs bool, err error)
}

// Sync makes the disk match the manifest and the lockfile. It locks entries that are new or whose source
// changed, and prunes the clean skills whose entries are gone. It first settles a lockfile with conflict markers.
func (w *Workspace) Sync(ctx context.Context, options SyncOptions) (Report, error) {
	report, err := w.sync(ctx, options)
	if !fault.Is(err, fault.Invalid) || options.Frozen {
		return report, err
	}
	next, settled, failure := w.settleLockfile(ctx, options)
	if failure != nil {
		return report, failure
	}
	if !settled {
		return report, err
	}
	report, err = next.sync(ctx, options)
	report.Wrote = true
	report.Warnings = append(report.Warnings, w.paths.Lockfile()+" had conflict markers; both sides are joined at their locked versions")
	return report, err
}

func (w *Workspace) sync(ctx context.Context, options SyncOptions) (Report, error) {
	return w.change(ctx, "sync", func(v *view) (wish, error) {
		if err := v.checkManifestIsNotLost(); err != nil {
			return wish{}, err
		}
		if options.Frozen {
			if err := v.checkFrozen(); err != nil {
				return wish{}, err
			}
		}
		leftovers, selected := v.leftovers(), options.Names
		if len(selected) == 0 {
			selected = slices.Concat(slices.Sorted(maps.Keys(v.records.manifest.Skills)), slices.Sorted(maps.Keys(leftovers)))
		}
		intents := v.intendTracked(selected, func(name string) (in intent, err error) {
			if !leftovers[name] {
				in, err = v.keep(name)
			}
			in.exact = true
			in.force = options.Force
			in.reset = options.Force
			in.merge = options.Merge
			in.allowRisky = options.AllowRisky
			return in, err
		})
		return wish{intents: intents, frozen: options.Frozen, mostlyIdle: true}, nil
	})
}

// checkManifestIsNotLost stands before a sync, and before making a new manifest,
// after which the next sync would prune every skill.
func (v *view) checkManifestIsNotLost() error {
	r := v.records
	if !r.manifest.Blank() {
		return nil
	}
	const hint = "Bring the manifest back. To drop every skill instead, write `version: 1` in it and run `skillctl sync`."
	if len(r.lockfile.Skills) > 0 {
		return fault.New(fault.Invalid, "%s is missing or empty, but the lockfile lists skills", v.ws.paths.Manifest()).WithHint(hint)
	}
	for name := range r.written {
		if r.manifestSource.data != nil && v.isCustomized(name) {
			return fault.New(fault.Invalid, "%s is empty, but it listed skills that are still installed", v.ws.paths.Manifest()).WithHint(hint)
		}
	}
	return nil
}

// leftovers are the skills that left a trace of ours, but are not in the manifest.
func (v *view) leftovers() map[string]bool {
	found := map[string]bool{}
	gone := func(name string) bool { return v.records.manifest.Skills[name] == nil && names.Safe(name) }
	for _, name := range slices.Concat(slices.Collect(maps.Keys(v.records.lockfile.Skills)), slices.Collect(maps.Keys(v.records.written))) {
		if gone(name) {
			found[name] = true
		}
	}
	for _, f := range v.placements() {
		for name := range f.entries {
			if gone(name) && v.placedByUs(f, name) {
				found[name] = true
			}
		}
	}
	return found
}

// staleNames lists the skills on which the manifest and the lockfile disagree.
func (r *records) staleNames() (stale []string) {
	for name, entry := range r.manifest.Skills {
		lock := r.lockfile.Skills[name]
		needsNoSource := entry.Source == "" && (lock == nil || lock.IsBuiltin())
		if !needsNoSource && !lock.Satisfies(entry.Source) {
			stale = append(stale, name)
		}
	}
	for name := range r.lockfile.Skills {
		if r.manifest.Skills[name] == nil {
			stale = append(stale, name)
		}
	}
	slices.Sort(stale)
	return stale
}

func (v *view) checkFrozen() error {
	const hint = "Run `skillctl sync` without --frozen, and commit the lockfile."
	if v.records.lockSource.data == nil {
		return fault.New(fault.StaleLock, "%s is missing", v.ws.paths.Lockfile()).WithHint(hint)
	}
	if stale := v.records.staleNames(); stale != nil {
		return fault.New(fault.StaleLock, "%s is stale: it disagrees with the manifest on %s", v.ws.paths.Lockfile(), strings.Join(abridged(stale, 8), ", ")).WithHint(hint)
	}
	return nil
}
