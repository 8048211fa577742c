package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// UpdateOptions shape Update. The zero value updates every skill that is not edited.
type UpdateOptions struct {
	Names []string
	// Merge carries edits over to the new version; Force moves them to the history.
	Merge, Force bool
	AllowRisky   bool
	// Unpinned lets a new version replace imported files of no known version, if they show no edits.
	Unpinned bool
}

// Update moves skills to the newest version that their sources allow.
func (w *Workspace) Update(ctx context.Context, options UpdateOptions) (Report, error) {
	return w.change(ctx, "update", func(v *view) (wish, error) {
		return wish{tasks: v.eachTracked(options.Names, func(name string) (intent, error) {
			in, err := v.keep(name)
			if err != nil {
				return in, err
			}
			in.merge, in.allowRisky, in.replaceUnpinned = options.Merge, options.AllowRisky, options.Unpinned
			bundle, isNew, err := v.newer(name)
			if isNew || len(options.Names) > 0 {
				in.force, in.reset = options.Force, options.Force
			}
			if isNew && in.entry.Source != "" {
				previous := in.lock
				if v.moved(previous, bundle) {
					followed := *previous
					followed.Source = bundle.Source
					in.entry.Source, previous = bundle.Source, &followed
				}
				in.arrive(name, bundle, previous)
			}
			if in.reset && in.lock != nil {
				lock := *in.lock
				lock.Patched, in.lock = "", &lock
			}
			if isNew {
				in.action = ActionUpdate
			} else if err == nil && !in.reset {
				err = errAlreadySo
			}
			return in, err
		})}, nil
	})
}

// newer asks a skill's source for its latest version, and reports whether the skill's
// own files differ there. A commit that changed only other folders is nothing new.
func (v *view) newer(name string) (bundle hub.Bundle, isNew bool, err error) {
	r := v.records.of(name)
	if r.Entry.Source == "" {
		found, ok := v.builtins[name]
		if !ok || r.Lock == nil || v.isCustomized(name) {
			return bundle, false, nil
		}
		bundle.Files, err = found.Files(v.ws.options.Limits)
		return bundle, err == nil && bundle.Files.Digest() != r.Lock.Digest, err
	}
	lock := r.Lock
	if lock == nil || lock.Source != r.Entry.Source {
		lock = &lockfile.Entry{Source: r.Entry.Source}
	}
	if bundle, err = v.download(name, lock, true); err != nil || bundle.Files == nil {
		return bundle, false, err
	}
	tree := disk.TreeOf(bundle.Files)
	sameModes := slices.Equal(tree.Executables(), lock.Executable) || lock.Patched != ""
	return bundle, tree.Digest() != lock.Digest || !sameModes || lock.Unpinned || v.moved(lock, bundle), nil
}

// moved reports whether a git skill was found in another folder than the locked one.
func (v *view) moved(lock *lockfile.Entry, bundle hub.Bundle) bool {
	folder := func(source string) string {
		source, _, _ = strings.Cut(strings.Replace(source, "://", "", 1), "#")
		_, path, _ := strings.Cut(source, "//")
		return strings.Trim(path, "/")
	}
	return lock != nil && lock.Resolved != "" && v.storedSource(bundle.Source) == bundle.Source &&
		folder(lock.Source) != "" && folder(lock.Source) != folder(bundle.Source)
}

// Outdated reports what newer versions there are, as the changes that taking them
// would make. It writes nothing. A source that cannot be reached is a failure.
func (w *Workspace) Outdated(ctx context.Context, names ...string) (Report, error) {
	report := newReport()
	err := w.withView(ctx, false, func(v *view) error {
		if len(names) == 0 {
			names = slices.Sorted(maps.Keys(v.records.manifest.Skills))
		}
		changes, failures := make([]*Change, len(names)), make([]error, len(names))
		inParallel(len(names), func(i int) { changes[i], failures[i] = v.upgrade(names[i]) })
		if v.downloads.pending() {
			return errPending
		}
		report.Warnings = append(report.Warnings, v.warnings...)
		for i, name := range names {
			switch {
			case failures[i] != nil:
				report.Changes = append(report.Changes, skipped(name, failures[i]))
			case changes[i] != nil:
				report.Changes = append(report.Changes, *changes[i])
			default:
				report.Unchanged = append(report.Unchanged, name)
			}
		}
		return cmp.Or(failures...)
	})
	return report, err
}

// upgrade is nil for a skill that is up to date.
func (v *view) upgrade(name string) (*Change, error) {
	r := v.records.of(name)
	if r.Entry == nil {
		return nil, v.unknown(name)
	}
	bundle, isNew, err := v.newer(name)
	if err != nil || !isNew {
		return nil, err
	}
	change := &Change{Skill: name, Action: ActionUpdate, Source: cmp.Or(r.Entry.Source, lockfile.Builtin), Resolved: bundle.Resolved}
	if r.Lock != nil {
		change.Previous = r.Lock.Resolved
		if base := v.storedTree(r.Lock.Digest); base != nil {
			change.Files = len(disk.TreeOf(bundle.Files).Since(base))
		}
	}
	edited, err := v.isEdited(name)
	if edited {
		change.Message = "you have edits to merge"
	} else if v.moved(r.Lock, bundle) {
		change.Message = "moved to " + bundle.Source
	}
	return change, err
}

// isEdited reports whether a tracked skill, or a copy of it, differs from what was installed.
func (v *view) isEdited(name string) (bool, error) {
	_, p, err := v.inspect(name)
	if err != nil {
		return false, err
	}
	if p.intent.entry.Source != "" && p.inTier() && !p.tierIsClean() {
		return true, nil
	}
	copies, err := p.editedCopies()
	return len(copies) > 0, err
}
