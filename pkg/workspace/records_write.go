package workspace

import (
	"cmp"
	"encoding/json"
	"maps"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// prepareRecords stages the record files as they are to be after op. It changes
// only op's own entries, so that it can run again after a crash.
func (w *Workspace) prepareRecords(op *operation, known *records) (staged []disk.Replacement, err error) {
	if !op.touchesRecords() {
		return nil, nil
	}
	r, err := w.readRecords(known)
	if err != nil {
		return nil, err
	}
	manifestData, err := op.nextManifest(r)
	if err != nil {
		return nil, err
	}
	lockData, err := op.nextLockfile(r)
	if err != nil {
		return nil, err
	}
	writtenData, notesData := op.nextState(r)
	files := []struct {
		disk disk.Disk
		now  recordFile
		next []byte
	}{
		{w.tree, r.manifestSource, manifestData},
		{w.tree, r.lockSource, lockData},
		{w.state, r.writtenSource, writtenData},
		{w.state, r.notesSource, notesData},
	}
	for _, file := range files {
		if sameContent(file.now.data, file.next) {
			continue
		}
		replacement, err := file.disk.Prepare(file.now.path, file.next)
		if err != nil {
			for _, replacement := range staged {
				replacement.Discard()
			}
			return nil, err
		}
		staged = append(staged, replacement)
	}
	return staged, nil
}

// nextManifest also notes in op what undo needs to bring the file back byte for byte.
func (op *operation) nextManifest(r *records) ([]byte, error) {
	data := r.manifestSource.data
	untouched := sameContent(data, op.Manifest.Before)
	if op.Verbatim && (untouched || sameContent(data, op.Manifest.After)) {
		return op.Manifest.After, nil
	}
	data, err := op.editManifest(r.manifest, data)
	if err == nil && untouched && !op.Verbatim {
		op.Manifest.After = data
	}
	return data, err
}

// editManifest gives the next content of m, whose content is data.
func (op *operation) editManifest(m *manifest.Manifest, data []byte) ([]byte, error) {
	collections := op.collectionEntries(m)
	collection := func(name string) *manifest.Collection {
		if changed, ok := collections[name]; ok {
			return changed
		}
		return m.Collections[name]
	}
	entries := map[string]*manifest.Entry{}
	for name, entry := range m.Skills {
		if changed, ok := collections[entry.From]; ok && changed == nil {
			entries[name] = nil // it adjusted a member of a collection that goes
		}
	}
	for _, s := range op.Steps {
		entry := s.After.Entry
		isMember := entry != nil && collection(entry.From) != nil && s.After.Lock != nil
		if _, itsCollectionChanges := collections[s.Change.Collection]; !s.isSkill() || s.Before.Entry.Equal(entry) && !itsCollectionChanges {
			continue
		}
		if isMember {
			entry = resolve.Written(resolve.Plain(entry.From, collection(entry.From), s.After.Lock), entry)
		}
		if !entry.Equal(m.Skills[s.Change.Skill]) {
			entries[s.Change.Skill] = entry
		}
	}
	maps.DeleteFunc(collections, func(name string, c *manifest.Collection) bool { return c.Equal(m.Collections[name]) })
	settings := m.Settings
	if op.Settings != nil {
		settings = op.Settings.After
	}
	for _, s := range op.Steps {
		if s.Rename != nil {
			settings = settings.Renaming(s.Rename.Before, s.Rename.After)
		}
	}
	isNew := op.Creates && m.Blank()
	if len(entries)+len(collections) == 0 && settings.Equal(m.Settings) && !op.RaisesVersion && !isNew {
		return data, nil
	}
	return m.Edit(settings, entries, collections)
}

// collectionEntries are the next entries of the collections that the operation touches.
func (op *operation) collectionEntries(m *manifest.Manifest) map[string]*manifest.Collection {
	collections := map[string]*manifest.Collection{}
	for _, s := range op.Steps {
		if s.Collection != nil {
			collections[s.Collection.Name] = s.Collection.After.Entry
		}
	}
	for _, s := range op.Steps {
		if s.Exclusion == nil {
			continue
		}
		c, isChanged := collections[s.Exclusion.Collection]
		if !isChanged {
			c = m.Collections[s.Exclusion.Collection]
		}
		if c != nil && c.Excludes(s.Change.Skill) != s.Exclusion.Excluded {
			collections[s.Exclusion.Collection] = c.Excluding(s.Change.Skill, s.Exclusion.Excluded)
		}
	}
	return collections
}

func (op *operation) nextLockfile(r *records) ([]byte, error) {
	locks := map[string]*lockfile.Entry{}
	for _, s := range op.Steps {
		if !s.Before.Lock.Equal(s.After.Lock) {
			locks[s.Change.Skill] = s.After.Lock
		}
	}
	collections := op.collectionLocks(r.lockfile)
	switch {
	case op.DropsLockfile:
		return nil, nil
	case len(locks)+len(collections) > 0, op.Creates && r.lockSource.data == nil:
		return r.lockfile.Edit(locks, collections)
	}
	return r.lockSource.data, nil
}

// collectionLocks are the next lock entries of the collections that the operation touches. A member that
// leaves a collection which stays at its version is kept as left out, and one that joins is that no longer.
func (op *operation) collectionLocks(l *lockfile.Lockfile) map[string]*lockfile.Collection {
	collections, isResolved := map[string]*lockfile.Collection{}, map[string]bool{}
	for _, s := range op.Steps {
		if c := s.Collection; c != nil && (!c.Before.Lock.Equal(c.After.Lock) || s.Change.Action == ActionUpdate) {
			collections[c.Name] = c.After.Lock
			isResolved[c.Name] = true
		}
	}
	leaveOut := func(collection, name string, entry *lockfile.Entry) {
		if c := cmp.Or(collections[collection], l.Collections[collection]); c != nil && !isResolved[collection] {
			collections[collection] = c.LeavingOut(name, entry)
		}
	}
	for _, s := range op.Steps {
		before, after := cmp.Or(s.Before.Lock, &lockfile.Entry{}), cmp.Or(s.After.Lock, &lockfile.Entry{})
		if before.Collection != after.Collection {
			leaveOut(before.Collection, s.Change.Skill, before)
			leaveOut(after.Collection, s.Change.Skill, nil)
		}
	}
	return collections
}

// nextState gives this machine's two files. notesData is nil while no skill has notes.
func (op *operation) nextState(r *records) (writtenData, notesData []byte) {
	written, noted := maps.Clone(r.written), maps.Clone(r.notes)
	for _, s := range op.Steps {
		written[s.Change.Skill] = s.After.Written
		noted[s.Change.Skill] = s.After.Notes
	}
	maps.DeleteFunc(written, func(_ string, places map[string]string) bool { return len(places) == 0 })
	maps.DeleteFunc(noted, func(_ string, n notes) bool { return n.equal(notes{}) })
	writtenData, _ = json.Marshal(written) // strings always encode
	if len(noted) > 0 {
		notesData, _ = json.Marshal(noted)
	}
	return writtenData, notesData
}
