package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace/internal/foreign"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
)

// fetchRecorded downloads the version that another tool recorded, or else the latest.
func (v *view) fetchRecorded(name string, record foreign.Record) (hub.Bundle, error) {
	if _, err := v.localSource(record.Source); err != nil {
		return hub.Bundle{}, err
	}
	pin := hub.Pin{Source: record.Source, Name: cmp.Or(names.Folder(record.Name), name)}
	if record.VersionIsRef() {
		pin.Source += "#" + record.Version
	} else {
		pin.Resolved = record.Version
	}
	bundle, err := v.downloads.get(download{pin, pin.Resolved == ""})
	if pin.Source != record.Source {
		bundle.Source = strings.TrimSuffix(bundle.Source, "#"+record.Version)
	}
	return bundle, err
}

// pin locks a commit or version only if it is the one that was installed. Otherwise
// the files on disk are all that is known, and the skill is unpinned.
func (v *view) pin(name string, in *intent, record foreign.Record, onDisk skill.Files) error {
	bundle, err := v.fetchRecorded(name, record)
	if errors.Is(err, errPending) {
		return err
	}
	installed, digest := record.AsInstalled(bundle.Files, onDisk), onDisk.Digest()
	if err == nil && record.Proves(bundle.Files, bundle.Resolved, onDisk) {
		if bundle, err = renamed(bundle, name); err != nil {
			return err
		}
		in.entry.Source = v.storedSource(bundle.Source)
		in.message = "from " + record.Tool
		in.allowRisky = true
		in.arrive(name, bundle, nil)
		if in.lock == nil {
			return nil
		}
		in.imported = installed
		if installed.Digest() != in.lock.Digest || !slices.Equal(in.lock.Executable, disk.TreeOf(onDisk).Executables()) {
			in.lock.Imported = installed.Digest()
		}
		if installed.Digest() != digest {
			in.message += ", with your edits"
		}
		return nil
	}
	reason := "its source now has other files than " + record.Tool + " installed"
	if err != nil {
		reason = err.Error()
	}
	if in.entry.Source = v.storedSource(cmp.Or(bundle.Source, record.Source)); in.entry.Source == "" {
		in.message = "hand-written"
		return nil
	}
	in.lock = &lockfile.Entry{Source: in.entry.Source, Digest: digest, Executable: disk.TreeOf(onDisk).Executables(), Unpinned: true}
	if record.Matches(onDisk) || record.Matches(foreign.Content(onDisk)) {
		in.imported = onDisk
		in.lock.Imported = digest
	}
	in.message = "from " + record.Tool + ", unpinned"
	in.warnings = append(in.warnings, name+" is unpinned: "+reason+". `skillctl update "+name+"` shows the difference before it changes anything")
	return nil
}

// importFromSource installs a skill that only another tool's lockfile has.
func (v *view) importFromSource(h *holding, in *intent, allowRisky bool) error {
	bundle, err := v.fetchRecorded(h.name, h.record)
	if err != nil {
		return err
	}
	recorded := h.record.Matches(bundle.Files) || h.record.Version != "" && bundle.Resolved == h.record.Version
	if bundle, err = renamed(bundle, h.name); err != nil {
		return err
	}
	in.entry.Source = v.storedSource(bundle.Source)
	in.message = "from " + h.record.Tool
	in.allowRisky = allowRisky
	in.arrive(h.name, bundle, nil)
	if !recorded {
		in.warnings = append(in.warnings, h.name+" was unpinned: its source no longer has the files that "+h.record.Tool+" recorded, so the latest are installed and locked")
	}
	return nil
}
