package source

import (
	"context"
	"errors"
	"io/fs"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/fault"
)

// ReadPaths reads files below a folder, with one request. A path that is no file gives nil.
func (t *Tree) ReadPaths(ctx context.Context, dir Entry, paths []string, limit int64) ([][]byte, error) {
	whole := make([]string, len(paths))
	for i, file := range paths {
		whole[i] = join(dir.Path, file)
	}
	entries, err := t.fetchPaths(ctx, whole)
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(paths))
	for i, entry := range entries {
		if !entry.isFile() {
			continue
		}
		data, err := t.readWhole(entry, limit)
		if errors.Is(err, ErrTooLarge) {
			return nil, fault.New(fault.Invalid, "%s in %s is larger than %s", whole[i], t.Label, humanize.IBytes(uint64(limit))).WithHint("Tell its owner.")
		}
		if err != nil {
			return nil, err
		}
		contents[i] = append([]byte{}, data...) // not nil, even if it is empty
	}
	return contents, nil
}

// Has reports whether something is at a path below a folder. It downloads nothing.
func (t *Tree) Has(dir Entry, file string) bool {
	_, err := t.resolve(join(dir.Path, file))
	return err == nil || errors.Is(err, ErrNotFetched)
}

// SkillsIn gives a folder itself if it is a skill, and else the skills directly in it, also through links.
func (t *Tree) SkillsIn(ctx context.Context, dir Entry) (skills []Entry, err error) {
	if t.IsSkill(dir) {
		return []Entry{dir}, nil
	}
	entries, err := t.list(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if (entry.Mode.IsDir() || entry.Mode == fs.ModeSymlink || entry.Mode == Submodule) && !unsafeName(entry.Name) {
			paths = append(paths, entry.Path)
		}
	}
	children, err := t.resolveAll(ctx, paths...)
	for _, child := range children {
		if child.Mode.IsDir() && t.IsSkill(child) {
			skills = append(skills, child)
		}
	}
	return skills, err
}

// FoldersIn gives the folders directly in the one at a path. It follows no link, and so downloads nothing.
func (t *Tree) FoldersIn(folder string) (folders []Entry) {
	dir, err := t.resolve(folder)
	if err != nil || !dir.Mode.IsDir() {
		return nil
	}
	entries, _ := t.list(dir)
	for _, entry := range entries {
		if entry.Mode.IsDir() && !unsafeName(entry.Name) {
			folders = append(folders, entry)
		}
	}
	return folders
}
