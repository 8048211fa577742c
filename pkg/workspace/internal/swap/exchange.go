package swap

import (
	"io/fs"
	"path"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Exchange replaces, adds or removes one entry of a stage's folder.
type Exchange struct {
	Name string
	// Displaces is set if the plan found an entry there, and Expects is what it found.
	// Expects is nil in the first release's journals, whose entries are displaced unread.
	Displaces bool
	Expects   *Entry
	// Result is what is to be there.
	Result Entry
}

func (e Exchange) adds() bool { return e.Result.Fingerprint != "" }

// inPlace is true where a file replaces a file. That takes one rename, so that no
// reader finds the file missing; PutFile has staged a copy of the old content.
func (e Exchange) inPlace() bool { return e.Result.IsFile() && e.Expects != nil && e.Expects.IsFile() }

// KeepPermissions gives a staged folder the permissions that the user has set in the one it replaces.
func (s *Stage) KeepPermissions(e Exchange) error {
	if e.Expects == nil || !e.Expects.IsFolder() || !e.Result.IsFolder() {
		return nil
	}
	return s.disk.KeepPermissions(s.folder, e.Name, s.in(areaNew, e.Name))
}

// Forward displaces the entry, and renames the staged one in if there is to be one.
// It refuses, with fault.Edited, unless the entry is what the plan found.
func (s *Stage) Forward(e Exchange) error {
	staged, aside := s.in(areaNew, e.Name), s.in(AreaOld, e.Name)
	switch {
	case e.adds() && !s.waits(e.Name):
		if !s.isRenamedIn(e) || s.isReverted(e) {
			return s.changed(e)
		}
		return nil
	case e.inPlace():
		if err := s.expect(e, e.Name); err != nil {
			return err
		}
		return s.rename(e.Name, staged, e.Name)
	case e.Displaces:
		if !s.has(aside) && s.has(e.Name) {
			if err := s.rename(e.Name, e.Name, aside); err != nil {
				return err
			}
		}
		// It is read after the rename, when no save can reach it any more.
		if err := s.expect(e, aside); err != nil {
			return err
		}
	}
	switch {
	case s.has(e.Name):
		return s.changed(e)
	case !e.adds():
		return nil
	}
	return s.rename(e.Name, staged, e.Name)
}

func (s *Stage) isRenamedIn(e Exchange) bool {
	return e.adds() && !s.waits(e.Name) && s.has(e.Name) && (!e.Displaces || s.has(s.in(AreaOld, e.Name)))
}

// isReverted reports whether something else, such as git, has put back what the exchange displaced.
func (s *Stage) isReverted(e Exchange) bool {
	return e.Expects != nil && e.Expects.Fingerprint != e.Result.Fingerprint && s.expect(e, e.Name) == nil
}

func (s *Stage) expect(e Exchange, at string) error {
	if e.Expects == nil {
		return nil
	}
	found, err := Identify(s.folder, at)
	if err != nil {
		return fault.Disk("read", filepath.Join(s.path, e.Name), err)
	}
	if !found.Equal(*e.Expects) {
		return s.changed(e)
	}
	return nil
}

func (s *Stage) changed(e Exchange) error {
	return fault.New(fault.Edited, "%s changed while skillctl was working on it, so it stays as it is", filepath.Join(s.path, e.Name)).
		WithHint("Run the command again.")
}

// CheckStaged refuses a staged entry that is no longer whole, as after a power cut.
func (s *Stage) CheckStaged(e Exchange) error {
	found, err := Identify(s.folder, s.in(areaNew, e.Name))
	if err != nil {
		return fault.Disk("read", s.Path(), err)
	}
	if found.Fingerprint != "" && found.Fingerprint != e.Result.Fingerprint {
		return fault.New(fault.Integrity, "what was staged for %s is damaged", filepath.Join(s.path, e.Name)).WithHint("Run the command again.")
	}
	return nil
}

// Back reverses as much of Forward as was done, but never takes away what someone has
// changed since. It reports whether the stage then keeps something that must be archived.
//
// An entry that appeared where ours was missing for a moment gives way to the displaced
// one if evict is set, and otherwise stays.
func (s *Stage) Back(e Exchange, evict bool) (keeps bool, err error) {
	aside := s.in(AreaOld, e.Name)
	if s.isRenamedIn(e) {
		live, err := Identify(s.folder, e.Name)
		switch {
		case err != nil:
			return false, fault.Disk("read", filepath.Join(s.path, e.Name), err)
		case live.Fingerprint != e.Result.Fingerprint:
			return s.has(aside), nil
		case e.inPlace():
			return false, s.rename(e.Name, aside, e.Name)
		}
		if err := s.takeOut(e); err != nil {
			return false, err
		}
	}
	switch {
	case e.inPlace() || !s.has(aside):
		return s.has(s.in(AreaLate, e.Name)), nil
	case s.has(e.Name) && (!evict || !e.adds()):
		return true, nil
	case s.has(e.Name):
		if err := s.setAside(e.Name); err != nil {
			return false, err
		}
	}
	if err := s.rename(e.Name, aside, e.Name); err != nil {
		return false, err
	}
	return s.has(s.in(AreaLate, e.Name)), nil
}

// takeOut returns an entry to the stage. One that has gained what no digest covers is kept.
func (s *Stage) takeOut(e Exchange) error {
	if len(s.unhashed(e.Name)) > 0 {
		return s.setAside(e.Name)
	}
	return s.rename(e.Name, e.Name, s.in(areaNew, e.Name))
}

func (s *Stage) setAside(name string) error {
	if err := s.makeAreas(AreaLate); err != nil {
		return err
	}
	return s.rename(name, name, s.in(AreaLate, name))
}

// Holds reports whether the stage has an entry that the exchange displaced.
func (s *Stage) Holds(e Exchange) bool {
	return s.has(s.in(AreaOld, e.Name)) && (!e.inPlace() || s.isRenamedIn(e))
}

// CarryOver moves what no digest covers (.git, .venv, node_modules) from a displaced
// folder into the one that replaced it. It returns the paths that have no place there, or cannot be moved.
func (s *Stage) CarryOver(e Exchange) (left []string) {
	aside := s.in(AreaOld, e.Name)
	for _, inner := range s.unhashed(aside) {
		target := path.Join(e.Name, inner)
		if !e.Result.IsFolder() || !s.hasRoomFor(target) {
			left = append(left, inner)
			continue
		}
		err := s.disk.Change("move", filepath.Join(s.path, target), func() error {
			if err := s.folder.MkdirAll(path.Dir(target), 0o755); err != nil {
				return err
			}
			return s.folder.Rename(path.Join(aside, inner), target)
		})
		if err != nil { // as for a folder that a container made, and root owns
			left = append(left, inner)
		}
	}
	return left
}

// hasRoomFor is false if the path is taken, or leads through a file or a link.
func (s *Stage) hasRoomFor(target string) bool {
	for dir := path.Dir(target); dir != "."; dir = path.Dir(dir) {
		info, err := s.folder.Lstat(dir)
		if err == nil && !info.IsDir() || err != nil && path.Dir(dir) == "." {
			return false
		}
	}
	return !s.has(target)
}

func (s *Stage) unhashed(name string) []string {
	if info, err := s.folder.Lstat(name); err != nil || !info.IsDir() {
		return nil
	}
	files, err := fs.Sub(s.folder.FS(), name)
	if err != nil {
		return nil
	}
	return disk.Unhashed(files)
}
