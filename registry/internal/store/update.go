package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/files/stamp"
	"github.com/skillctl/skillctl/registry/internal/catalogmd"
)

const (
	// maxPartRows and maxBuilders bound the memory that indexing takes.
	maxPartRows = 1024
	maxBuilders = 4
	// Edits leave small parts behind; once there are maxSmallParts, they are built as one.
	smallPartRows = 128
	maxSmallParts = 4
)

// difference sorts the skills on disk by what an index knows of them.
type difference struct {
	same    map[string]*candidate
	changed []*candidate
}

func (c Cache) compare(base *Index, found *scan) difference {
	if base.Limits != c.Limits {
		return difference{changed: found.candidates}
	}
	diff := difference{same: make(map[string]*candidate, len(found.candidates))}
	stamps := make(map[string]stamp.Stamp, len(base.Watched))
	rows := make(map[string]*Row, len(found.candidates))
	for _, path := range base.Watched {
		stamps[path.Path] = path.Stamp
	}
	for _, part := range base.Parts {
		for i := range part.Rows {
			if row := &part.Rows[i]; !row.Dead {
				rows[row.Path] = row
			}
		}
	}
	for _, bad := range base.Skipped {
		rows[bad.Path] = &Row{Sum: bad.Sum, Dead: true}
	}
	for _, next := range found.candidates {
		row := rows[next.Path]
		same := row != nil && (row.Dead || row.Listed == listingSum(next.listing(row.Key)))
		if same && !next.main.Stamp.Matches(stamps[next.main.Path]) {
			same = c.sumOf(next) == row.Sum
		}
		if same {
			diff.same[next.Path] = next
		} else {
			diff.changed = append(diff.changed, next)
		}
	}
	return diff
}

func (c Cache) sumOf(next *candidate) uint64 {
	if next.sum != 0 {
		return next.sum
	}
	data, _ := c.readMain(next) // a file that cannot be read has the sum of no bytes
	return checksum(data)
}

func (c Cache) readMain(next *candidate) ([]byte, error) {
	return next.folder().read(path.Base(next.main.Path), c.Limits.SkillFileBytes)
}

func checksum(data []byte) uint64 { return shortened(sha256.Sum256(data)) }

func shortened(sum [sha256.Size]byte) uint64 { return binary.BigEndian.Uint64(sum[:]) }

func listingSum(listing catalogmd.Listing) uint64 {
	if listing.Category == "" {
		return 0
	}
	return checksum([]byte(listing.Category + "\n" + strings.Join(listing.Tags, "\n")))
}

// update indexes what base lacks. With a dir, it publishes the result there.
func (c Cache) update(ctx context.Context, source Source, base *Index, dir string) (*Index, error) {
	found, err := scanSource(ctx, source, c.Skip)
	if err != nil {
		return nil, err
	}
	diff := c.compare(base, found)
	x := &Index{manifest: manifest{ID: rand.Text(), Version: source.Version, Limits: c.Limits, Unreadable: found.warnings}}
	if source.Version == "" {
		x.Watched = found.watched
	}
	for _, bad := range base.Skipped {
		if _, same := diff.same[bad.Path]; same {
			x.Skipped = append(x.Skipped, bad)
		}
	}
	pending := slices.Concat(diff.changed, x.keepParts(base, diff.same))
	x.Indexed = len(pending)
	if err := c.build(ctx, x, pending, dir); err != nil {
		x.Close()
		return nil, err
	}
	slices.SortFunc(x.Skipped, func(a, b skipped) int { return strings.Compare(a.Path, b.Path) })
	if dir != "" && !slices.ContainsFunc(x.Parts, func(p *Part) bool { return p.File.Name == "" }) {
		_ = x.publish(dir) // the index is a cache: failing to keep it only costs time
	}
	return x, nil
}

// keepParts takes over base's parts, and returns the skills of those that are
// better built again: the mostly dead, and the small once they are many.
func (x *Index) keepParts(base *Index, same map[string]*candidate) (again []*candidate) {
	small := 0
	for _, part := range base.Parts {
		if len(part.Rows) < smallPartRows {
			small++
		}
	}
	for _, old := range base.Parts {
		part := &Part{File: old.File, Rows: slices.Clone(old.Rows)}
		var live []*candidate
		for i, row := range part.Rows {
			if kept, ok := same[row.Path]; ok && !row.Dead {
				live = append(live, kept)
			} else {
				part.Rows[i].Dead = true
			}
		}
		if 2*len(live) < len(part.Rows) || small >= maxSmallParts && len(part.Rows) < smallPartRows {
			again = append(again, live...)
			continue
		}
		part.use(old.shared)
		x.Parts = append(x.Parts, part)
	}
	return again
}

// build adds parts of equal size to x, so that every core has the same work.
func (c Cache) build(ctx context.Context, x *Index, pending []*candidate, dir string) error {
	builders := min(runtime.GOMAXPROCS(0), maxBuilders, 1+len(pending)/(2*smallPartRows))
	count := builders * ((len(pending) + builders*maxPartRows - 1) / (builders * maxPartRows))
	built := make([]partBuilder, count)
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(builders)
	for n := range built {
		group.Go(func() error {
			b := &built[n]
			for i := n; i < len(pending) && ctx.Err() == nil; i += count {
				b.read(c, pending[i])
				if b.indexer.Terms() > maxPartTerms {
					if err := b.finish(dir); err != nil {
						return err
					}
				}
				if read := done.Add(1); read%100 == 0 && c.Progress != nil {
					c.Progress(int(read), len(pending))
				}
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return b.finish(dir)
		})
	}
	err := group.Wait()
	for _, b := range built {
		x.Parts = append(x.Parts, b.parts...)
		x.Skipped = append(x.Skipped, b.skipped...)
		for _, part := range b.parts {
			if err != nil && part.File.Name != "" {
				_ = os.Remove(filepath.Join(dir, part.File.Name)) // if this fails, the next publish deletes it
			}
		}
	}
	return err
}
