package skill

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/internal/format/names"
)

// Loader is anything that has skills: a folder, a workspace, one skill, a Set, or your own store.
type Loader interface {
	// Skills gives the skills as they are now. They may be shared between calls, so do
	// not change them. Each warning names a skill that is left out, and the reason.
	Skills(ctx context.Context) (skills []*Skill, warnings []string, err error)
}

// Skills makes one skill a Loader of itself.
func (s *Skill) Skills(context.Context) ([]*Skill, []string, error) { return []*Skill{s}, nil, nil }

// FolderLoader reads skills from a folder. It parses a SKILL.md again only if
// its modification time or size has changed. It is safe for concurrent use.
type FolderLoader struct {
	Dir string
	// Subfolders also reads the skills at any depth below Dir. A link to a
	// folder may be a skill, but is not searched for more.
	Subfolders bool
	Limits     Limits

	mu    sync.Mutex
	known map[string]loaded
}

// Path is the loader of the one skill in dir.
func Path(dir string) *FolderLoader { return &FolderLoader{Dir: dir} }

type loaded struct {
	skill *Skill
	err   error
	stamp stamp.Stamp
}

// Skills lists the skills in the order of their paths. It fails only if Dir cannot be read.
func (l *FolderLoader) Skills(ctx context.Context) (skills []*Skill, warnings []string, err error) {
	root, err := filepath.Abs(l.Dir)
	if err != nil {
		return nil, nil, fault.Disk("find", l.Dir, err)
	}
	if _, err := os.ReadDir(root); err != nil {
		return nil, nil, fault.Disk("read", root, err).WithHint("Name a folder that holds skills.")
	}
	dirs := []string{root}
	if l.Subfolders {
		dirs, warnings = findSkills(ctx, root, true)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	results := make([]loaded, len(dirs))
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		group.Go(func() error {
			if ctx.Err() == nil {
				results[i] = l.load(dir)
			}
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return nil, nil, err
	}
	l.known = make(map[string]loaded, len(dirs))
	for i, result := range results {
		l.known[dirs[i]] = result
		if result.err != nil {
			warnings = append(warnings, result.err.Error())
		} else {
			skills = append(skills, result.skill)
		}
	}
	return skills, warnings, nil
}

func (l *FolderLoader) load(dir string) loaded {
	stamped := stamp.OfInfo(statMain(dir))
	if old := l.known[dir]; old.stamp.Matches(stamped) {
		return old
	}
	s, err := Load(dir, l.Limits)
	return loaded{s, err, stamped}
}

// statMain is nil if there is no main file; Load then says why.
func statMain(dir string) fs.FileInfo {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	_, info, _ := mainFile(root)
	return info
}

func findSkills(ctx context.Context, dir string, descend bool) (dirs, warnings []string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		warnings = append(warnings, fault.Disk("read", dir, err).Error())
	}
	for _, entry := range entries {
		if !entry.IsDir() && strings.EqualFold(entry.Name(), FileName) {
			dirs = []string{dir}
		}
	}
	for _, entry := range entries {
		child := filepath.Join(dir, entry.Name())
		if descend && ctx.Err() == nil && !names.Ignored(entry.Name()) && (entry.IsDir() || entry.Type() == fs.ModeSymlink && isFolder(child)) {
			below, problems := findSkills(ctx, child, entry.IsDir())
			dirs = append(dirs, below...)
			warnings = append(warnings, problems...)
		}
	}
	return dirs, warnings
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
