package workspace

import (
	"cmp"
	"slices"

	"github.com/skillctl/skillctl/internal/format/address"
)

// Collection is a set of skills that the workspace follows.
type Collection struct {
	Name   string `json:"name"`
	Scope  Scope  `json:"scope"`
	Source string `json:"source"`
	Plugin string `json:"plugin,omitempty"`
	// Resolved is "" until it is locked, and for a source that has no versions. Version is its git tag, if it has one.
	Resolved string   `json:"resolved"`
	Version  string   `json:"version"`
	Skills   []string `json:"skills"`
	Exclude  []string `json:"exclude"`
}

// Collections lists those of the manifest, by name.
func (w *Workspace) Collections() ([]Collection, error) {
	r, err := w.readRecords(nil)
	if err != nil {
		return nil, err
	}
	collections := []Collection{}
	for _, name := range r.collectionNames() {
		record := r.collection(name)
		c := Collection{Name: name, Scope: w.Scope(), Source: record.Entry.Entry.Source, Plugin: record.Entry.Plugin}
		c.Skills = append([]string{}, r.wantedMembersOf(name)...)
		c.Exclude = append([]string{}, record.Entry.Exclude...)
		if lock := record.Lock; lock != nil {
			c.Resolved = lock.Resolved
			c.Version = cmp.Or(lock.Tag, address.Stored(lock.Source).Release(lock.Resolved))
		}
		collections = append(collections, c)
	}
	return collections, nil
}

// wantedMembersOf is membersOf, without the skills that only the lockfile still lists.
func (r *records) wantedMembersOf(collection string) []string {
	return slices.DeleteFunc(r.membersOf(collection), func(name string) bool { return r.wanted.Skills[name] == nil })
}
