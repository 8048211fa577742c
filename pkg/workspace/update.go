package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"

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
		return wish{intents: v.intendTracked(options.Names, func(name string) (intent, error) { return v.update(name, options) })}, nil
	})
}

func (v *view) update(name string, options UpdateOptions) (intent, error) {
	in, err := v.keep(name)
	if err != nil {
		return in, err
	}
	bundle, isNew, err := v.newer(name)
	if err != nil {
		return in, err
	}
	in.merge = options.Merge
	in.allowRisky = options.AllowRisky
	in.replaceUnpinned = options.Unpinned
	if options.Force && (isNew || len(options.Names) > 0) {
		in.force = true
		in.reset = true
	}
	switch {
	case isNew && in.entry.Source != "":
		in.action = ActionUpdate
		previous := in.lock
		if v.moved(previous, bundle) {
			previous = previous.Clone()
			previous.Source = bundle.Source
			in.entry.Source = bundle.Source
		}
		in.arrive(name, bundle, previous)
	case isNew:
		in.action = ActionUpdate
	case !in.reset:
		return in, errAlreadySo
	}
	if in.reset && in.lock != nil {
		in.lock = in.lock.Clone()
		in.lock.Patched = ""
	}
	return in, nil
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
	if !lock.Satisfies(r.Entry.Source) {
		lock = &lockfile.Entry{Source: r.Entry.Source}
	}
	bundle, err = v.download(name, lock, true)
	if err != nil || bundle.Files == nil {
		return bundle, false, err
	}
	tree := disk.TreeOf(bundle.Files)
	return bundle, tree.Digest() != lock.Digest || lock.Unpinned || v.hasNewModes(lock, tree) || v.moved(lock, bundle), nil
}

// hasNewModes reports whether a source's executable bits have changed. The lockfile's may be ones that the team accepted.
func (v *view) hasNewModes(lock *lockfile.Entry, upstream disk.Tree) bool {
	if slices.Equal(upstream.Executables(), lock.Executable) || lock.Patched != "" {
		return false
	}
	base := v.storedTree(lock.Digest)
	return base == nil || !slices.Equal(upstream.Executables(), base.Executables())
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
