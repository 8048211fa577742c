package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/aymanbagabas/go-udiff"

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
		diff = Diff{Skill: name, Local: []FileDiff{}, Upstream: []FileDiff{}}
		_, p, err := v.inspect(name)
		if err != nil {
			return err
		}
		base, err := p.diffLocal(&diff)
		if diff.Compared = err == nil; err != nil || !upstream || p.intent.entry.Source == "" {
			return err
		}
		bundle, isNew, err := v.newer(name)
		if diff.Latest = diff.Resolved; isNew {
			diff.Latest, diff.Upstream = bundle.Resolved, diffFiles(base, bundle.Files, "")
		} else if lock := p.before.Lock; err == nil && lock != nil && !lock.Is(base.Digest()) && !lock.Unpinned {
			var locked skill.Files // a pull has locked a version that is not synced yet
			if locked, err = v.pristineFiles(name, lock); err == nil {
				diff.Upstream = diffFiles(base, locked, "")
			}
		}
		return err
	})
	return diff, err
}

func (p *planner) diffLocal(diff *Diff) (base skill.Files, err error) {
	var current skill.Files
	if p.content.load != nil {
		if current, err = p.content.load(); err != nil {
			return nil, err
		}
	}
	base = current
	if found, overrides := p.view.builtins[p.name]; overrides && p.intent.entry.Source == "" {
		base, err = found.Files(p.ws.options.Limits)
	} else if lock := p.before.Lock; lock != nil && p.intent.entry.Source != "" {
		if diff.Resolved = lock.Resolved; !lock.Is(p.tierDigest) && (!lock.Unpinned || lock.Imported != "") {
			base, err = p.mergeBase(p.baseDigest())
		}
	}
	copies, copiesErr := p.editedCopies()
	if err != nil || copiesErr != nil {
		return nil, cmp.Or(err, copiesErr)
	}
	if current != nil {
		diff.Local = diffFiles(base, current, "")
	}
	for _, edited := range copies {
		files, readErr := p.view.read(edited.folder, p.name)
		copied := p.ws.store.Get(p.wrote(edited.folder))
		if copied == nil {
			copied = current
		}
		diff.Local, err = append(diff.Local, diffFiles(copied, files, edited.folder.at(p.name))...), errors.Join(err, readErr)
	}
	return base, err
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
