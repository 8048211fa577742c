package disk

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/format/dirsum"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

// HasModes is false where files have no executable bit.
const HasModes = runtime.GOOS != "windows"

// Tree describes a skill's files without holding them, sorted by path.
type Tree []Leaf

// Leaf is one file of a Tree.
type Leaf struct {
	Path       string
	Sum        [sha256.Size]byte
	Executable bool
	// Private is set for a file on disk that only its owner can read.
	Private bool
}

// TreeOf describes files that were read or downloaded.
func TreeOf(files skill.Files) Tree {
	tree := make(Tree, len(files))
	for i, file := range files {
		tree[i] = Leaf{Path: file.Path, Sum: file.Sum(), Executable: file.Mode&0o100 != 0}
	}
	return tree.sorted()
}

// Scan hashes every file of a folder, in bounded memory.
func Scan(folder fs.FS) (Tree, error) {
	var tree Tree
	err := walk(folder, func(path string, mode fs.FileMode, _ int64, content io.Reader) error {
		hash := sha256.New()
		_, err := spool.Copy(hash, content)
		tree = append(tree, Leaf{path, [sha256.Size]byte(hash.Sum(nil)), mode&0o100 != 0, HasModes && mode.IsRegular() && mode&0o044 == 0})
		return err
	})
	return tree.sorted(), err
}

// Read takes every file of a folder into the spool, sorted by path; what names it in errors.
func Read(folder fs.FS, what string, limits skill.Limits) (skill.Files, error) {
	var files skill.Files
	room := limits.Bytes
	err := walk(folder, func(path string, mode fs.FileMode, size int64, content io.Reader) error {
		room -= size
		if room < 0 || len(files) == limits.Files {
			return fault.New(fault.Invalid, "%s holds more than %d files or %s", what, limits.Files, humanize.IBytes(uint64(limits.Bytes))).
				WithHint("Move the rest out of the skill, or raise limits.max_files and limits.max_bytes in config.json.")
		}
		kept, err := spool.Keep(content, size)
		if err != nil {
			return err
		}
		if mode&0o100 != 0 {
			mode = 0o755
		} else if mode.IsRegular() {
			mode = 0o644
		}
		files = append(files, skill.File{Path: path, Mode: mode, Content: kept})
		return nil
	})
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fault.Disk("read", LinkPath(what, inner.Path), err)
	} else if err != nil {
		return nil, fault.Disk("read", what, err)
	}
	slices.SortFunc(files, func(a, b skill.File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// walk visits what a digest covers. A link is not followed: its text is its content.
func walk(folder fs.FS, visit func(path string, mode fs.FileMode, size int64, content io.Reader) error) error {
	return fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case names.Ignored(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case names.Ignored(entry.Name()):
			return nil
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(folder, path)
			if err != nil {
				return err
			}
			return visit(path, fs.ModeSymlink, int64(len(target)), strings.NewReader(target))
		case !entry.Type().IsRegular():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		file, err := folder.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return visit(path, info.Mode().Perm(), info.Size(), file)
	})
}

// Unhashed lists what a digest leaves out, but someone may miss. Compiled Python and a desktop's litter are not among it.
func Unhashed(folder fs.FS) (paths []string) {
	_ = fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error { // what cannot be read goes unnamed
		if err != nil || !names.Ignored(entry.Name()) {
			return nil //nolint:nilerr // as above
		}
		if slices.Contains([]string{".git", ".venv", "node_modules"}, entry.Name()) {
			paths = append(paths, path)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return paths
}

func (t Tree) sorted() Tree {
	slices.SortFunc(t, func(a, b Leaf) int { return strings.Compare(a.Path, b.Path) })
	return t
}

// Digest equals skill.Files.Digest of the same files.
func (t Tree) Digest() string {
	return dirsum.Of(func(yield func(string, [sha256.Size]byte) bool) {
		for _, leaf := range t {
			if !yield(leaf.Path, leaf.Sum) {
				return
			}
		}
	})
}

// Executables lists the files with the executable bit.
func (t Tree) Executables() (paths []string) {
	for _, leaf := range t {
		if leaf.Executable {
			paths = append(paths, leaf.Path)
		}
	}
	return paths
}

// KeepPrivate is files, with those that are private in t closed to other users.
func (t Tree) KeepPrivate(files skill.Files) skill.Files {
	files = slices.Clone(files)
	for i, file := range files {
		at, found := slices.BinarySearchFunc(t, file.Path, func(leaf Leaf, path string) int { return strings.Compare(leaf.Path, path) })
		if found && t[at].Private {
			files[i].Mode &^= 0o077
		}
	}
	return files
}

// Difference is one file that is not the same in two trees.
type Difference struct {
	Path string
	// How is "added", "missing" or "changed".
	How string
}

// Since lists how t differs in content from base, by path.
func (t Tree) Since(base Tree) (differences []Difference) {
	for len(t) > 0 || len(base) > 0 {
		switch {
		case len(base) == 0 || len(t) > 0 && t[0].Path < base[0].Path:
			differences = append(differences, Difference{t[0].Path, "added"})
			t = t[1:]
		case len(t) == 0 || t[0].Path > base[0].Path:
			differences = append(differences, Difference{base[0].Path, "missing"})
			base = base[1:]
		default:
			if t[0].Sum != base[0].Sum {
				differences = append(differences, Difference{t[0].Path, "changed"})
			}
			t, base = t[1:], base[1:]
		}
	}
	return differences
}
