// Package registry finds skills: it keeps a bleve index of any number of
// sources, ranks them with BM25, and gives each skill a slug and a category.
package registry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"sync"

	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry/internal/postings"
	"github.com/skillctl/skillctl/registry/internal/store"
)

// Options say where indexes are kept.
type Options struct {
	// CacheDir may be shared by many processes, copied elsewhere, or deleted at
	// any time. If it is empty or read-only, new work is kept in memory.
	CacheDir string
	// SkipDir is a folder that no search of a tree enters.
	SkipDir string
	Limits  skill.Limits
	// Progress is called while many skills are indexed, from several goroutines.
	Progress func(done, total int)
}

// Source is a tree that is searched for skills (Dir), or a list of them (Folders).
type Source struct {
	// Name tells the sources of one registry apart, in entries and in slugs.
	Name string
	// CacheKey names the source's index. The default is Dir; set it to use the
	// index with the tree at another path.
	CacheKey string
	// Dir is absolute.
	Dir string
	// Version, if set, promises that Dir changes only when Version does, so that
	// no file is looked at until then.
	Version string
	// Files, if set with a Version, gives every SKILL.md and CATALOG.md of Dir: its path there, with
	// slashes, and its SHA-256. A new Version then opens only the skills that differ. If it gives
	// no skill, Dir is searched as usual.
	Files   iter.Seq2[string, [sha256.Size]byte]
	Folders []Folder
	// Withholds, if set, keeps the skills at some paths of Dir out of every answer.
	// It is asked again only when the tree or WithholdsVersion changes.
	Withholds        func(path string) bool
	WithholdsVersion string
}

// Folder is one listed skill. Its name is its slug, even if a tree has a skill of that name.
type Folder struct {
	Name string
	// Dir is the absolute folder; FS stands in where there is none.
	Dir string
	FS  fs.FS
	// Hidden keeps the skill out of every answer.
	Hidden bool
	// Origin is the skill of a tree that this one is a copy of, if any. The copy
	// answers in its place, under its category and also under its slug.
	Origin Place
}

// Place identifies a skill: a source's name, and a folder in it, with slashes.
type Place struct{ Source, Path string }

func (s Source) cacheKey() string { return cmp.Or(s.CacheKey, s.Dir, s.Name) }

func (s Source) stored() store.Source {
	stored := store.Source{Key: s.cacheKey(), Dir: s.Dir, Version: s.Version}
	if s.Version != "" {
		stored.Files = s.Files
	}
	for _, folder := range s.Folders {
		stored.Folders = append(stored.Folders, store.Folder{Path: folder.Name, Dir: folder.Dir, FS: folder.FS})
	}
	return stored
}

// Registry is safe for concurrent use. While Refresh builds, the other methods
// answer from the state before it.
type Registry struct {
	cache store.Cache
	// refreshing admits one builder; swapping keeps a view open while it is read.
	refreshing sync.Mutex
	swapping   sync.RWMutex
	view       *view
}

// New returns a registry with no sources. It touches no file.
func New(options Options) *Registry {
	return &Registry{
		cache: store.Cache{Dir: options.CacheDir, Skip: options.SkipDir, Limits: options.Limits.OrDefault(), Progress: options.Progress},
		view:  newView(nil, nil),
	}
}

// Summary describes one source after a refresh.
type Summary struct {
	Source string
	// Skills is how many can be found, and Indexed how many this refresh had to read.
	Skills, Indexed int
	// Warnings name each file that was skipped, with the reason.
	Warnings []string
}

// Refresh makes sources the registry's content. It indexes only what changed,
// and repairs a damaged index. After an error, the content is as it was.
func (r *Registry) Refresh(ctx context.Context, sources ...Source) ([]Summary, error) {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	return r.replace(sources, func(source Source) (*store.Index, error) {
		return r.cache.Refresh(ctx, source.stored(), r.view.indexOf(source))
	})
}

func (r *Registry) replace(sources []Source, index func(Source) (*store.Index, error)) ([]Summary, error) {
	old, indexes := r.view, make([]*store.Index, len(sources))
	for i, source := range sources {
		var err error
		if indexes[i], err = index(source); err != nil {
			closeExcept(indexes, old.indexes)
			return nil, err
		}
	}
	next := old
	if !old.shows(sources, indexes) {
		next = newView(sources, indexes)
		r.swapping.Lock()
		r.view = next
		r.swapping.Unlock()
		closeExcept(old.indexes, indexes)
	}
	summaries := make([]Summary, len(sources))
	for i, x := range indexes {
		summaries[i] = Summary{Source: sources[i].Name, Skills: next.counts[i], Warnings: x.Warnings()}
		if !slices.Contains(old.indexes, x) {
			summaries[i].Indexed = x.Indexed
		}
	}
	return summaries, nil
}

func closeExcept(indexes, kept []*store.Index) {
	for _, x := range indexes {
		if !slices.Contains(kept, x) {
			x.Close()
		}
	}
}

// Forget deletes the index of a source that is no longer wanted.
func (r *Registry) Forget(source Source) error { return r.cache.Forget(source.cacheKey()) }

// Close releases the indexes, and leaves the registry empty.
func (r *Registry) Close() { _, _ = r.Refresh(context.Background()) } // no source, so nothing can fail

// answer runs read on the current view. If it meets damage, the indexes are
// built again and read has a second try.
func answer[T any](ctx context.Context, r *Registry, read func(*view) (T, error)) (T, error) {
	var used *view
	try := func() (T, error) {
		r.swapping.RLock()
		defer r.swapping.RUnlock()
		used = r.view
		return read(used)
	}
	value, err := try()
	if !errors.Is(err, postings.ErrDamaged) {
		return value, err
	}
	if err := r.repair(ctx, used); err != nil {
		return value, err
	}
	return try()
}

func (r *Registry) repair(ctx context.Context, damaged *view) error {
	r.refreshing.Lock()
	defer r.refreshing.Unlock()
	if r.view != damaged {
		return nil
	}
	_, err := r.replace(damaged.sources, func(source Source) (*store.Index, error) { return r.cache.Rebuild(ctx, source.stored()) })
	return err
}
