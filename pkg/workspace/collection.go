package workspace

import (
	"errors"
	"slices"

	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// collectionRecord is all that is written down about one collection.
type collectionRecord struct {
	Entry *manifest.Collection `json:"entry,omitempty"`
	Lock  *lockfile.Collection `json:"lock,omitempty"`
}

func (r collectionRecord) equal(other collectionRecord) bool {
	return r.Entry.Equal(other.Entry) && r.Lock.Equal(other.Lock)
}

// collectionEdit is the part of a step that changes a collection's own records.
type collectionEdit struct {
	Name   string           `json:"name"`
	Before collectionRecord `json:"before"`
	After  collectionRecord `json:"after"`
}

// exclusion is the part of a member's step that puts it in its collection's `exclude`, or takes it out.
type exclusion struct {
	Collection string `json:"collection"`
	Excluded   bool   `json:"excluded"`
}

func (r *records) collection(name string) collectionRecord {
	return collectionRecord{Entry: r.manifest.Collections[name], Lock: r.lockfile.Collections[name]}
}

// membersOf are the skills that belong to a collection, or that the lockfile still lists under it.
func (r *records) membersOf(collection string) (members []string) {
	for name, entry := range r.wanted.Skills {
		if entry.From == collection {
			members = append(members, name)
		}
	}
	for name, lock := range r.lockfile.Skills {
		if lock.Collection == collection && r.wanted.Skills[name] == nil {
			members = append(members, name)
		}
	}
	slices.Sort(members)
	return members
}

// groupOf is the name of a collection's step, which its members' steps share as their group.
func groupOf(collection string) string { return manifest.CollectionPrefix + collection }

// collectionStep takes a collection's records to next.
func (v *view) collectionStep(name string, action Action, next collectionRecord) *step {
	change := Change{Skill: groupOf(name), Action: action, Collection: name}
	if lock := next.Lock; lock != nil {
		change.Source = lock.Source
		change.Resolved = lock.Resolved
		change.Tag = lock.Tag
	}
	return &step{
		Change:     change,
		Collection: &collectionEdit{Name: name, Before: v.records.collection(name), After: next},
		Group:      groupOf(name),
	}
}

// failCollection adds a collection that cannot change at all. One that only waits for a download is not added.
func (w *wish) failCollection(name string, err error) {
	if errors.Is(err, errPending) {
		return
	}
	w.steps = append(w.steps, &step{Change: Change{Skill: groupOf(name), Collection: name}, err: err})
}
