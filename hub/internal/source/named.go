package source

import (
	"context"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
)

// named is Named, with no submodule opened. The one folder of
// that name wins if its front matter agrees; only otherwise are the others read.
func (t *Tree) named(ctx context.Context, top Entry, wanted []string) ([][]*Skill, error) {
	dirs, err := t.Everywhere(ctx, top)
	if err != nil {
		return nil, err
	}
	byFolder := map[string][]Entry{}
	for _, dir := range dirs {
		key := strings.ToLower(dir.Name)
		byFolder[key] = append(byFolder[key], dir)
	}
	var likely []Entry
	for _, name := range wanted {
		if same := byFolder[strings.ToLower(name)]; len(same) == 1 {
			likely = append(likely, same[0])
		}
	}
	// Such a folder is nearly always the one, so its files come with its SKILL.md.
	if err := t.Prefetch(ctx, likely); err != nil {
		return nil, err
	}
	matches := make([][]*Skill, len(wanted))
	var all *nameIndex
	for i, name := range wanted {
		if same := byFolder[strings.ToLower(name)]; len(same) == 1 {
			if matches[i], err = t.Headers(ctx, same); err != nil {
				return nil, err
			}
			if only := matches[i][0]; only.Parsed != nil && address.SameName(only.Name, name) {
				continue
			}
		}
		if all == nil {
			skills, err := t.Headers(ctx, dirs)
			if err != nil {
				return nil, err
			}
			all = indexNames(skills)
		}
		matches[i] = slices.Clone(all.bearing(name))
	}
	return matches, nil
}

// nameIndex finds skills by each of the names that they go by.
type nameIndex struct{ byName, bySlug, byFolder map[string][]*Skill }

func indexNames(skills []*Skill) *nameIndex {
	index := &nameIndex{map[string][]*Skill{}, map[string][]*Skill{}, map[string][]*Skill{}}
	add := func(to map[string][]*Skill, key string, s *Skill) { to[key] = append(to[key], s) }
	for _, s := range skills {
		add(index.byName, s.Name, s)
		add(index.byFolder, strings.ToLower(s.Dir.Name), s)
		if s.Parsed != nil {
			add(index.bySlug, address.Slug(s.Parsed.Name), s)
		}
	}
	return index
}

// bearing tries the front matter's name, then its spelling on skills.sh, then the folder's.
func (index *nameIndex) bearing(name string) []*Skill {
	if found := index.byName[names.Folder(name)]; found != nil {
		return found
	}
	if found := index.bySlug[address.Slug(name)]; found != nil && address.IsSlugOf(name, found[0].Parsed.Name) {
		return found
	}
	return index.byFolder[strings.ToLower(name)]
}
