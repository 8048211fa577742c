package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/merge"
)

// Diff is what the user and upstream have each changed since a skill was installed.
type Diff struct {
	Skill    string     `json:"skill"`
	Resolved string     `json:"resolved"`
	Latest   string     `json:"latest"`
	Local    []FileDiff `json:"local"`
	Upstream []FileDiff `json:"upstream"`
	// NewAbilities is what Upstream adds to what the skill can do, if anything.
	NewAbilities *Abilities `json:"new_abilities,omitempty"`
	// Unpinned is set for an imported skill whose version is not known. Local may then lack edits, which only Upstream shows.
	Unpinned bool `json:"unpinned,omitempty"`
	// Compared is set once Local is complete, even if the source then fails.
	Compared bool `json:"-"`
}

// FileDiff is the change to one file. Its text is untrusted.
type FileDiff struct {
	Path string `json:"path"`
	// Copy is set for an edit made in a copy, and names its folder.
	Copy string `json:"copy,omitempty"`
	// Status is added, removed, changed or mode.
	Status string `json:"status"`
	// NewExecutable is set for a file that was not executable before, or not there.
	NewExecutable bool `json:"new_executable"`
	Binary        bool `json:"binary"`
	// Patch is a unified diff, for a text file.
	Patch string `json:"patch"`
}

// Diff compares a skill with the version that was installed, and that with the latest
// if upstream is set.
func (w *Workspace) Diff(ctx context.Context, name string, upstream bool) (diff Diff, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		diff, err = v.diff(name, upstream)
		return err
	})
	return diff, err
}

// Diffs is Diff for each skill that the selectors stand for, or for all. For a whole
// collection it also has the skills that an update would add, and such a skill can be named too. The error is the first.
func (w *Workspace) Diffs(ctx context.Context, upstream bool, selectors ...string) (diffs []Diff, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		chosen := v.selectAll(selectors)
		diffs = make([]Diff, len(chosen.skills))
		failures := make([]error, len(chosen.skills))
		inParallel(len(diffs), func(i int) {
			if name := chosen.skills[i]; v.mayBeNewMember(name) {
				diffs[i], failures[i] = v.diffNewMember(name, upstream)
			} else {
				diffs[i], failures[i] = v.diff(name, upstream)
			}
		})
		for _, name := range chosen.collections {
			if upstream {
				added, err := v.diffAdded(name)
				added = slices.DeleteFunc(added, func(d Diff) bool { return slices.Contains(chosen.skills, d.Skill) })
				diffs = append(diffs, added...)
				failures = append(failures, err)
			}
		}
		if v.downloads.pending() {
			return errPending
		}
		return cmp.Or(failures...)
	})
	return diffs, err
}

func (v *view) diff(name string, upstream bool) (Diff, error) {
	diff := Diff{Skill: name, Local: []FileDiff{}, Upstream: []FileDiff{}}
	found, err := v.inspect(name)
	if err != nil {
		return diff, err
	}
	base, err := found.diffLocal(&diff)
	if err != nil {
		return diff, err
	}
	diff.Compared = true
	if upstream && found.record.Entry.Source != "" {
		err = found.diffUpstream(&diff, base)
	}
	return diff, err
}

// diffAdded shows whole each skill that a collection newly offers.
func (v *view) diffAdded(collection string) (diffs []Diff, err error) {
	f, err := v.latest(collection, nil)
	if err != nil {
		return nil, err
	}
	for _, member := range f.offer.members {
		if bundle := member.bundle; v.records.wanted.Skills[member.name] == nil && !f.entry.Excludes(member.name) && bundle.Files != nil {
			diffs = append(diffs, Diff{
				Skill: member.name, Latest: bundle.Resolved, Local: []FileDiff{}, Upstream: diffFiles(nil, bundle.Files, ""),
				NewAbilities: abilities.Added(nil, bundle.Files), Compared: true,
			})
		}
	}
	return diffs, nil
}

// mayBeNewMember reports whether an update of a collection could bring a skill of that name.
func (v *view) mayBeNewMember(name string) bool {
	return len(v.records.manifest.Collections) > 0 && names.Safe(name) && len(v.match(name).skills) == 0
}

// diffNewMember looks for a skill among those that the collections newly offer.
func (v *view) diffNewMember(name string, upstream bool) (Diff, error) {
	var unasked []string
	for _, collection := range v.records.collectionNames() {
		if !upstream {
			unasked = append(unasked, collection)
			continue
		}
		added, err := v.diffAdded(collection)
		if err != nil {
			unasked = append(unasked, collection)
		}
		if i := slices.IndexFunc(added, func(d Diff) bool { return d.Skill == name }); i >= 0 {
			return added[i], nil
		}
	}
	unknown := fault.From(v.unknown(name))
	if unasked != nil {
		unknown = unknown.WithHint("%s If it is new in a collection, `%s` shows it once the source can be asked.",
			unknown.Hint, v.command(append([]string{"diff"}, unasked...)...))
	}
	return Diff{Skill: name, Local: []FileDiff{}, Upstream: []FileDiff{}}, unknown
}

// diffLocal fills in the user's edits, and returns the version that they started from.
func (s *installed) diffLocal(diff *Diff) (base skill.Files, err error) {
	var current skill.Files
	if s.content.load != nil {
		if current, err = s.content.load(); err != nil {
			return nil, err
		}
	}
	base = current
	builtin, overrides := s.view.builtins[s.name]
	switch lock, isSourced := s.record.Lock, s.record.Entry.Source != ""; {
	case overrides && !isSourced:
		base, err = builtin.Files(s.view.ws.options.Limits)
	case lock != nil && isSourced:
		diff.Resolved = lock.Resolved
		diff.Unpinned = lock.Unpinned && lock.Resolved == "" && !s.isOwnImport()
		base, err = s.original(current)
	}
	if err != nil {
		return nil, err
	}
	if current != nil {
		diff.Local = diffFiles(base, current, "")
	}
	copies, err := s.editedCopies()
	for _, edited := range copies {
		files, err := s.view.read(edited.folder, s.name)
		if err != nil {
			return nil, err
		}
		copied := s.view.ws.store.Get(s.wrote(edited.folder))
		if copied == nil {
			copied = current
		}
		diff.Local = append(diff.Local, diffFiles(copied, files, edited.folder.at(s.name))...)
	}
	return base, err
}

// isOwnImport is true if this workspace has seen the files that the lock entry calls imported. Anyone can write that key.
func (s *installed) isOwnImport() bool {
	imported := s.record.Lock.Imported
	return imported != "" && s.view.ws.store.HasBase(imported)
}

// original is what a skill with a source held before any edit; current is what it holds now.
func (s *installed) original(current skill.Files) (skill.Files, error) {
	lock, isOwnImport := s.record.Lock, s.isOwnImport()
	switch {
	case lock.Unpinned && lock.Resolved != "" && !isOwnImport:
		bundle, err := s.view.download(s.name, lock, false) // its version is known after all
		return bundle.Files, err
	case lock.Unpinned && !isOwnImport:
		return current, nil // only the comparison with its source can show anything
	case s.tier.digest == lock.Digest, s.tier.digest == lock.Imported && isOwnImport:
		return current, nil
	}
	return s.base(s.baseDigest())
}

func (s *installed) diffUpstream(diff *Diff, base skill.Files) error {
	diff.Latest = diff.Resolved
	bundle, isNew, err := s.view.newer(s.name)
	switch lock := s.record.Lock; {
	case err != nil:
		return err
	case isNew:
		diff.Latest = bundle.Resolved
		diff.Upstream = diffFiles(base, bundle.Files, "")
		diff.NewAbilities = abilities.Added(base, bundle.Files)
	case lock != nil && !lock.Is(base.Digest()) && !lock.Unpinned:
		// A pull has locked a version that is not synced yet.
		locked, err := s.view.lockedFiles(s.name, lock)
		if err != nil {
			return err
		}
		diff.Upstream = diffFiles(base, locked, "")
		diff.NewAbilities = abilities.Added(base, locked)
	}
	return nil
}

func diffFiles(before, after skill.Files, copyDir string) []FileDiff {
	sides := map[string]*[2]*skill.File{}
	var paths []string
	for side, files := range []skill.Files{before, after} {
		for i, file := range files {
			if sides[file.Path] == nil {
				sides[file.Path], paths = &[2]*skill.File{}, append(paths, file.Path)
			}
			sides[file.Path][side] = &files[i]
		}
	}
	slices.Sort(paths)
	diffs := []FileDiff{}
	for _, path := range paths {
		old, next := sides[path][0], sides[path][1]
		diff, from, to := FileDiff{Path: path, Copy: copyDir, Status: "changed"}, "a/"+path, "b/"+path
		switch {
		case old == nil:
			diff.Status, from, old = "added", "/dev/null", &skill.File{}
		case next == nil:
			diff.Status, to, next = "removed", "/dev/null", &skill.File{}
		case old.Sum() == next.Sum() && old.Mode == next.Mode:
			continue
		case old.Sum() == next.Sum():
			diff.Status = "mode"
		}
		diff.NewExecutable = next.Mode&0o100 != 0 && old.Mode&0o100 == 0
		diff.Binary = merge.IsBinary(*old) || merge.IsBinary(*next)
		if !diff.Binary {
			diff.Patch = patchBetween(from, to, *old, *next)
		}
		diffs = append(diffs, diff)
	}
	return diffs
}

// patchBetween is a unified diff of two text files, or else says why there is none.
func patchBetween(from, to string, old, next skill.File) string {
	before, oldErr := old.Bytes()
	after, nextErr := next.Bytes()
	if err := cmp.Or(oldErr, nextErr); err != nil {
		return err.Error() + "\n"
	}
	return udiff.Unified(from, to, string(before), string(after))
}
