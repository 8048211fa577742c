package git

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/pkg/skill"
)

// largeObjectBytes is the size up to which go-git inflates an object just to tell its size, so that refusing it saves nothing.
const largeObjectBytes = 1 << 20

// disk is the backend of a repository on this machine.
type disk struct {
	path, commonDir string
	mu              sync.Mutex // go-git's storage is not safe for concurrent use
	storage         *filesystem.Storage
	// unpacked holds what was read, since several skills may have the same file, and several deltas the same base.
	unpacked map[id]*spool.Content
}

func openDisk(path string) (*disk, error) {
	dir := withGitSuffix(path)
	if info, err := os.Stat(filepath.Join(path, ".git")); err == nil && info.IsDir() {
		dir = filepath.Join(path, ".git")
	} else if err == nil {
		dir = follow(path, ".git") // a linked work tree or a submodule
	}
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err != nil {
		return nil, fault.New(fault.NotFound, "%s is not a git repository", path).WithHint("For a plain folder, give its path without file://.")
	}
	commonDir := follow(dir, "commondir")
	files := dotgit.NewRepositoryFilesystem(osfs.New(dir), osfs.New(commonDir))
	options := filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: largeObjectBytes, AlternatesFS: osfs.New(filepath.VolumeName(dir) + "/")}
	// The cache is small because a command may read many repositories.
	storage := filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(512*cache.KiByte), options)
	return &disk{path: path, commonDir: commonDir, storage: storage, unpacked: map[id]*spool.Content{}}, nil
}

// withGitSuffix adds the .git that may be left off a repository's path, if nothing is at the path itself.
func withGitSuffix(path string) string {
	if _, err := os.Stat(path); err != nil {
		return path + ".git"
	}
	return path
}

// follow gives the folder that a pointer file in dir names, or dir if there is no such file.
func follow(dir, pointer string) string {
	if info, err := os.Stat(filepath.Join(dir, pointer)); err != nil || !info.Mode().IsRegular() {
		return dir
	}
	data, _ := os.ReadFile(filepath.Join(dir, pointer))
	target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

func (d *disk) Close() error { return d.storage.Close() }

func (d *disk) refs(context.Context) (map[string]id, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	all, err := d.storage.IterReferences()
	if err != nil {
		return nil, fault.Disk("read", d.path, err)
	}
	refs := map[string]id{}
	return refs, all.ForEach(func(ref *plumbing.Reference) error {
		name := ref.Name()
		if name != plumbing.HEAD && !name.IsBranch() && !name.IsTag() {
			return nil
		}
		// Only a symbolic ref is looked up, since each look-up reads all of packed-refs.
		if ref.Type() == plumbing.SymbolicReference {
			ref, _ = storer.ResolveReference(d.storage, name) // its branch may have no commit yet
		}
		if ref != nil {
			refs[name.String()] = d.peel(id(ref.Hash()), name.IsTag())
		}
		return nil
	})
}

func (d *disk) otherRef(_ context.Context, name string) (id, bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if plumbing.ReferenceName(name).Validate() != nil {
		return id{}, false, nil //nolint:nilerr // no ref has such a name
	}
	ref, err := storer.ResolveReference(d.storage, plumbing.ReferenceName(name))
	if err != nil {
		return id{}, false, nil //nolint:nilerr // the caller says that it is missing
	}
	return d.peel(id(ref.Hash()), true), true, nil
}

// peel follows annotated tags to their commit.
func (d *disk) peel(object id, isTag bool) id {
	for hops := 0; isTag && hops < 8; hops++ {
		data, _ := d.readLocked(object, maxTreeBytes)
		target, pointsFurther := firstField(data, "object ")
		if !pointsFurther {
			break
		}
		object = target
	}
	return object
}

func (d *disk) fetchTrees(ctx context.Context, _ id) error { return ctx.Err() }

func (d *disk) fetchBlobs(ctx context.Context, _ []id, _ int64) error { return ctx.Err() }

func (d *disk) commits(ctx context.Context) (commits []id, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	all, err := d.storage.IterEncodedObjects(plumbing.CommitObject)
	if err != nil {
		return nil, fault.Disk("read", d.path, err)
	}
	err = all.ForEach(func(commit plumbing.EncodedObject) error {
		commits = append(commits, id(commit.Hash()))
		return ctx.Err()
	})
	return commits, err
}

func (d *disk) read(object id, limit int64) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	data, err := d.readLocked(object, limit)
	return data, d.explain(object, err)
}

func (d *disk) open(object id, limit int64) (skill.Content, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	content, err := d.unpack(object, limit, 0)
	if err != nil {
		return nil, d.explain(object, err)
	}
	return content, nil
}

func (d *disk) explain(object id, err error) error {
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return fault.New(fault.NotFound, "%s lacks the object %s", d.path, object).WithHint("It may be a partial clone; install from a full one.")
	} else if err != nil && !errors.Is(err, source.ErrTooLarge) {
		return fault.Disk("read", d.path, err)
	}
	return err
}

func (d *disk) readLocked(object id, limit int64) ([]byte, error) {
	content, err := d.unpack(object, limit, 0)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(content.Open())
}
