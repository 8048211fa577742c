package workspace

import (
	"bytes"
	"encoding/json"
	"maps"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// record is all that is written down about one skill.
type record struct {
	Entry *manifest.Entry `json:"entry,omitempty"`
	Lock  *lockfile.Entry `json:"lock,omitempty"`
	// Written maps each place of the skill to the digest last put there, or to wroteLink.
	// For the customized tier it is the pristine digest that any edits there started from.
	Written map[string]string `json:"written,omitempty"`
}

const wroteLink = "link"

func (r record) sameWish(other record) bool {
	return r.Entry.Equal(other.Entry) && r.Lock.Equal(other.Lock)
}

// recordFile is a file as it was read; data is nil if it is missing.
type recordFile struct {
	path string
	data []byte
}

// records are the three files that hold them.
type records struct {
	manifest *manifest.Manifest
	lockfile *lockfile.Lockfile
	written  map[string]map[string]string

	manifestSource, lockSource, writtenSource recordFile
}

func (r *records) of(name string) record {
	return record{r.manifest.Skills[name], r.lockfile.Skills[name], r.written[name]}
}

// readRecords parses only what differs from known, which may be nil.
func (w *Workspace) readRecords(known *records) (*records, error) {
	r := &records{}
	if known != nil {
		*r = *known
	}
	var group errgroup.Group
	read := func(d disk.Disk, path string, file *recordFile, parse func(data []byte) error) {
		group.Go(func() error {
			data, resolved, err := d.ReadFile(path)
			if err != nil || known != nil && sameContent(data, file.data) {
				return err
			}
			*file = recordFile{resolved, data}
			return parse(data)
		})
	}
	read(w.tree, w.paths.Manifest(), &r.manifestSource, func(data []byte) (err error) {
		r.manifest, err = manifest.Parse(w.paths.Manifest(), data)
		return err
	})
	read(w.tree, w.paths.Lockfile(), &r.lockSource, func(data []byte) (err error) {
		r.lockfile, err = lockfile.Parse(w.paths.Lockfile(), data)
		return err
	})
	read(w.state, w.paths.Written(), &r.writtenSource, func(data []byte) error {
		// Without this file more copies count as edited, so losing it loses nothing else.
		if r.written = nil; json.Unmarshal(data, &r.written) != nil || r.written == nil {
			r.written = map[string]map[string]string{}
		}
		return nil
	})
	return r, group.Wait()
}

// sameContent tells a missing file from an empty one.
func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// prepareRecords stages the record files as they are to be after op. It changes
// only op's own entries, so that it can run again after a crash.
func (w *Workspace) prepareRecords(op *operation, known *records) (staged []disk.Replacement, err error) {
	r, err := w.readRecords(known)
	if err != nil {
		return nil, err
	}
	entries, locks, written := map[string]*manifest.Entry{}, map[string]*lockfile.Entry{}, maps.Clone(r.written)
	for _, s := range op.Steps {
		name := s.Change.Skill
		if !s.Before.Entry.Equal(s.After.Entry) {
			entries[name] = s.After.Entry
		}
		if !s.Before.Lock.Equal(s.After.Lock) {
			locks[name] = s.After.Lock
		}
		if written[name] = s.After.Written; len(s.After.Written) == 0 {
			delete(written, name)
		}
	}
	manifestData, lockData, err := op.editRecords(r, entries, locks)
	if err != nil {
		return nil, err
	}
	writtenData, err := json.Marshal(written)
	if err != nil {
		return nil, err
	}
	for _, file := range []struct {
		disk.Disk
		recordFile
		next []byte
	}{{w.tree, r.manifestSource, manifestData}, {w.tree, r.lockSource, lockData}, {w.state, r.writtenSource, writtenData}} {
		if sameContent(file.data, file.next) {
			continue
		}
		replacement, err := file.Prepare(file.path, file.next)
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

// editRecords gives the next manifest and lockfile, and notes in op what undo needs.
func (op *operation) editRecords(r *records, entries map[string]*manifest.Entry, locks map[string]*lockfile.Entry) (manifestData, lockData []byte, err error) {
	manifestData, lockData = r.manifestSource.data, r.lockSource.data
	untouched := sameContent(manifestData, op.Manifest.Before)
	switch {
	case op.Verbatim && (untouched || sameContent(manifestData, op.Manifest.After)):
		manifestData = op.Manifest.After
	case len(entries) > 0 || op.Settings != nil || op.Creates && r.manifest.Blank():
		settings := r.manifest.Settings
		if op.Settings != nil {
			settings = op.Settings.After
		}
		if manifestData, err = r.manifest.Edit(settings, entries); err != nil {
			return nil, nil, err
		}
	}
	if !op.Verbatim && untouched {
		op.Manifest.After = manifestData
	}
	if len(locks) > 0 || op.Creates && lockData == nil {
		lockData, err = r.lockfile.Edit(locks)
	}
	if op.DropsLockfile {
		lockData = nil
	}
	return manifestData, lockData, err
}
