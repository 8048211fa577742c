package workspace

import (
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// latest starts to follow a collection of the manifest to the newest version that it allows.
// Its offer has no members if nothing has changed at the source.
func (v *view) latest(name string, adjust adjuster) (*following, error) {
	known := ""
	if lock := v.records.lockfile.Collections[name]; !v.records.isStale(name) && v.knowsPolicy(lock) {
		known = lock.Resolved
	}
	return v.startFollowing(name, v.requestFor(name), known, adjust)
}

func (r *records) isStale(collection string) bool { return slices.Contains(r.wanted.Stale, collection) }

func (v *view) requestFor(collection string) hub.Request {
	m := v.records.manifest
	c := m.Collections[collection]
	return hub.Request{Address: m.WithCredentials(groupOf(collection), c.Entry.Source), Plugin: c.Plugin, FullDepth: c.FullDepth}
}

func (v *view) startFollowing(name string, request hub.Request, known string, adjust adjuster) (*following, error) {
	entry := v.records.manifest.Collections[name]
	offer, err := v.offering(request, known, entry.Entry.Agents)
	if err != nil {
		return nil, err
	}
	f := &following{view: v, name: name, entry: entry, offer: offer, adjust: adjust}
	if plugin := offer.about.Plugin; plugin != "" && plugin != entry.Plugin && !offer.about.Unchanged {
		renamed := *entry
		renamed.Plugin = plugin
		f.entry = &renamed
		f.warnings = append(f.warnings, "the plugin "+entry.Plugin+" is now called "+plugin)
	}
	return f, nil
}

// advance adds the update of one collection to a wish, and reports whether there is any.
func (v *view) advance(wanted *wish, name string, adjust adjuster) (isNew bool) {
	f, err := v.latest(name, adjust)
	if err != nil {
		wanted.failCollection(name, err)
		return true
	}
	if about := f.offer.about; about.HeldBack != "" && about.HeldBack != about.TooNew {
		wanted.heldBack = append(wanted.heldBack, f.heldCollection())
	}
	wanted.tooNew = append(wanted.tooNew, v.tooNew(name, f.offer.about.TooNew)...)
	if f.offer.about.Unchanged {
		return false
	}
	mustLock := v.records.isStale(name) || f.entry.Plugin != v.records.manifest.Collections[name].Plugin
	if !f.addTo(wanted, mustLock) {
		return false
	}
	v.followDependencies(wanted, f, Installation{})
	return true
}

// relock adds to a wish what makes a stale collection whole. Where the lockfile has a version
// that fits the manifest, that is the one taken: only update moves a collection on.
func (v *view) relock(wanted *wish, name string, adjust adjuster) {
	lock := v.records.fittingLock(name)
	if lock == nil || lock.PolicyCommit() != lock.Resolved { // a policy that is ahead must not go back
		v.advance(wanted, name, adjust)
		return
	}
	request := v.requestFor(name)
	request.Resolved = lock.Resolved
	f, err := v.startFollowing(name, request, "", adjust)
	if err != nil {
		wanted.failCollection(name, err)
		return
	}
	if f.offer.about.Resolved == lock.Resolved {
		f.offer.about.Tag = lock.Tag
	}
	f.addTo(wanted, true)
}

// fittingLock is the lock entry that satisfies a collection of the manifest, or nil.
// It stands under another name if the user has renamed the collection.
func (r *records) fittingLock(collection string) *lockfile.Collection {
	c := r.manifest.Collections[collection]
	for _, name := range append([]string{collection}, r.wanted.Stale...) {
		lock := r.lockfile.Collections[name]
		isFree := name == collection || r.manifest.Collections[name] == nil
		if isFree && lock.Satisfies(c.Entry.Source, c.Plugin, c.FullDepth) {
			return lock
		}
	}
	return nil
}
