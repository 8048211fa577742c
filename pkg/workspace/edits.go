package workspace

import (
	"cmp"
	"context"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Edits is a skill's files as they were installed, and as they are now.
type Edits struct {
	// Pin is the version that was installed. Its Source is absolute for a folder on this machine.
	Pin           hub.Pin
	Before, After skill.Files
}

// Edits gives both sides of the user's changes to a skill that has a source.
func (w *Workspace) Edits(ctx context.Context, name string) (edits Edits, err error) {
	err = w.withView(ctx, false, func(v *view) error {
		found, err := v.inspect(name)
		if err == nil {
			edits, err = found.bothSides()
		}
		return err
	})
	return edits, err
}

func (s *installed) bothSides() (edits Edits, err error) {
	lock := s.record.Lock
	switch {
	case s.record.Entry.Source == "":
		return edits, fault.New(fault.Invalid, "%s has no source to send a change to", s.name).WithHint("To share the whole skill, use `skillctl publish` or `skillctl pack`.")
	case lock == nil || s.content.load == nil:
		return edits, fault.New(fault.NotFound, "%s is not installed here", s.name).WithHint("Run `skillctl sync` first.")
	case !lock.IsProven():
		return edits, fault.New(fault.Invalid, "it is not known which version of %s was imported", s.name).WithHint("`skillctl diff %s` compares it with the latest.", s.name)
	}
	copies, err := s.editedCopies()
	if err != nil {
		return edits, err
	}
	if len(copies) > 0 {
		return edits, fault.New(fault.Edited, "%s was edited in the copy %s", s.name, copies[0].folder.at(s.name)).
			WithHint("Bring that over first, with `skillctl sync --from active %s`.", s.name)
	}
	edits.Pin = hub.Pin{
		Source: lock.Source, Resolved: lock.Resolved,
		Name: cmp.Or(lock.Name, s.name), Folder: lock.Folder, Upstream: lock.Upstream, Digest: lock.Digest, InstalledAs: s.name,
	}
	if address.Stored(lock.Source).Kind == address.Local {
		edits.Pin.Source = cmp.Or(s.view.sourceFolder(lock.Source), lock.Source)
	}
	edits.Before, err = s.diffLocal(&Diff{})
	if err != nil {
		return edits, err
	}
	edits.After, err = s.content.load()
	return edits, err
}
