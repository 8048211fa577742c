package hub

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/check/needs"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// siblings finds the skills around those of one tree. It goes by the listing of folders, and so costs no request.
// It is safe for concurrent use.
type siblings struct {
	client *Client
	tree   *source.Tree
	// beside indexes the skills directly in a folder, by that folder, and anywhere those of the whole tree.
	beside, anywhere source.Once[skillIndex]
}

// skillIndex finds skills by their folder's name in lower case, and by their own where that has been read.
type skillIndex map[string][]sibling

// named gives the skills of a name. An index may hold any folder, since looking into each of thousands would be slow.
func (index skillIndex) named(name string) (skills []sibling) {
	for _, candidate := range index[name] {
		if candidate.tree.IsSkill(candidate.dir) {
			skills = append(skills, candidate)
		}
	}
	return skills
}

// sibling is a skill's folder in a tree.
type sibling struct {
	name string
	tree *source.Tree
	from *source.Release
	dir  source.Entry
}

func indexSkills(tree *source.Tree, from *source.Release, dirs []source.Entry) skillIndex {
	index := skillIndex{}
	for i, name := range tree.KnownNames(dirs) {
		for _, key := range slices.Compact([]string{strings.ToLower(name), strings.ToLower(dirs[i].Name)}) {
			index[key] = append(index[key], sibling{name: name, tree: tree, from: from, dir: dirs[i]})
		}
	}
	return index
}

// ties is what a bundle says of the skills around it, and where each of those is.
type ties struct {
	needs.Found
	places map[string]sibling
}

// tiesOf reads a bundle that was loaded from a pick.
func (s *siblings) tiesOf(ctx context.Context, p pick, b Bundle) ties {
	if p.skipNeeds {
		return ties{}
	}
	near := s.neighbours(ctx, p)
	main, _ := b.Files.Find(skill.FileName)
	done := spool.TakeTurn(main.Size())
	defer done()
	read := needs.Read(b.Skill, b.Files)
	var far skillIndex
	if read.HasSign() {
		far = s.everywhere(ctx, p.from)
	}
	places := map[string]sibling{}
	find := func(name string) (needs.Sibling, bool) {
		candidates := near.named(name)
		if candidates == nil {
			candidates = far.named(name)
		}
		if candidates == nil {
			return needs.Sibling{}, false
		}
		nearest := slices.MaxFunc(candidates, func(a, b sibling) int {
			return sharedFolders(a.dir.Path, p.dir.Path) - sharedFolders(b.dir.Path, p.dir.Path)
		})
		places[nearest.name] = nearest
		return needs.Sibling{Name: nearest.name, Has: func(file string) bool { return nearest.tree.Has(nearest.dir, file) }}, true
	}
	found := read.Find(find, b.Name, p.dir.Name)
	return ties{Found: found, places: places}
}

func sharedFolders(a, b string) (count int) {
	first, second := strings.Split(a, "/"), strings.Split(b, "/")
	for count < min(len(first), len(second)) && first[count] == second[count] {
		count++
	}
	return count
}

// neighbours are the skills in the same folder as a pick. A folder that cannot be listed has none.
func (s *siblings) neighbours(ctx context.Context, p pick) skillIndex {
	if p.dir.Path == "" {
		return s.neighboursOnDisk(ctx, p.from.Address)
	}
	parent := path.Dir(p.dir.Path)
	index, _ := s.beside.Do(ctx, parent, func() (skillIndex, error) {
		return indexSkills(s.tree, p.from, s.tree.FoldersIn(parent)), nil
	})
	return index
}

// neighboursOnDisk is for an address that is one skill's folder. Only a folder
// called skills is taken for its source: any other may hold things that are not related.
func (s *siblings) neighboursOnDisk(ctx context.Context, a address.Address) skillIndex {
	parent := filepath.Dir(a.Location)
	if a.Kind != address.Local || filepath.Base(parent) != "skills" {
		return nil
	}
	// Each skill of a local collection is a source of its own, and they all share this folder.
	index, _ := s.client.localSiblings.Do(ctx, parent, func() (skillIndex, error) {
		release, err := s.client.locate(ctx, address.Address{Kind: address.Local, Location: parent}, "")
		if err != nil {
			return nil, err
		}
		tree, err := release.Open(ctx)
		if err != nil {
			return nil, err
		}
		return indexSkills(tree, release, tree.FoldersIn("")), nil
	})
	return index
}

func (s *siblings) everywhere(ctx context.Context, from *source.Release) skillIndex {
	index, _ := s.anywhere.Do(ctx, "", func() (skillIndex, error) {
		dirs, err := s.tree.Everywhere(ctx, s.tree.Root())
		return indexSkills(s.tree, from, dirs), err // those that were found before a failure still serve
	})
	return index
}
