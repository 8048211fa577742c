package transcripts

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

// finder gathers one format's files. It follows links, since people move records to
// another disk, or share them between two projects, and takes each file once.
type finder struct {
	format format
	// visited and paths hold paths with no link in them.
	visited map[string]bool
	paths   []string
	// problem is the last reason why some records were left out.
	problem error
}

func findFiles(f format, roots []string) (paths []string, problem error) {
	found := finder{format: f, visited: map[string]bool{}}
	for _, root := range roots {
		if !filepath.IsAbs(root) { // there is no home
			continue
		}
		if _, err := os.Lstat(root); err != nil {
			found.fail(root, err)
			continue
		}
		found.follow(root, "")
	}
	return found.paths, found.problem
}

// visit takes a file or a folder. name is its path below the root, as the agent sees it.
func (f *finder) visit(path, name string, kind fs.FileMode) {
	if f.visited[path] {
		return
	}
	switch {
	case kind&fs.ModeSymlink != 0:
		f.follow(path, name)
	case kind.IsDir():
		f.enter(path, name)
	case !kind.IsRegular():
	case f.format.holds(name):
		f.visited[path] = true
		f.paths = append(f.paths, path)
	case strings.HasSuffix(name, ".jsonl.zst"):
		f.problem = fault.New(fault.Invalid, "%s is compressed", path)
	}
}

func (f *finder) enter(dir, name string) {
	f.visited[dir] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.fail(dir, err)
	}
	for _, entry := range entries {
		if entry.Name() != f.format.notes {
			f.visit(filepath.Join(dir, entry.Name()), name+"/"+entry.Name(), entry.Type())
		}
	}
}

func (f *finder) follow(link, name string) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		// A file was deleted, but a folder may be on a disk that is not mounted.
		if filepath.Ext(name) == "" {
			f.problem = fault.New(fault.IO, "the link %s leads nowhere", link)
		}
		return
	}
	info, err := os.Stat(target)
	if err != nil {
		f.fail(target, err)
		return
	}
	f.visit(target, name, info.Mode().Type())
}

func (f *finder) fail(path string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		f.problem = fault.Disk("read", path, err)
	}
}
