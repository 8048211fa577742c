package hub

import (
	"context"
	"path"
	"slices"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/format/address"
)

// shelf is an opened release: the tree, and the folder in it that the address names.
type shelf struct {
	*source.Release
	tree *source.Tree
	top  source.Entry
	// name is the skill that the address itself asks for, if any.
	name string
	// usual remembers usualFolders.
	usual map[string]bool
}

// errNoFolder marks an address whose folder is not in the tree.
type errNoFolder struct{ error }

func (e errNoFolder) Unwrap() error { return e.error }

// open finds the address's folder. Beside errNoFolder it returns the shelf of the whole tree.
func open(ctx context.Context, release *source.Release) (*shelf, error) {
	tree, err := release.Open(ctx)
	if err != nil {
		return nil, err
	}
	a := release.Address
	s := &shelf{Release: release, tree: tree, name: a.Name}
	top, found, err := tree.Folder(ctx, a.Path)
	if err == nil && !found && a.MayBeFile {
		top, found, err = tree.Around(ctx, a.Path)
	}
	if err != nil {
		return nil, err
	}
	if found && a.PathOrName && !tree.IsSkill(top) {
		// A folder that holds no skill does not hide the skill of that name.
		below, err := tree.Everywhere(ctx, top)
		if err != nil {
			return nil, err
		}
		found = len(below) > 0
	}
	if found {
		s.top = top
		if a.FlatPath != "" {
			return s, s.openFlat(ctx, a.FlatPath)
		}
		return s, nil
	}
	if a.PathOrName && s.name == "" {
		if s.top, found, err = tree.Folder(ctx, path.Dir(a.Path)); found || err != nil {
			s.name = path.Base(a.Path)
			return s, err
		}
	}
	s.top = tree.Root()
	return s, errNoFolder{s.noFolder(ctx, "folder", a.Path)}
}

// usualFolders are those of the skills that are offered without FullDepth.
func (s *shelf) usualFolders(ctx context.Context) (map[string]bool, error) {
	if s.usual != nil {
		return s.usual, nil
	}
	dirs, err := s.tree.Discover(ctx, s.top, false)
	if err != nil {
		return nil, err
	}
	s.usual = map[string]bool{}
	for _, dir := range dirs {
		s.usual[dir.Path] = true
	}
	return s.usual, nil
}

// openFlat finds the folder that SkillsMP spells flat. It calls a repository's root "skill".
func (s *shelf) openFlat(ctx context.Context, flat string) error {
	dirs, err := s.tree.Everywhere(ctx, s.top)
	if err != nil {
		return err
	}
	dirs = slices.DeleteFunc(dirs, func(dir source.Entry) bool {
		return address.Flatten(dir.Path) != flat && (dir.Path != "" || flat != "skill")
	})
	switch len(dirs) {
	case 0:
		return s.noFolder(ctx, "skill that SkillsMP calls", flat)
	case 1:
		s.top = dirs[0]
		return nil
	default:
		return s.ambiguous(flat, dirs)
	}
}
