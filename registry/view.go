package registry

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/rank"
	"github.com/skillctl/skillctl/registry/internal/store"
)

// Entry is one indexed skill. All of its text is untrusted.
type Entry struct {
	// Slug is the skill's name, with a suffix if others share it. The form with
	// the suffix depends only on its Place, and always finds the skill.
	Slug        string
	Name        string
	Description string
	// Category is in lower case, and "uncategorized" if the skill has none.
	Category string
	Tags     []string
	Risk     skill.Risk
	Credits  Credits
	Place
	// Dir is the absolute folder; where that is "", FS has the files.
	Dir string
	FS  fs.FS
}

// Credits are what a skill's front matter says of where it comes from.
type Credits struct{ Author, Source, Homepage string }

// view is the indexes of all sources at one moment, with their documents in one sequence.
type view struct {
	sources []Source
	indexes []*store.Index
	counts  []int
	corpus  rank.Corpus
	docs    []doc
	// indexed is the number of documents that come before any candidates.
	indexed int
	// copies holds the document that answers for each origin.
	copies map[Place]int
	// ordered lists the visible documents by name.
	ordered func() []int
}

type doc struct {
	*store.Row
	// folder is set for a listed skill.
	folder *Folder
	source int32
	hidden bool
}

func newView(sources []Source, indexes []*store.Index) *view {
	v := &view{copies: map[Place]int{}}
	for _, x := range indexes {
		for _, part := range x.Parts {
			v.indexed += len(part.Rows)
		}
	}
	v.docs = make([]doc, 0, v.indexed)
	v.corpus.Grow(v.indexed)
	for _, source := range sources {
		for _, folder := range source.Folders {
			if folder.Origin != (Place{}) {
				v.copies[folder.Origin] = -1
			}
		}
	}
	for i, source := range sources {
		v.add(source, indexes[i])
	}
	v.linkCopies()
	v.ordered = sync.OnceValue(func() (visible []int) {
		for n, d := range v.docs {
			if !d.hidden {
				visible = append(visible, n)
			}
		}
		slices.SortFunc(visible, v.byName)
		return visible
	})
	return v
}

func (v *view) add(source Source, x *store.Index) {
	source.Folders = slices.Clone(source.Folders)
	folders := make(map[string]*Folder, len(source.Folders))
	for i, folder := range source.Folders {
		folders[folder.Name] = &source.Folders[i]
	}
	count := 0
	for _, part := range x.Parts {
		ranked := make([]rank.Doc, len(part.Rows))
		for n := range part.Rows {
			row := &part.Rows[n]
			folder := folders[row.Path]
			_, copied := v.copies[Place{source.Name, row.Path}]
			hidden := row.Dead || copied || folder != nil && folder.Hidden || source.Withholds != nil && source.Withholds(row.Path)
			if !hidden || copied && !row.Dead {
				count++
			}
			v.docs = append(v.docs, doc{row, folder, int32(len(v.sources)), hidden})
			ranked[n] = rank.Doc{Lengths: row.Lengths, Hidden: hidden}
		}
		v.corpus.Add(part.Postings(), ranked)
	}
	v.sources, v.indexes, v.counts = append(v.sources, source), append(v.indexes, x), append(v.counts, count)
}

func (v *view) place(n int) Place { return Place{v.sources[v.docs[n].source].Name, v.docs[n].Path} }

func (v *view) linkCopies() {
	for n := range v.docs {
		if d := &v.docs[n]; !d.hidden && d.folder != nil && d.folder.Origin != (Place{}) {
			v.copies[d.folder.Origin] = n
		}
	}
	for n := 0; n < len(v.docs) && len(v.copies) > 0; n++ {
		if copied, ok := v.copies[v.place(n)]; ok && copied >= 0 && !v.docs[n].Dead {
			row := *v.docs[copied].Row
			row.Category, v.docs[copied].Row = v.docs[n].Category, &row
		}
	}
}

func (v *view) indexOf(source Source) *store.Index {
	for i, known := range v.sources {
		if known.cacheKey() == source.cacheKey() {
			return v.indexes[i]
		}
	}
	return nil
}

// shows reports whether v is still up to date for these arguments.
func (v *view) shows(sources []Source, indexes []*store.Index) bool {
	return slices.Equal(v.indexes, indexes) && slices.EqualFunc(v.sources, sources, func(a, b Source) bool {
		return a.Name == b.Name && a.Dir == b.Dir && a.WithholdsVersion == b.WithholdsVersion && slices.EqualFunc(a.Folders, b.Folders, func(a, b Folder) bool {
			return a.Name == b.Name && a.Dir == b.Dir && a.Hidden == b.Hidden && a.Origin == b.Origin
		})
	})
}

// byName is a total order that does not depend on how the index was built.
func (v *view) byName(a, b int) int {
	x, y := &v.docs[a], &v.docs[b]
	if order := cmp.Compare(x.name(), y.name()); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(x.source, y.source), cmp.Compare(x.Path, y.Path))
}

func (v *view) entries(numbers []int) ([]Entry, error) {
	entries, slugs := make([]Entry, len(numbers)), v.slugs(numbers)
	for i, n := range numbers {
		d := v.docs[n]
		card, err := v.corpus.Card(n)
		if err != nil {
			return nil, err
		}
		source := v.sources[d.source]
		entries[i] = Entry{
			Slug: slugs[i], Name: card.Name, Description: card.Description, Category: d.Category, Tags: card.Tags, Risk: d.Risk,
			Credits: Credits{Author: card.Author, Source: card.Source, Homepage: card.Homepage}, Place: v.place(n),
		}
		if d.folder != nil {
			entries[i].Dir, entries[i].FS = d.folder.Dir, d.folder.FS
		} else if source.Dir != "" {
			entries[i].Dir = filepath.Join(source.Dir, d.Path)
		}
	}
	return entries, nil
}
