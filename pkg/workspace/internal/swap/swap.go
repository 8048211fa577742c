// Package swap exchanges entries of a folder for staged ones, by renames alone.
// How far an exchange got shows in which files exist, so each step can be run
// again after a crash.
//
//	FOLDER/.skillctl-ID/new/NAME    waits to be renamed in
//	FOLDER/.skillctl-ID/old/NAME    was displaced
//	FOLDER/.skillctl-ID/late/NAME   appeared in the middle of the exchange
//	FOLDER/.skillctl-ID/wrote/NAME  is a second copy of a new file, for undoing it key by key
package swap

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Prefix starts the name of a staging folder. Agents skip hidden folders.
const Prefix = ".skillctl-"

// The areas of a staging folder, and so of an operation's entry in the history.
const (
	areaNew   = "new"
	AreaOld   = "old"
	AreaLate  = "late"
	AreaWrote = "wrote"
)

// Stage is one operation's staging area in one folder.
type Stage struct {
	disk   disk.Disk
	path   string
	name   string
	folder *os.Root
	// incoming is the area "new", held open while entries are staged, since each step of
	// a path costs two system calls. It is nil in a stage that was found, or is being cleared.
	incoming *os.Root
}

// Create makes the folder, if need be, and a staging area in it.
func Create(d disk.Disk, folder, id string) (*Stage, error) {
	if err := d.MakeFolder(folder); err != nil {
		return nil, err
	}
	s, err := open(d, folder, id)
	if err != nil {
		return nil, err
	}
	if err := s.makeAreas(areaNew, AreaOld); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if s.incoming, err = s.folder.OpenRoot(s.in(areaNew, "")); err != nil {
		return nil, errors.Join(fault.Disk("open", s.Path(), err), s.Close())
	}
	return s, nil
}

// Find opens a staging area that was left behind; it is nil if there is none.
func Find(d disk.Disk, folder, id string) (*Stage, error) {
	if _, err := os.Lstat(filepath.Join(folder, Prefix+id)); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return open(d, folder, id)
}

func open(d disk.Disk, folder, id string) (*Stage, error) {
	root, err := d.Open(folder)
	if err != nil {
		return nil, fault.Disk("open", folder, err)
	}
	return &Stage{disk: d, path: folder, name: Prefix + id, folder: root}, nil
}

// IsStage reports whether a path names a staging folder.
func IsStage(path string) bool { return strings.HasPrefix(filepath.Base(path), Prefix) }

// Displaced lists what the staging folder of that name, in a folder, has taken out of it.
func Displaced(folder *os.Root, stage string) (names []string) {
	entries, _ := fs.ReadDir(folder.FS(), path.Join(stage, AreaOld)) // what cannot be read goes unnamed
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Close releases the folder, and leaves its files as they are.
func (s *Stage) Close() error {
	s.closeIncoming()
	return s.folder.Close()
}

// closeIncoming comes before the stage is moved or deleted, which Windows refuses while it is open.
func (s *Stage) closeIncoming() {
	if s.incoming != nil {
		_ = s.incoming.Close() // nothing was written through the handle itself
		s.incoming = nil
	}
}

// Path is the staging folder.
func (s *Stage) Path() string { return filepath.Join(s.path, s.name) }

// Put stages an entry in a stage from Create: write creates it in folder, at the relative path staged.
func (s *Stage) Put(name string, write func(folder *os.Root, staged string) error) error {
	return write(s.incoming, name)
}

// PutFile stages a file. before is the content that it replaces, or nil.
func (s *Stage) PutFile(name string, before, after []byte, perm fs.FileMode) error {
	if err := s.makeAreas(AreaWrote); err != nil {
		return err
	}
	for area, data := range map[string][]byte{areaNew: after, AreaWrote: after, AreaOld: before} {
		if data == nil {
			continue
		}
		err := s.disk.Change("write", filepath.Join(s.path, name), func() error {
			file, err := s.folder.OpenFile(s.in(area, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
			if err != nil {
				return err
			}
			_, err = file.Write(data)
			return errors.Join(err, file.Chmod(perm), file.Sync(), file.Close())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Discard deletes the staging area.
func (s *Stage) Discard() error {
	s.closeIncoming()
	return s.disk.Change("delete", s.Path(), func() error { return s.folder.RemoveAll(s.name) })
}

// Archive puts what the staging area keeps in the new folder dest. The caller then discards the rest.
func (s *Stage) Archive(dest string) error {
	s.closeIncoming()
	keeps, err := s.keepsAnything()
	if err != nil || !keeps {
		return err
	}
	if _, err := os.Lstat(dest); err == nil {
		return nil // a run that was cut short got this far
	}
	// What was never renamed in only costs space, so failing to delete it stops nothing.
	_ = s.disk.Change("delete in", s.path, func() error { return s.folder.RemoveAll(path.Join(s.name, areaNew)) })
	if s.disk.Change("move", s.path, func() error { return os.Rename(s.Path(), dest) }) == nil {
		return nil
	}
	return s.copyTo(dest)
}

func (s *Stage) keepsAnything() (bool, error) {
	for _, area := range []string{AreaOld, AreaLate, AreaWrote} {
		entries, err := fs.ReadDir(s.folder.FS(), path.Join(s.name, area))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, fault.Disk("read", s.Path(), err)
		}
		if len(entries) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// copyTo is for a history on another file system.
func (s *Stage) copyTo(dest string) error {
	history, err := os.OpenRoot(filepath.Dir(dest))
	if err != nil {
		return fault.Disk("open", filepath.Dir(dest), err)
	}
	defer history.Close()
	const partial = "partial"
	if err := s.disk.Change("write in", history.Name(), func() error { return history.RemoveAll(partial) }); err != nil {
		return err
	}
	if err := s.disk.Copy(s.folder, s.name, history, partial); err != nil {
		return err
	}
	return s.disk.Change("write", dest, func() error { return history.Rename(partial, filepath.Base(dest)) })
}

func (s *Stage) makeAreas(areas ...string) error {
	return s.disk.Change("write in", s.path, func() error {
		for _, area := range areas {
			if err := s.folder.MkdirAll(path.Join(s.name, area), 0o755); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Stage) in(area, name string) string { return path.Join(s.name, area, name) }

func (s *Stage) has(name string) bool {
	_, err := s.folder.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// waits reports whether an entry is staged, and not renamed in yet.
func (s *Stage) waits(name string) bool {
	if s.incoming == nil {
		return s.has(s.in(areaNew, name))
	}
	_, err := s.incoming.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *Stage) rename(entry, from, to string) error {
	return s.disk.Change("replace", filepath.Join(s.path, entry), func() error { return s.folder.Rename(from, to) })
}
