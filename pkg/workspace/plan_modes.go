package workspace

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/skill"
)

// A digest does not cover modes, so a changed one is no edit and refuses nothing. It is
// carried over to whatever replaces the file: executable bits here, the rest by the applier.

// planModes gives back lost executable bits. One that the user added stays, unless forced.
func (p *planner) planModes() error {
	lock, tier := p.intent.lock, p.found.tier
	has := tier.tree.Executables()
	switch {
	case !disk.HasModes || slices.Equal(has, lock.Executable):
		return nil
	case p.intent.arrived != nil && tier.digest == lock.Digest:
		return p.replaceKeepingModes(p.intent.arrived)
	}
	wanted := lock.Executable
	if !p.intent.reset {
		wanted = slices.Concat(wanted, has)
	}
	files, err := tier.load()
	if err != nil {
		return err
	}
	repaired := contentOf(withExecutables(files, wanted))
	if slices.Equal(repaired.tree.Executables(), has) {
		return nil
	}
	return p.replaceTier(repaired)
}

// replaceKeepingModes puts files in the customized tier, with the executable bits that the user changed.
func (p *planner) replaceKeepingModes(files skill.Files) error {
	next := contentOf(files)
	has, comes := p.found.tier.tree.Executables(), next.tree.Executables()
	if disk.HasModes && p.found.inTier() && !p.intent.reset && !slices.Equal(has, comes) {
		next = contentOf(p.found.withChangedModes(files))
	}
	p.noteModes(next)
	if next.digest == p.found.tier.digest && slices.Equal(has, next.tree.Executables()) && !p.isUsedInPlace() {
		return nil
	}
	return p.replaceTier(next)
}

// withChangedModes is files, with the executable bits that the user has changed in the customized tier.
func (s *installed) withChangedModes(files skill.Files) skill.Files {
	if !disk.HasModes {
		return files
	}
	added, removed := s.changedModes()
	return withExecutables(files, without(union(disk.TreeOf(files).Executables(), added), removed))
}

// changedModes lists the files of the customized tier that the user made executable, and the reverse.
func (s *installed) changedModes() (added, removed []string) {
	lock := s.record.Lock
	var original []string
	switch base := s.baseTree(); {
	case base != nil:
		original = base.Executables()
	case lock != nil:
		original = lock.Executable
	}
	has := s.tier.tree.Executables()
	if lock != nil && lock.Imported != "" {
		return without(has, original), nil // the other tool may have dropped them
	}
	var plain []string
	for _, leaf := range s.tier.tree {
		if !leaf.Executable {
			plain = append(plain, leaf.Path)
		}
	}
	return without(has, original), without(plain, without(plain, original))
}

// noteModes keeps verify from objecting to executable bits that were carried over to next.
func (p *planner) noteModes(next content) {
	lock, old := p.intent.lock, p.found.record.Lock
	if lock == nil || !disk.HasModes {
		return
	}
	has := next.tree.Executables()
	kept := slices.Concat(without(has, lock.Executable), without(lock.Executable, has))
	wereAccepted := old != nil && slices.Equal(old.Executable, p.found.tier.tree.Executables())
	if len(kept) > 0 && wereAccepted && p.intent.arrived != nil {
		lock.Executable = has
		kept = nil
	}
	p.step.After.Notes.KeptModes = kept
}

// copyModes are the modes that a user has changed in a copy.
type copyModes struct {
	// Executable are the files that were made so.
	Executable  []string         `json:"executable,omitempty"`
	Permissions disk.Permissions `json:"permissions,omitempty"`
}

func (m copyModes) equal(other copyModes) bool {
	return slices.Equal(m.Executable, other.Executable) && maps.Equal(m.Permissions, other.Permissions)
}

// hiddenModes are those of the copy that f last had, if it has none now.
func (p *planner) hiddenModes(f *folder) copyModes {
	if p.intent.force || f.entries[p.name].IsDir() {
		return copyModes{}
	}
	return p.found.record.Notes.HiddenModes[p.ws.place(f.at(p.name))]
}

// noteHiddenModes replaces what is noted for the skill's place in f.
func (p *planner) noteHiddenModes(f *folder, modes copyModes) {
	notes := &p.step.After.Notes
	isEmpty := modes.equal(copyModes{})
	if isEmpty && len(notes.HiddenModes) == 0 {
		return
	}
	next := map[string]copyModes{}
	maps.Copy(next, notes.HiddenModes)
	place := p.ws.place(f.at(p.name))
	next[place] = modes
	if isEmpty {
		delete(next, place)
	}
	notes.HiddenModes = next
}

// setModesAside keeps the modes of a copy that is about to go, for the one that comes when the skill is enabled again.
func (p *planner) setModesAside(f *folder) error {
	if !f.entries[p.name].IsDir() || p.intent.entry == nil || p.intent.force {
		return nil
	}
	added, err := p.addedExecutables(f)
	if err != nil {
		return err
	}
	p.noteHiddenModes(f, copyModes{Executable: added, Permissions: disk.UnusualPermissions(p.ws.tree.FS(f.at(p.name)))})
	return nil
}

// addedExecutables are the files that the user made executable in the copy that f has, or last had.
func (p *planner) addedExecutables(f *folder) ([]string, error) {
	if !disk.HasModes || p.intent.force {
		return nil, nil
	}
	if !f.entries[p.name].IsDir() {
		return p.hiddenModes(f).Executable, nil
	}
	current, err := p.copyIn(f)
	if err != nil {
		return nil, err
	}
	given := slices.Concat(p.content.tree.Executables(), p.found.tier.tree.Executables())
	if lock := p.found.record.Lock; lock != nil {
		given = append(given, lock.Executable...)
	}
	return without(current.tree.Executables(), given), nil
}

// contentForCopy is the skill's content, with the executable bits that the user added in a copy.
func (p *planner) contentForCopy(f *folder) (content, error) {
	added, err := p.addedExecutables(f)
	if err != nil {
		return content{}, err
	}
	if len(added) == 0 {
		return p.content, nil
	}
	files, err := p.content.load()
	if err != nil {
		return content{}, err
	}
	p.step.After.Notes.KeptModes = union(p.step.After.Notes.KeptModes, added)
	files = withExecutables(files, slices.Concat(p.content.tree.Executables(), added))
	return contentOf(p.content.tree.KeepPrivate(files)), nil
}

// withExecutables is files, of which exactly those listed are executable.
func withExecutables(files skill.Files, paths []string) skill.Files {
	files = slices.Clone(files)
	paths = slices.Sorted(slices.Values(paths))
	for i, file := range files {
		if !file.Mode.IsRegular() {
			continue
		}
		files[i].Mode = 0o644
		if _, listed := slices.BinarySearch(paths, file.Path); listed {
			files[i].Mode = 0o755
		}
	}
	return files
}

// keepPrivateAsAtSource marks the files of next that only their owner can read in a local source, such as a .env.
func (p *planner) keepPrivateAsAtSource(next content) {
	dir := cmp.Or(p.intent.localFolder(), p.view.sourceFolder(p.intent.entry.Source))
	if dir == "" || !disk.HasModes {
		return
	}
	for i, leaf := range next.tree {
		if info, err := os.Stat(filepath.Join(dir, leaf.Path)); err == nil && info.Mode()&0o044 == 0 {
			next.tree[i].Private = true
		}
	}
}
