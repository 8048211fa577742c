package workspace

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
)

// SyncOptions shape Sync. The zero value syncs every skill.
type SyncOptions struct {
	// Names are selectors, as Select takes them.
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
		return v.wishSync(options), nil
	})
}

func (v *view) wishSync(options SyncOptions) wish {
	wanted := wish{frozen: options.Frozen, mostlyIdle: true, raisesVersion: true}
	adjust := func(in *intent, _ string, _ bool) {
		in.exact = true
		in.force = options.Force
		in.reset = options.Force
		in.merge = options.Merge
		in.allowRisky = options.AllowRisky
	}
	leftovers, chosen := v.leftovers(), v.selectAll(options.Names)
	if len(options.Names) == 0 {
		chosen.skills = append(chosen.skills, slices.Sorted(maps.Keys(leftovers))...)
	}
	for _, name := range v.records.wanted.Stale {
		members := v.records.membersOf(name)
		switch {
		case len(options.Names) > 0 && !slices.Contains(chosen.collections, name) && len(without(members, chosen.skills)) == len(members):
		case v.records.manifest.Collections[name] == nil:
			wanted.steps = append(wanted.steps, v.collectionStep(name, ActionRemove, collectionRecord{}))
		default:
			v.relock(&wanted, name, adjust)
			chosen.skills = without(chosen.skills, members)
		}
	}
	kept := intendNamed(wanted.withoutIntents(chosen.skills), func(name string) (in intent, err error) {
		if !leftovers[name] {
			in, err = v.keep(name)
		}
		adjust(&in, name, false)
		return in, err
	})
	wanted.intents = slices.Insert(kept, 0, wanted.intents...) // kept may be thousands, and is then not copied
	return wanted
}

// checkManifestIsNotLost stands before a sync, and before making a new manifest,
// after which the next sync would prune every skill.
func (v *view) checkManifestIsNotLost() error {
	r := v.records
	if !r.manifest.Blank() {
		return nil
	}
	const hint = "Bring the manifest back. To drop every skill instead, write `version: 1` in it and run `skillctl sync`."
	if len(r.lockfile.Skills)+len(r.lockfile.Collections) > 0 {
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
	gone := func(name string) bool { return v.records.wanted.Skills[name] == nil && names.Safe(name) }
	for _, recorded := range []iter.Seq[string]{maps.Keys(v.records.lockfile.Skills), maps.Keys(v.records.written)} {
		for name := range recorded {
			if gone(name) {
				found[name] = true
			}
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

// staleNames lists the skills and collections on which the manifest and the lockfile disagree.
func (r *records) staleNames() (stale []string) {
	for name, entry := range r.wanted.Skills {
		lock := r.lockfile.Skills[name]
		needsNoSource := entry.Source == "" && (lock == nil || lock.IsBuiltin())
		isMisfiled := lock == nil && entry.From != "" || lock != nil && lock.Collection != entry.From
		if isMisfiled || !needsNoSource && !lock.Satisfies(entry.Source) {
			stale = append(stale, name)
		}
	}
	for name := range r.lockfile.Skills {
		if r.wanted.Skills[name] == nil {
			stale = append(stale, name)
		}
	}
	for _, name := range r.wanted.Stale {
		stale = append(stale, groupOf(name))
	}
	slices.Sort(stale)
	return stale
}

func (v *view) checkFrozen() error {
	const hint = "Run `skillctl sync` without --frozen, and commit the lockfile."
	if feature := v.records.manifest.Understated(); feature != "" {
		return fault.New(fault.Invalid, "%s has %s, which needs `version: 2`: an earlier release would ignore it", v.ws.paths.Manifest(), feature).
			WithHint("Run `skillctl sync` without --frozen, and commit the manifest.")
	}
	if v.records.lockSource.data == nil {
		return fault.New(fault.StaleLock, "%s is missing", v.ws.paths.Lockfile()).WithHint(hint)
	}
	if stale := v.records.staleNames(); stale != nil {
		return fault.New(fault.StaleLock, "%s is stale: it disagrees with the manifest on %s", v.ws.paths.Lockfile(), strings.Join(abridged(stale, 8), ", ")).WithHint(hint)
	}
	return nil
}
