package workspace

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
	"github.com/skillctl/skillctl/pkg/workspace/internal/resolve"
)

// record is all that is written down about one skill.
type record struct {
	Entry *manifest.Entry `json:"entry,omitempty"`
	Lock  *lockfile.Entry `json:"lock,omitempty"`
	// Written maps each place of the skill to the digest last put there, or to wroteLink.
	// For the customized tier it is the pristine digest that any edits there started from.
	Written map[string]string `json:"written,omitempty"`
	Notes   notes             `json:"notes,omitzero"`
}

const wroteLink = "link"

// notes are what else this machine knows of a skill. Most skills have none.
type notes struct {
	// Patch is the digest of the accepted patch that the customized tier was last seen to hold.
	Patch string `json:"patch,omitempty"`
	// Reviewed is the digest of the edited or hand-written files that last passed the gate.
	Reviewed string `json:"reviewed,omitempty"`
	// KeptModes are the files whose executable bit the user changed, and skillctl carried over.
	KeptModes []string     `json:"kept_modes,omitempty"`
	Former    formerSource `json:"former,omitzero"`
	// HiddenModes has, for each place whose copy was taken away, the modes that the user had changed in it.
	HiddenModes map[string]copyModes `json:"hidden_modes,omitempty"`
	// FollowsLinks is set once eject has given the copies what the skill's links lead to.
	FollowsLinks bool `json:"follows_links,omitempty"`
}

func (n notes) equal(other notes) bool {
	sameFiles := n.Patch == other.Patch && n.Reviewed == other.Reviewed && n.Former == other.Former && n.FollowsLinks == other.FollowsLinks
	return sameFiles && slices.Equal(n.KeptModes, other.KeptModes) && maps.EqualFunc(n.HiddenModes, other.HiddenModes, copyModes.equal)
}

// sameWish compares what the manifest and the lockfile say.
func (r record) sameWish(other record) bool {
	return r.Entry.Equal(other.Entry) && r.Lock.Equal(other.Lock)
}

// recordFile is a file as it was read; data is nil if it is missing.
type recordFile struct {
	path string
	data []byte
}

// records are the files that hold them: two that a team shares, and two of this machine's.
type records struct {
	manifest *manifest.Manifest
	lockfile *lockfile.Lockfile
	// wanted follows from those two.
	wanted  resolve.Wanted
	written map[string]map[string]string
	notes   map[string]notes

	manifestSource, lockSource, writtenSource, notesSource recordFile
}

func (r *records) of(name string) record {
	return record{Entry: r.wanted.Skills[name], Lock: r.lockfile.Skills[name], Written: r.written[name], Notes: r.notes[name]}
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
		r.manifest, err = w.parseManifest(w.paths.Manifest(), data)
		return err
	})
	read(w.tree, w.paths.Lockfile(), &r.lockSource, func(data []byte) (err error) {
		if w.settledLockfile != nil {
			data = w.settledLockfile
		}
		r.lockfile, err = w.parseLockfile(w.paths.Lockfile(), data)
		return err
	})
	read(w.state, w.paths.Written(), &r.writtenSource, func(data []byte) error {
		r.written = decodeState[map[string]string](data)
		return nil
	})
	read(w.state, w.paths.Notes(), &r.notesSource, func(data []byte) error {
		r.notes = decodeState[notes](data)
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.wanted = resolve.Skills(r.manifest, r.lockfile)
	return r, nil
}

// home is what ~ stands for in the workspace's sources. A project's have no such paths, since others share them.
func (w *Workspace) home() address.Home {
	if w.paths.IsProject {
		return ""
	}
	return address.Home(w.options.Hub.HomeDir)
}

func (w *Workspace) parseManifest(path string, data []byte) (*manifest.Manifest, error) {
	m, err := manifest.Parse(path, data)
	if err != nil {
		return nil, err
	}
	m.UseHome(w.home())
	return m, nil
}

func (w *Workspace) parseLockfile(path string, data []byte) (*lockfile.Lockfile, error) {
	l, err := lockfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	l.UseHome(w.home())
	return l, nil
}

// decodeState reads a damaged file as an empty one. More folders then count as edited, and nothing is lost.
func decodeState[T any](data []byte) map[string]T {
	var state map[string]T
	if json.Unmarshal(data, &state) != nil || state == nil {
		return map[string]T{}
	}
	return state
}

// sameContent tells a missing file from an empty one.
func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
