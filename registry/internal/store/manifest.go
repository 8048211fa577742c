package store

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/postings"
	"github.com/skillctl/skillctl/registry/internal/rank"
)

const (
	// Raise the number with any change to the manifest or to what is indexed.
	manifestName = "manifest-10"
	lockName     = "lock"
)

type manifest struct {
	// ID is new for every state.
	ID      string
	Version string
	Limits  skill.Limits
	Parts   []*Part
	Skipped []skipped
	// Unreadable warns of folders and catalog files.
	Unreadable []string
	// Watched is empty for a source with a Version. Such a source is seldom checked, and then by its content.
	Watched []stamp.Watched
}

// Part is one bleve index, with a row for each of its documents.
type Part struct {
	// File has no name for a part in memory.
	File   partFile
	Rows   []Row
	shared *sharedIndex
}

// Row is what filters, scores and the check for changes need of a skill.
type Row struct {
	// Path is the skill's folder within its source, and Key its name made safe for one.
	Path, Key string
	Category  string
	Risk      skill.Risk
	Lengths   rank.Lengths
	// Sum and Listed are checksums of SKILL.md and of the skill's line in a CATALOG.md.
	Sum, Listed uint64
	// Described is a checksum of the description, or 0 if there is none.
	Described uint64
	Dead      bool
}

type skipped struct {
	Path, Warning string
	Sum           uint64
}

type sharedIndex struct {
	*postings.Index
	users atomic.Int32
}

// Postings is the part's open index.
func (p *Part) Postings() *postings.Index { return p.shared.Index }

func (p *Part) use(shared *sharedIndex) {
	p.shared = shared
	shared.users.Add(1)
}

func (p *Part) release() {
	if p != nil && p.shared != nil && p.shared.users.Add(-1) == 0 {
		_ = p.shared.Close() // nothing was written
	}
}

// load opens the published index, sharing the parts that open has. One that
// is missing or damaged gives an empty index.
func (c Cache) load(key string, open *Index) *Index {
	dir, x := c.folder(key), &Index{}
	if c.Dir == "" {
		return x
	}
	var err error
	if x.manifest, err = readManifest(filepath.Join(dir, manifestName)); err != nil {
		return &Index{}
	}
	var group errgroup.Group
	for _, part := range x.Parts {
		group.Go(func() error { return part.open(dir, open) })
	}
	if group.Wait() != nil {
		x.Close()
		return &Index{}
	}
	return x
}

func (p *Part) open(dir string, open *Index) error {
	if !p.File.intact(dir) {
		return postings.ErrDamaged
	}
	if open != nil {
		if i := slices.IndexFunc(open.Parts, func(other *Part) bool { return other.File.Name == p.File.Name }); i >= 0 {
			p.use(open.Parts[i].shared)
			return nil
		}
	}
	index, err := postings.Open(filepath.Join(dir, p.File.Name))
	if err == nil {
		p.use(&sharedIndex{Index: index})
	}
	return err
}

// publish replaces the manifest, then deletes all that it does not name. A
// reader that loses a part this way waits for the lock and loads again.
func (m *manifest) publish(dir string) error {
	if err := m.save(filepath.Join(dir, manifestName)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if name != manifestName && name != lockName && !slices.ContainsFunc(m.Parts, func(p *Part) bool { return p.File.Name == name }) {
			_ = os.RemoveAll(filepath.Join(dir, name)) // Windows keeps a part that is open; the next run takes it
		}
	}
	return err
}
