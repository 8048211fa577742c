package workspace

import (
	"maps"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// maxRenameTrials bounds the search for a renamed skill by its content.
const maxRenameTrials = 400

// renames maps each new name to the one that it replaces: that of a skill which is gone, and
// stood in the same folder or had the same files but for its name.
func (f *following) renames() map[string]string {
	r := f.view.records
	gone := map[string]*lockfile.Entry{}
	if lock := r.lockfile.Collections[f.name]; lock != nil {
		maps.Copy(gone, lock.LeftOut)
	}
	for _, name := range r.membersOf(f.name) {
		if lock := r.lockfile.Skills[name]; lock != nil {
			gone[name] = lock
		}
	}
	var added []offered
	for _, member := range f.offer.members {
		if gone[member.name] == nil && member.bundle.Files != nil {
			added = append(added, member)
		}
		delete(gone, member.name)
	}
	renames := map[string]string{}
	for _, member := range added {
		for _, former := range slices.Sorted(maps.Keys(gone)) {
			if f.isRenamed(member.bundle, former, gone[former], len(added)*len(gone) <= maxRenameTrials) {
				renames[member.name] = former
				delete(gone, former)
				break
			}
		}
	}
	return renames
}

func (f *following) isRenamed(bundle hub.Bundle, former string, lock *lockfile.Entry, byContent bool) bool {
	if hasOwnFolder(bundle.Source) && sameOrigin(f.view.storedSource(bundle.Source), lock.Source) {
		return true
	}
	if !byContent {
		return false
	}
	asBefore, err := renamed(bundle, former)
	return err == nil && asBefore.Files.Digest() == lock.Digest
}
