// Package swap exchanges entries of a folder for staged ones, by renames alone.
// How far an exchange got shows in which files exist, so each step can be run
// again after a crash.
//
//	FOLDER/.skillctl-ID/new/NAME   waits to be renamed in
//	FOLDER/.skillctl-ID/old/NAME   was displaced
//	FOLDER/.skillctl-ID/late/NAME  appeared between a crash and its recovery
package swap

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// Prefix starts the name of a staging folder. Agents skip hidden folders.
const Prefix = ".skillctl-"

// Stage is one operation's staging area in one folder.
type Stage struct {
	disk   disk.Disk
	path   string
	name   string
	folder *os.Root
}

// Create makes the folder, if need be, and a staging area in it.
func Create(d disk.Disk, folder, id string) (*Stage, error) {
	if err := d.MakeFolder(folder); err != nil {
		return nil, err
	}
	s, err := open(d, folder, id)
	if err != nil {
		return nil, fault.Disk("open", folder, err)
	}
	err = d.Change("write in", folder, func() error {
		return errors.Join(s.folder.MkdirAll(path.Join(s.name, "new"), 0o755), s.folder.MkdirAll(path.Join(s.name, "old"), 0o755))
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Find opens a staging area that was left behind; it is nil if there is none.
func Find(d disk.Disk, folder, id string) (*Stage, error) {
	if _, err := os.Lstat(filepath.Join(folder, Prefix+id)); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	s, err := open(d, folder, id)
	if err != nil {
		return nil, fault.Disk("open", folder, err)
	}
	return s, nil
}

func open(d disk.Disk, folder, id string) (*Stage, error) {
	root, err := d.Open(folder)
	return &Stage{disk: d, path: folder, name: Prefix + id, folder: root}, err
}

// Close releases the folder, and leaves its files as they are.
func (s *Stage) Close() error { return s.folder.Close() }

// Put stages an entry: write creates it in folder, at the relative path staged.
func (s *Stage) Put(name string, write func(folder *os.Root, staged string) error) error {
	return write(s.folder, s.in("new", name))
}

// Forward displaces the entry, and renames the staged one in if there is to be one.
func (s *Stage) Forward(name string, adds bool) error {
	if adds && !s.has(s.in("new", name)) || !adds && s.has(s.in("old", name)) {
		return nil
	}
	if s.has(name) {
		aside := s.in("old", name)
		if s.has(aside) {
			aside = s.in("late", name)
			if err := s.disk.Change("write in", s.path, func() error { return s.folder.MkdirAll(path.Dir(aside), 0o755) }); err != nil {
				return err
			}
		}
		if err := s.rename(name, name, aside); err != nil {
			return err
		}
	}
	if !adds {
		return nil
	}
	return s.rename(name, s.in("new", name), name)
}

// Back reverses as much of Forward as was done.
func (s *Stage) Back(name string, adds bool) error {
	if adds && !s.has(s.in("new", name)) {
		if err := s.rename(name, name, s.in("new", name)); err != nil {
			return err
		}
	}
	if !s.has(s.in("old", name)) {
		return nil
	}
	return s.rename(name, s.in("old", name), name)
}

// Discard deletes the staging area.
func (s *Stage) Discard() error {
	return s.disk.Change("delete", filepath.Join(s.path, s.name), func() error { return s.folder.RemoveAll(s.name) })
}

// Archive moves what was displaced to the new folder dest, and deletes the rest.
func (s *Stage) Archive(dest string) error {
	displaced, err := fs.ReadDir(s.folder.FS(), path.Join(s.name, "old"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Disk("read", filepath.Join(s.path, s.name), err)
	}
	if _, err := os.Lstat(dest); err == nil || len(displaced) == 0 {
		return s.Discard()
	}
	if err := s.disk.Change("delete in", s.path, func() error { return s.folder.RemoveAll(path.Join(s.name, "new")) }); err != nil {
		return err
	}
	if s.disk.Change("move", s.path, func() error { return os.Rename(filepath.Join(s.path, s.name), dest) }) == nil {
		return nil
	}
	// The history is on another file system.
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
	if err := s.disk.Change("write", dest, func() error { return history.Rename(partial, filepath.Base(dest)) }); err != nil {
		return err
	}
	return s.Discard()
}

// Displaced is where Archive(dest) keeps the entry that it displaced.
func Displaced(dest, name string) string { return filepath.Join(dest, "old", name) }

func (s *Stage) in(area, name string) string { return path.Join(s.name, area, name) }

func (s *Stage) has(name string) bool {
	_, err := s.folder.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *Stage) rename(entry, from, to string) error {
	return s.disk.Change("replace", filepath.Join(s.path, entry), func() error { return s.folder.Rename(from, to) })
}
