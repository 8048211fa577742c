package library

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/registry"
)

// othersRead are the bits that let the group, and everyone else, read a file.
const othersRead fs.FileMode = 0o044

func (l *Library) filesOf(entry registry.Entry) fs.FS {
	if entry.Dir == "" {
		return entry.FS
	}
	files := ownFiles{FS: disk.Disk{}.FS(entry.Dir), dir: entry.Dir}
	if l.options.PrivateFiles {
		return files
	}
	files.readers = othersRead
	files.main = disk.MainFile(files.FS)
	if info, err := fs.Stat(files.FS, files.main); err == nil {
		files.readers &= info.Mode()
	}
	return files
}

// ownFiles is a skill's folder without what is not meant for the skill's readers:
// a link into its .git, which may hold a token, and private files such as a .env.
type ownFiles struct {
	fs.FS
	dir string
	// main is the name of SKILL.md, and readers those of its othersRead bits that every file must have.
	main    string
	readers fs.FileMode
}

func (f ownFiles) Stat(file string) (fs.FileInfo, error) {
	info, err := fs.Stat(f.FS, file)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(f.dir)
	if err != nil {
		return nil, fs.ErrInvalid
	}
	target, err := filepath.EvalSymlinks(filepath.Join(dir, file))
	if err != nil || isIgnored(filepath.ToSlash(strings.TrimPrefix(target, dir))) {
		return nil, fs.ErrInvalid
	}
	if file != f.main && f.isPrivate(dir, target) {
		return nil, fs.ErrNotExist // even its name is not told
	}
	return info, nil
}

// isPrivate reports whether target, or a folder between dir and it, shuts out someone who can read SKILL.md.
func (f ownFiles) isPrivate(dir, target string) bool {
	if f.readers == 0 {
		return false
	}
	for ; len(target) > len(dir); target = filepath.Dir(target) {
		info, err := os.Lstat(target)
		if err != nil {
			return true
		}
		needed := f.readers
		if info.IsDir() {
			needed |= f.readers >> 2 // the bits that let them enter it
		}
		if info.Mode()&needed != needed {
			return true
		}
	}
	return false
}

func isIgnored(file string) bool { return slices.ContainsFunc(strings.Split(file, "/"), names.Ignored) }

func cleanFile(slug, typed string) (string, error) {
	file := path.Clean(filepath.ToSlash(typed))
	if !fs.ValidPath(file) || filepath.IsAbs(typed) || isIgnored(file) {
		return "", fault.New(fault.Invalid, "%s is outside the skill %s", typed, slug).WithHint("Give a path inside its folder, such as references/guide.md.")
	}
	return file, nil
}

func noSuchFile(slug, file string, known []string) error {
	advice := "It has " + strings.Join(known[:min(len(known), 10)], ", ") + "."
	if len(known) > 10 {
		advice = strings.TrimSuffix(advice, ".") + " and more."
	}
	return fault.New(fault.NotFound, "%s has no file %s", slug, file).WithHint("%s", fault.DidYouMean(file, known, advice))
}

func readWithin(files fs.FS, slug, file string, limit int64) ([]byte, error) {
	// Stat comes first, since opening a named pipe would wait for ever.
	info, err := fs.Stat(files, file)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err == nil && !info.Mode().IsRegular():
		return nil, fault.New(fault.NotFound, "%s has no file %s", slug, file)
	case errors.Is(err, fs.ErrPermission):
		return nil, fault.Disk("read", file, err)
	case err != nil:
		return nil, fault.New(fault.Invalid, "%s is a link that leads to no file inside the skill %s", file, slug).WithHint("Only a skill's own files can be read.")
	case info.Size() > limit:
		return nil, fault.New(fault.Invalid, "%s of %s is larger than %s", file, slug, humanize.IBytes(uint64(limit))).WithHint("Open it with another program.")
	}
	opened, err := files.Open(file)
	if err != nil {
		return nil, fault.Disk("read", file, err)
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, limit))
	if err != nil {
		return nil, fault.Disk("read", file, err)
	}
	return data, nil
}

// listFiles lists up to most files that can be read, leaving out links that lead outside.
func listFiles(files fs.FS, most int) (paths []string, size int64) {
	_ = fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if len(paths) >= most {
			return fs.SkipAll
		}
		if err == nil && entry.IsDir() && names.Ignored(entry.Name()) {
			return fs.SkipDir
		}
		if info, err := fs.Stat(files, file); err == nil && info.Mode().IsRegular() && !names.Ignored(path.Base(file)) {
			paths = append(paths, file)
			size += info.Size()
		}
		return nil
	})
	return paths, size
}
