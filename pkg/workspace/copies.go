package workspace

import (
	"github.com/skillctl/skillctl/internal/files/disk"
)

// copyIsClean reports whether a copy in a folder holds nothing of its own: it is what
// skillctl wrote there, what the lockfile names, or what the skill itself holds.
func (s *installed) copyIsClean(f *folder, digest string) bool {
	if lock := s.record.Lock; lock != nil && (lock.Is(digest) || digest == lock.Patched) {
		return true
	}
	return digest == s.wrote(f) || digest == s.content.digest
}

// ownsCopy decides about a folder whose digest says nothing; expected says that the skill
// belongs there. With no record on this machine, as in a fresh clone, that makes it ours.
func (s *installed) ownsCopy(f *folder, expected bool) bool {
	if s.wrote(f) != "" {
		return true
	}
	return expected && s.record.Entry != nil && len(s.record.Written) == 0
}

type editedCopy struct {
	folder *folder
	tree   disk.Tree
}

// editedCopies are those in the active tier and in the agents' folders that hold edits.
func (s *installed) editedCopies() (copies []editedCopy, err error) {
	v := s.view
	var audience []string
	for _, f := range v.placements() {
		if !f.entries[s.name].IsDir() || f.at(s.name) == v.sourceFolder(s.record.Entry.Source) {
			continue
		}
		if audience == nil {
			audience = v.seenBy(s.name, s.record.Entry, v.records.manifest.Settings)
		}
		if !s.ownsCopy(f, f == v.active || v.serves(f, audience)) {
			continue
		}
		tree, err := v.scan(f, s.name)
		if err != nil {
			return nil, err
		}
		if !s.copyIsClean(f, tree.Digest()) {
			copies = append(copies, editedCopy{f, tree})
		}
	}
	return copies, nil
}

// isEdited reports whether a tracked skill, or a copy of it, differs from what was installed.
func (v *view) isEdited(name string) (bool, error) {
	s, err := v.inspect(name)
	if err != nil {
		return false, err
	}
	return s.isEdited()
}

func (s *installed) isEdited() (bool, error) {
	if s.record.Entry.Source != "" && s.condition.holdsWork() {
		return true, nil
	}
	copies, err := s.editedCopies()
	return len(copies) > 0, err
}
