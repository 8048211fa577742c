// Package resolve turns the manifest as it is written into the skills that are wanted:
// its own entries, and the members that the lockfile has for its collections. It reads no source.
package resolve

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// Wanted is what a manifest and its lockfile ask for together.
type Wanted struct {
	// Skills has a whole entry for each skill. A member's has its collection in From, and its locked source.
	Skills map[string]*manifest.Entry
	// Stale names the collections on which the two files disagree, in order.
	Stale    []string
	Warnings []string
}

// Skills is the one resolver.
func Skills(m *manifest.Manifest, l *lockfile.Lockfile) Wanted {
	w := Wanted{Skills: make(map[string]*manifest.Entry, len(m.Skills))}
	for name, entry := range m.Skills {
		if entry.From == "" {
			w.Skills[name] = entry
		}
	}
	for name, lock := range l.Skills {
		written, c := m.Skills[name], m.Collections[lock.Collection]
		// An entry with no source that names a member can only mean to adjust it.
		if c != nil && !c.Excludes(name) && (written == nil || written.Source == "") {
			w.Skills[name] = member(lock.Collection, c, lock, written)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Collections)) {
		if locked := l.Collections[name]; locked != nil {
			w.takeLeftOut(name, m, locked)
		}
	}
	w.findStale(m, l)
	for name, entry := range m.Skills {
		if entry.From != "" && m.Collections[entry.From] == nil {
			w.Warnings = append(w.Warnings, fmt.Sprintf("the manifest has %s from %s, which is no collection of it, so that entry is ignored", name, entry.From))
		}
	}
	slices.Sort(w.Warnings)
	return w
}

// takeLeftOut adds the skills that nothing keeps out of a collection any more.
func (w *Wanted) takeLeftOut(collection string, m *manifest.Manifest, locked *lockfile.Collection) {
	c := m.Collections[collection]
	for name, lock := range locked.LeftOut {
		switch holder := w.Skills[name]; {
		case c.Excludes(name):
		case holder == nil:
			w.Skills[name] = member(collection, c, lock, m.Skills[name])
		case holder.From != "" && holder.From != collection:
			w.Warnings = append(w.Warnings, fmt.Sprintf("%s and %s both offer %s, and it stays %[1]s's; add it to the `exclude` of one", holder.From, collection, name))
		}
	}
}

func (w *Wanted) findStale(m *manifest.Manifest, l *lockfile.Lockfile) {
	stale := map[string]bool{}
	followed := map[string]address.Address{}
	for name, c := range m.Collections {
		if !l.Collections[name].Satisfies(c.Entry.Source, c.Plugin, c.FullDepth) || !l.IsWhole(name) {
			stale[name] = true
		} else if a := address.Stored(c.Entry.Source); a.Kind == address.Git && c.Plugin == "" && !a.IsBaseline() {
			followed[name] = a
		}
	}
	for name := range l.Collections {
		if m.Collections[name] == nil {
			stale[name] = true
		}
	}
	// A repository's members all come from its one commit, whatever else a lockfile may claim.
	for name, entry := range w.Skills {
		repository, isFollowed := followed[entry.From]
		if !isFollowed {
			continue
		}
		lock := Pin(l, name, entry)
		if lock.Resolved != l.Collections[entry.From].Resolved || !address.Stored(lock.Source).InSameRepository(repository) {
			stale[entry.From] = true
		}
	}
	w.Stale = slices.Sorted(maps.Keys(stale))
}

// Pin is the lock entry that a wanted skill is to have. For a member that was left out until now, its collection has it.
func Pin(l *lockfile.Lockfile, name string, entry *manifest.Entry) *lockfile.Entry {
	lock := l.Skills[name]
	if c := l.Collections[entry.From]; c != nil && (lock == nil || lock.Collection != entry.From) {
		return c.LeftOut[name]
	}
	return lock
}

// Plain is the entry of a member that the manifest says nothing of.
func Plain(collection string, c *manifest.Collection, lock *lockfile.Entry) *manifest.Entry {
	entry := &manifest.Entry{From: collection, Agents: c.Entry.Agents, Copy: c.Entry.Copy || lock.Defaults.Copy}
	if !lock.IsBuiltin() {
		entry.Source = lock.Source
	}
	if entry.Agents == nil {
		entry.Agents = lock.Defaults.Agents
	}
	entry.Disabled = c.Entry.Disabled || lock.Defaults.Disabled
	entry.OnDemand = c.Entry.OnDemand || !c.Entry.Disabled && lock.Defaults.OnDemand
	return entry
}

// Adjusted is a member's plain entry, with the settings that the manifest has for it. written may be nil.
func Adjusted(plain, written *manifest.Entry) *manifest.Entry {
	entry := *plain
	if written == nil {
		return &entry
	}
	if written.Agents != nil {
		entry.Agents = written.Agents
	}
	if written.Disabled || written.SaysEnabled {
		entry.Disabled = written.Disabled
		entry.OnDemand = written.OnDemand
	}
	entry.Copy = entry.Copy || written.Copy
	return &entry
}

func member(collection string, c *manifest.Collection, lock *lockfile.Entry, written *manifest.Entry) *manifest.Entry {
	if written != nil && written.From != "" && !strings.EqualFold(written.From, collection) {
		written = nil
	}
	return Adjusted(Plain(collection, c, lock), written)
}

// Written is the reverse of Adjusted: what the manifest must say of a member, or nil for nothing.
func Written(plain, wanted *manifest.Entry) *manifest.Entry {
	written := &manifest.Entry{From: plain.From, Copy: wanted.Copy && !plain.Copy}
	if !slices.Equal(wanted.Agents, plain.Agents) {
		written.Agents = wanted.Agents
	}
	if wanted.Disabled != plain.Disabled || wanted.OnDemand != plain.OnDemand {
		written.Disabled = wanted.Disabled
		written.OnDemand = wanted.OnDemand
		written.SaysEnabled = !wanted.Disabled
	}
	if written.Equal(&manifest.Entry{From: plain.From}) {
		return nil
	}
	return written
}
