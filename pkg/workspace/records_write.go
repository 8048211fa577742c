package workspace

import (
	"encoding/json"
	"maps"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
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
func (op *operation) nextManifest(r *records) (data []byte, err error) {
	entries := map[string]*manifest.Entry{}
	for _, s := range op.Steps {
		if !s.Before.Entry.Equal(s.After.Entry) {
			entries[s.Change.Skill] = s.After.Entry
		}
	}
	settings := r.manifest.Settings
	if op.Settings != nil {
		settings = op.Settings.After
	}
	data = r.manifestSource.data
	untouched := sameContent(data, op.Manifest.Before)
	switch {
	case op.Verbatim && (untouched || sameContent(data, op.Manifest.After)):
		return op.Manifest.After, nil
	case len(entries) > 0, op.Settings != nil, op.Creates && r.manifest.Blank():
		data, err = r.manifest.Edit(settings, entries)
	}
	if err == nil && untouched && !op.Verbatim {
		op.Manifest.After = data
	}
	return data, err
}

func (op *operation) nextLockfile(r *records) ([]byte, error) {
	locks := map[string]*lockfile.Entry{}
	for _, s := range op.Steps {
		if !s.Before.Lock.Equal(s.After.Lock) {
			locks[s.Change.Skill] = s.After.Lock
		}
	}
	switch {
	case op.DropsLockfile:
		return nil, nil
	case len(locks) > 0, op.Creates && r.lockSource.data == nil:
		return r.lockfile.Edit(locks)
	}
	return r.lockSource.data, nil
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
