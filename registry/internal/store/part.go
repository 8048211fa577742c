package store

import (
	"cmp"
	"crypto/rand"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/rank"
)

// Uncategorized is the category of a skill that has none.
const Uncategorized = "uncategorized"

// maxPartTerms ends a part early where the skills are unusually long.
const maxPartTerms = 600_000

// Category is the one spelling of a category's name.
func Category(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// Transient indexes skills that are in no folder; a row's Path is the skill's number.
func Transient(skills []skill.Skill) (*Index, error) {
	var b partBuilder
	for i := range skills {
		b.add(&candidate{Path: strconv.Itoa(i)}, &skills[i], 0)
	}
	err := b.finish("")
	return &Index{manifest: manifest{Parts: b.parts}}, err
}

type partBuilder struct {
	indexer rank.Indexer
	rows    []Row
	parts   []*Part
	skipped []skipped
}

func (b *partBuilder) read(c Cache, next *candidate) {
	data, err := c.readMain(next)
	var parsed *skill.Skill
	if err == nil {
		// A skill that only lacks front matter comes back beside its error.
		parsed, err = skill.Parse(next.folder().describe(path.Base(next.main.Path)), data, c.Limits)
	}
	if parsed == nil {
		b.skipped = append(b.skipped, skipped{next.Path, warning(err), checksum(data)})
		return
	}
	b.add(next, parsed, checksum(data))
}

func (b *partBuilder) add(next *candidate, s *skill.Skill, sum uint64) {
	folder := filepath.Base(cmp.Or(next.folder().Dir, next.Path))
	card := rank.Card{Name: cmp.Or(s.Name, folder), Description: s.Description, Tags: s.Tags, Author: s.Author, Source: s.Source, Homepage: s.Homepage}
	key := cmp.Or(names.Folder(card.Name), names.Folder(folder), "skill")
	listing := next.listing(key)
	if len(card.Tags) == 0 {
		card.Tags = listing.Tags
	}
	category := Category(cmp.Or(listing.Category, s.Category, Uncategorized))
	if category != Uncategorized {
		card.Category = category
	}
	var described uint64
	if s.Description != "" {
		described = checksum([]byte(s.Description))
	}
	b.rows = append(b.rows, Row{
		Path: next.Path, Key: key, Category: category, Risk: cmp.Or(s.Risk, skill.RiskUnknown),
		Lengths: b.indexer.Index(card, s.Body), Sum: sum, Described: described, Listed: listingSum(listing),
	})
}

// finish turns the skills so far into a part: below dir if it can, else in memory.
func (b *partBuilder) finish(dir string) error {
	if len(b.rows) == 0 {
		return nil
	}
	part := b.write(dir)
	if part == nil {
		index, err := b.indexer.InMemory()
		if err != nil {
			return err
		}
		part = &Part{}
		part.use(&sharedIndex{Index: index})
	}
	part.Rows = b.rows
	b.parts = append(b.parts, part)
	b.indexer, b.rows = rank.Indexer{}, nil
	return nil
}

func (b *partBuilder) write(dir string) *Part {
	if dir == "" {
		return nil
	}
	part := &Part{File: partFile{Name: "part-" + strings.ToLower(rand.Text()[:12]) + ".zap"}}
	file := filepath.Join(dir, part.File.Name)
	index, err := b.indexer.Write(file)
	if err == nil {
		part.use(&sharedIndex{Index: index})
		err = part.File.seal(dir)
	}
	if err != nil {
		part.release()
		_ = os.Remove(file) // or the next publish takes it
		return nil
	}
	return part
}
