// Package memo remembers the hashes and descriptions of a workspace's skills for as long
// as their files keep their stamps, much as git's index does. It serves only to show
// state, and to see that nothing needs doing: whatever changes a skill reads it afresh.
package memo

import (
	"bytes"
	"encoding/gob"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/stamp"
)

// Memo is safe for concurrent use.
type Memo struct {
	path string
	// stored waits for the file, which is read in the background.
	stored func() contents

	mu      sync.Mutex
	folders map[string]stamp.Folder
	// current holds the skills that have been checked or read since Open, by their paths.
	current map[string]*entry
	dirty   bool
}

type contents struct {
	// Program keeps one build from trusting what another one parsed.
	Program stamp.Stamp
	Skills  map[string]*entry
}

type entry struct {
	Watched []stamp.Watched
	Tree    disk.Tree
	About   About
}

// About is what a list shows of a SKILL.md.
type About struct {
	Description, License string
}

// Open starts to read the memo in a file. One that is missing or damaged is empty.
func Open(file string) *Memo {
	m := &Memo{path: file, folders: map[string]stamp.Folder{}, current: map[string]*entry{}}
	m.stored = sync.OnceValue(func() (stored contents) {
		data, _ := os.ReadFile(file)
		if program := programStamp(); !stamp.Strict || gob.NewDecoder(bytes.NewReader(data)).Decode(&stored) != nil || stored.Program != program {
			return contents{Program: program}
		}
		return stored
	})
	go m.stored()
	return m
}

func programStamp() stamp.Stamp {
	program, _ := os.Executable()
	folder := stamp.Open(filepath.Dir(program))
	defer folder.Close()
	return folder.Stamp(filepath.Base(program))
}

// Tree gives the tree of the skill dir/name. If that is not known, open is called to
// pass the skill's files to scan.
func (m *Memo) Tree(dir, name string, open func(scan func(fs.FS) error) error) (disk.Tree, error) {
	key, folder := dir+string(filepath.Separator)+name, m.folder(dir)
	known := m.stored().Skills[key]
	isNew := known == nil || !folder.Still(known.Watched)
	if isNew {
		known = &entry{}
		err := open(func(files fs.FS) (err error) {
			known.Tree, err = disk.Scan(watchingFS{files, func(file string) {
				file = path.Join(name, file)
				known.Watched = append(known.Watched, stamp.Watched{Path: file, Stamp: folder.Stamp(file)})
			}})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current[key], m.dirty = known, m.dirty || isNew
	return known.Tree, nil
}

func (m *Memo) folder(dir string) stamp.Folder {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, open := m.folders[dir]; !open {
		m.folders[dir] = stamp.Open(dir)
	}
	return m.folders[dir]
}

// About gives what read does for the skill at a path, and remembers it if Tree has seen that skill.
func (m *Memo) About(skill string, read func() (About, error)) (About, error) {
	m.mu.Lock()
	known := m.current[skill]
	m.mu.Unlock()
	if known != nil && known.About != (About{}) {
		return known.About, nil
	}
	about, err := read()
	if known != nil && err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		known.About, m.dirty = about, true
	}
	return about, err
}

// Save keeps what was learnt, and drops the skills that are gone. It is only a cache,
// so a failure costs the next command some time and nothing else.
func (m *Memo) Save() {
	if !m.dirty || !stamp.Strict {
		return
	}
	next := contents{m.stored().Program, maps.Clone(m.current)}
	for key, known := range m.stored().Skills {
		if next.Skills[key] != nil {
			continue
		} else if _, err := os.Lstat(key); err == nil {
			next.Skills[key] = known
		}
	}
	_ = atomicfile.Write(m.path, atomicfile.Options{Mode: 0o600, NoSync: true}, func(file io.Writer) error {
		return gob.NewEncoder(file).Encode(next)
	})
}

// Close releases the folders.
func (m *Memo) Close() {
	for _, folder := range m.folders {
		folder.Close()
	}
}

// watchingFS tells of each file and folder before it is read. A link needs no watching:
// it can only be replaced, which changes its folder.
type watchingFS struct {
	fs.FS
	watch func(path string)
}

func (w watchingFS) Open(name string) (fs.File, error) {
	w.watch(name)
	return w.FS.Open(name)
}

func (w watchingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	w.watch(name)
	return fs.ReadDir(w.FS, name)
}

func (w watchingFS) Stat(name string) (fs.FileInfo, error)  { return fs.Stat(w.FS, name) }
func (w watchingFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.FS, name) }
func (w watchingFS) ReadLink(name string) (string, error)   { return fs.ReadLink(w.FS, name) }
