// Package disk is a workspace's access to files. For a project it never leaves
// the project, whatever links the project holds.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/fault"
)

// maxRecordBytes bounds a manifest, a lockfile or an agent's settings file.
const maxRecordBytes = 64 << 20

// Disk opens folders by absolute path. The zero value goes anywhere.
type Disk struct {
	// Within is the real path of the project that confines it, if any.
	Within string
	// Gate runs before each operation that changes a file; tests make it fail.
	Gate func() error
	// parents, if set, remembers where the folders above missing paths lead.
	parents map[string]string
}

// AtOneMoment gives a Disk for one goroutine to resolve many paths with, most of them missing.
// It follows the folders that they share once, and so does not see those change.
func (d Disk) AtOneMoment() Disk {
	d.parents = map[string]string{}
	return d
}

// Change runs one operation that changes path, and explains its failure.
func (d Disk) Change(doing, path string, operation func() error) error {
	var err error
	if d.Gate != nil {
		err = d.Gate()
	}
	if err == nil {
		err = operation()
	}
	if err != nil {
		return fault.Disk(doing, path, err)
	}
	return nil
}

// Resolve follows every link in path, also where the end of it does not exist yet.
func (d Disk) Resolve(path string) (string, error) {
	resolved, err := d.resolve(path, 0)
	if err != nil {
		return "", fault.Disk("follow", path, err)
	}
	if d.Within == "" {
		return resolved, nil
	}
	rel, err := filepath.Rel(d.Within, resolved)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fault.New(fault.Invalid, "%s leads outside the project", path).
			WithHint("skillctl reads and writes only inside %s. Replace the link or the path with one inside it.", d.Within)
	}
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git") {
		return "", fault.New(fault.Invalid, "%s leads into git's own folder", path).WithHint("Replace the link with a real folder.")
	}
	return resolved, nil
}

func (d Disk) resolve(path string, links int) (string, error) {
	_, err := os.Lstat(path)
	isMissing := errors.Is(err, fs.ErrNotExist)
	isLastTry := filepath.Dir(path) == path || links > 40
	if !isMissing || isLastTry {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) || isLastTry {
			return resolved, err
		}
	}
	parent, err := d.resolveParent(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	if isMissing && parent == filepath.Dir(path) {
		return filepath.Clean(path), nil
	}
	path = filepath.Join(parent, filepath.Base(path))
	if target, err := os.Readlink(path); err == nil {
		return d.resolve(LinkPath(parent, target), links+1)
	}
	return path, nil
}

func (d Disk) resolveParent(dir string, links int) (string, error) {
	if known, ok := d.parents[dir]; ok {
		return known, nil
	}
	resolved, err := d.resolve(dir, links)
	if err == nil && d.parents != nil {
		d.parents[dir] = resolved
	}
	return resolved, err
}

// LinkPath is where a link in dir points, by its text alone.
func LinkPath(dir, target string) string {
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(dir, target)
}

// Open opens a folder by its resolved path.
func (d Disk) Open(dir string) (*os.Root, error) {
	if d.Within == "" {
		return os.OpenRoot(dir)
	}
	project, err := os.OpenRoot(d.Within)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	rel, err := filepath.Rel(d.Within, dir)
	if err != nil {
		return nil, err
	}
	return project.OpenRoot(rel)
}

// In runs an operation on one entry of a folder, through that folder.
func (d Disk) In(path string, operation func(folder *os.Root, name string) error) error {
	folder, err := d.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return operation(folder, filepath.Base(path))
}

// Missing lists dir and those of its parents that do not exist, outermost first.
func Missing(dir string) []string {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return nil
	}
	return append(Missing(filepath.Dir(dir)), dir)
}

// MakeFolder creates a folder, given by its resolved path, and its parents.
func (d Disk) MakeFolder(dir string) error {
	for _, missing := range Missing(dir) {
		err := d.Change("create", missing, func() error {
			return d.In(missing, func(parent *os.Root, name string) error { return parent.MkdirAll(name, 0o755) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadFile gives nil for a file that does not exist, and the file's resolved path.
func (d Disk) ReadFile(path string) (data []byte, resolved string, err error) {
	if resolved, err = d.Resolve(path); err != nil {
		return nil, "", err
	}
	err = d.In(resolved, func(folder *os.Root, name string) error {
		info, err := folder.Stat(name)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() || info.Size() > maxRecordBytes {
			return fault.New(fault.Invalid, "%s is not a file of at most %s", path, humanize.IBytes(maxRecordBytes)).WithHint("Move it away.")
		}
		data, err = folder.ReadFile(name)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", fault.Disk("read", path, err)
	}
	return data, resolved, nil
}
