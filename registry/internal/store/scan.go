package store

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/catalogmd"
)

const maxCatalogBytes = 64 << 20

// candidate is a folder that should hold a skill.
type candidate struct {
	// Path starts at root, unless the skill is one of a list.
	Path   string
	root   string
	listed *Folder
	main   stamp.Watched
	// sum is the checksum of main if the source has told it, and else 0.
	sum uint64
	// catalogs are the CATALOG.md files above the folder, the nearest last.
	catalogs []catalogFile
}

// folder is worked out when it is needed, which in a large tree is seldom.
func (c *candidate) folder() Folder {
	if c.listed != nil {
		return *c.listed
	}
	return Folder{Path: c.Path, Dir: filepath.Join(c.root, c.Path)}
}

type catalogFile struct {
	*catalogmd.Catalog
	folder string
}

// scan is what a source holds now.
type scan struct {
	candidates []*candidate
	watched    []stamp.Watched
	warnings   []string

	root, realRoot, skip string
	stamper              stamp.Folder
	linked               map[string]bool
}

func scanSource(ctx context.Context, source Source, skip string) (*scan, error) {
	s := &scan{root: source.Dir, skip: skip, linked: map[string]bool{}}
	if source.Dir == "" {
		s.list(source.Folders)
		return s, nil
	}
	_, err := os.ReadDir(source.Dir)
	if err == nil {
		s.realRoot, err = filepath.EvalSymlinks(source.Dir)
	}
	if err != nil {
		return nil, fault.Disk("read", source.Dir, err)
	}
	if source.Files != nil && s.takeFiles(source.Files) {
		return s, nil
	}
	s.stamper = stamp.Open(source.Dir)
	defer s.stamper.Close()
	s.walk(ctx, ".", nil, true)
	return s, ctx.Err()
}

func (s *scan) list(folders []Folder) {
	for _, folder := range folders {
		main := stamp.Watched{Path: path.Join(folder.Path, skill.FileName)}
		if folder.Dir != "" {
			dir := stamp.Open(folder.Dir)
			if found := dir.Stamp(skill.FileName); found != stamp.Missing {
				main.Stamp = found
			}
			dir.Close()
		}
		s.watched = append(s.watched, main)
		s.candidates = append(s.candidates, &candidate{Path: folder.Path, listed: &folder, main: main})
	}
}

// watch notes a path's state. Call it before reading the path, so that a change in between is seen next time.
func (s *scan) watch(path string) stamp.Watched {
	s.watched = append(s.watched, stamp.Watched{Path: path, Stamp: s.stamper.Stamp(path)})
	return s.watched[len(s.watched)-1]
}

func (s *scan) walk(ctx context.Context, folder string, catalogs []catalogFile, descend bool) {
	dir := filepath.Join(s.root, folder)
	if ctx.Err() != nil || dir == s.skip && folder != "." {
		return
	}
	s.watch(folder)
	entries, err := os.ReadDir(dir)
	if err != nil {
		s.warn(fault.Disk("read", dir, err))
	}
	if name := findFile(entries, catalogmd.FileName); name != "" && descend {
		s.watch(path.Join(folder, name))
		catalogs = s.readCatalog(folder, name, catalogs)
	}
	if name := findFile(entries, skill.FileName); name != "" {
		s.candidates = append(s.candidates, &candidate{Path: folder, root: s.root, main: s.watch(path.Join(folder, name)), catalogs: catalogs})
	}
	for _, entry := range entries {
		switch child := path.Join(folder, entry.Name()); {
		case !descend || names.Ignored(entry.Name()):
		case entry.IsDir():
			s.walk(ctx, child, catalogs, true)
		case entry.Type() == fs.ModeSymlink && s.leadsOutside(child):
			// Agents' folders hold links to skills. Looking no deeper rules out loops.
			s.walk(ctx, child, catalogs, false)
		}
	}
}

// leadsOutside reports whether a link is the first to a folder that the walk does not reach.
func (s *scan) leadsOutside(link string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(s.root, link))
	if err != nil {
		s.watch(link) // its target may appear
		return false
	}
	rel, err := filepath.Rel(s.realRoot, target)
	if err == nil && filepath.IsLocal(rel) || s.linked[target] {
		return false
	}
	s.linked[target] = true
	info, err := os.Stat(target)
	return err == nil && info.IsDir()
}

func (s *scan) readCatalog(folder, name string, above []catalogFile) []catalogFile {
	dir := filepath.Join(s.root, folder)
	data, err := Folder{Dir: dir}.read(name, maxCatalogBytes)
	var text string
	if err == nil {
		text, err = textfile.Decode(filepath.Join(dir, name), data)
	}
	if err == nil && len(data) > maxCatalogBytes {
		err = fault.New(fault.Invalid, "%s is larger than %d MiB", filepath.Join(dir, name), maxCatalogBytes>>20)
	}
	if err != nil {
		s.warn(err)
		return above
	}
	return append(above[:len(above):len(above)], catalogFile{catalogmd.Parse(text), folder})
}

func (s *scan) warn(err error) { s.warnings = append(s.warnings, warning(err)) }

func warning(err error) string {
	return strings.TrimSpace("skipped: " + err.Error() + ". " + fault.From(err).Hint)
}

// isBetterSpelling prefers the exact name to any other letter case, and then the first one met.
func isBetterSpelling(next, best, exact string) bool {
	return next == exact || best == "" && strings.EqualFold(next, exact)
}

func findFile(entries []fs.DirEntry, name string) (found string) {
	for _, entry := range entries {
		if !entry.IsDir() && isBetterSpelling(entry.Name(), found, name) {
			found = entry.Name()
		}
	}
	return found
}

// read returns at most one byte more than limit, and follows no link out of the folder.
func (f Folder) read(name string, limit int64) (_ []byte, err error) {
	defer func() {
		if err != nil {
			err = fault.Disk("read", f.describe(name), err)
		}
	}()
	files := f.FS
	if f.Dir != "" {
		root, err := os.OpenRoot(f.Dir)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		files = root.FS()
	}
	info, err := fs.Stat(files, name)
	if os.IsNotExist(err) {
		entries, _ := fs.ReadDir(files, ".")
		if other := findFile(entries, name); other != "" {
			name = other
			info, err = fs.Stat(files, name)
		}
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fault.New(fault.Invalid, "%s is not a regular file", f.describe(name))
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, min(info.Size(), limit+1))
	_, err = io.ReadFull(file, data)
	return data, err
}

func (f Folder) describe(name string) string {
	if f.Dir == "" {
		return path.Join(f.Path, name)
	}
	return filepath.Join(f.Dir, name)
}

// listing is what the nearest CATALOG.md that names the skill says about it.
func (c *candidate) listing(key string) catalogmd.Listing {
	for i := len(c.catalogs) - 1; i >= 0; i-- {
		folder, _ := filepath.Rel(c.catalogs[i].folder, c.Path)
		if listing, ok := c.catalogs[i].Find(filepath.ToSlash(folder), key); ok {
			return listing
		}
	}
	return catalogmd.Listing{}
}
