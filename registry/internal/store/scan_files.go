package store

import (
	"cmp"
	"crypto/sha256"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/catalogmd"
)

// takeFiles finds in a list of files what walk would find on disk, and reports whether there was a skill.
func (s *scan) takeFiles(files iter.Seq2[string, [sha256.Size]byte]) bool {
	catalogNames := map[string]string{}
	// otherCase has the files such as skill.md, which count only where there is no SKILL.md.
	otherCase := map[string]*candidate{}
	for file, sum := range files {
		folder, name := path.Split(file)
		folder = cmp.Or(strings.TrimSuffix(folder, "/"), ".")
		switch {
		case name == skill.FileName:
			s.candidates = append(s.candidates, s.newCandidate(folder, file, sum))
		case strings.EqualFold(name, skill.FileName) && otherCase[folder] == nil:
			otherCase[folder] = s.newCandidate(folder, file, sum)
		case isBetterSpelling(name, catalogNames[folder], catalogmd.FileName):
			catalogNames[folder] = name
		}
	}
	for _, next := range s.candidates {
		delete(otherCase, next.Path)
	}
	for _, folder := range slices.Sorted(maps.Keys(otherCase)) {
		s.candidates = append(s.candidates, otherCase[folder])
	}
	if len(s.candidates) > 0 && len(catalogNames) > 0 {
		s.attachCatalogs(catalogNames)
	}
	return len(s.candidates) > 0
}

func (s *scan) newCandidate(folder, file string, sum [sha256.Size]byte) *candidate {
	return &candidate{Path: folder, root: s.root, main: stamp.Watched{Path: file}, sum: shortened(sum)}
}

// attachCatalogs reads the CATALOG.md files, given by folder, and hands each skill those above it.
func (s *scan) attachCatalogs(names map[string]string) {
	byFolder := map[string][]catalogFile{}
	for _, folder := range slices.Sorted(maps.Keys(names)) {
		byFolder[folder] = s.readCatalog(folder, names[folder], nil)
	}
	for _, next := range s.candidates {
		for folder := next.Path; folder != "."; folder = path.Dir(folder) {
			next.catalogs = append(next.catalogs, byFolder[folder]...)
		}
		next.catalogs = append(next.catalogs, byFolder["."]...)
		slices.Reverse(next.catalogs)
	}
}
