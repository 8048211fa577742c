package source

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Skill is a skill in a tree.
type Skill struct {
	Dir Entry
	// Name is safe for a folder. It comes from Dir if the front matter has none.
	Name string
	// Parsed has no Body, which can be large. It may be set beside an Err that wraps skill.ErrIncomplete.
	Parsed   *skill.Skill
	Warnings []string
	Err      error

	// Load sets these. Borrows says that a link brought in files from outside Dir.
	Files   skill.Files
	Borrows bool
	// Origins are the addresses of the submodules that files came from.
	Origins []string

	// outward are the paths in SKILL.md that lead out of Dir.
	outward []string
}

// Load reads whole skills, with one request for all their files.
func (t *Tree) Load(ctx context.Context, dirs []Entry) ([]*Skill, error) {
	plans, err := t.fetch(ctx, dirs)
	if err != nil {
		return nil, err
	}
	skills, err := t.Headers(ctx, dirs)
	if err != nil {
		return nil, err
	}
	return skills, EachIndex(ctx, len(dirs), func(i int) {
		s := *skills[i]
		skills[i] = &s
		s.Borrows = plans[i].borrows
		s.Warnings = slices.Concat(s.Warnings, plans[i].warnings)
		if s.Err != nil && !errors.Is(s.Err, skill.ErrIncomplete) {
			return
		}
		if err := t.read(&s, plans[i]); err != nil {
			s.Err = err
		}
	})
}

// fetch plans each skill and makes its files readable. A link's target is known
// only once the link is fetched, so a skill with links is planned again.
// The files in beside come in the same request, unless it has to be split.
func (t *Tree) fetch(ctx context.Context, dirs []Entry, beside ...Entry) ([]*plan, error) {
	plans := make([]*plan, len(dirs))
	for range maxDepth {
		wanted := slices.Clone(beside)
		pending := false
		for i, dir := range dirs {
			if plans[i] != nil && len(plans[i].links) == 0 {
				continue
			}
			plans[i] = t.plan(dir)
			if plans[i].err == nil {
				wanted = append(append(wanted, plans[i].links...), plans[i].entries...)
				pending = pending || len(plans[i].links) > 0
			}
		}
		err := t.prefetch(ctx, wanted, int64(len(dirs))*t.limits.Bytes+int64(len(beside))*t.limits.SkillFileBytes)
		if errors.Is(err, ErrTooLarge) {
			return t.fetchApart(ctx, dirs)
		}
		if err != nil || !pending {
			return plans, err
		}
	}
	return nil, fault.New(fault.Invalid, "the links in %s are nested too deeply", t.Label).WithHint("Replace them with the files they lead to.")
}

// fetchApart finds the skills that are too large by halving, so that the others still arrive.
func (t *Tree) fetchApart(ctx context.Context, dirs []Entry) ([]*plan, error) {
	if len(dirs) == 1 {
		t.oversized.Store(dirs[0].Path, true)
		return []*plan{t.plan(dirs[0])}, nil
	}
	first, err := t.fetch(ctx, dirs[:len(dirs)/2])
	if err != nil {
		return nil, err
	}
	second, err := t.fetch(ctx, dirs[len(dirs)/2:])
	return append(first, second...), err
}

func (t *Tree) read(s *Skill, p *plan) error {
	if p.err != nil {
		return p.err
	}
	files, room := make(skill.Files, len(p.entries)), t.limits.Bytes
	for i, entry := range p.entries {
		content, err := t.store.Read(entry, room)
		if errors.Is(err, ErrTooLarge) {
			return TooLarge(join(t.Label, s.Dir.Path), t.limits)
		} else if err != nil {
			return err
		}
		if isLFSPointer(content) {
			s.Warnings = append(s.Warnings, entry.Path+" is a Git LFS pointer, not the file it stands for; install from a checkout to get that")
		}
		files[i] = skill.File{Path: p.paths[i], Mode: entry.Mode, Content: content}
		room -= content.Size()
	}
	slices.SortFunc(files, func(a, b skill.File) int { return strings.Compare(a.Path, b.Path) })
	s.Files, s.Origins = files, t.origins(p.entries)
	return nil
}

// Outline gives the paths of a skill's files, and their size if it is known, with no download.
func (t *Tree) Outline(dir Entry) (paths []string, size int64) {
	p := t.plan(dir)
	return slices.Sorted(slices.Values(p.paths)), p.size
}

func isLFSPointer(content skill.Content) bool {
	const start = "version https://git-lfs.github.com/spec/"
	if content.Size() >= 1024 {
		return false
	}
	head := make([]byte, len(start))
	n, _ := content.ReadAt(head, 0) // a failure shows when the file is written
	return string(head[:n]) == start
}

// TooLarge refuses something that is over the limit of bytes.
func TooLarge(what string, limits skill.Limits) error {
	return fault.New(fault.Invalid, "%s is larger than %s, the limit for a skill", what, humanize.IBytes(uint64(limits.Bytes))).
		WithHint("If you trust it, raise limits.max_bytes in config.json.")
}

// TooMany refuses something that is over the limit of files.
func TooMany(what string, limits skill.Limits) error {
	return fault.New(fault.Invalid, "%s has more than %s files, the limit for a skill", what, humanize.Comma(int64(limits.Files))).
		WithHint("If you trust it, raise limits.max_files in config.json.")
}

// EachIndex spreads work over the processors.
func EachIndex(ctx context.Context, count int, work func(int)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			if ctx.Err() == nil {
				work(i)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// Prefetch gets the files of skills that are likely to be loaded, so that reading
// their headers first costs no request of its own.
func (t *Tree) Prefetch(ctx context.Context, dirs []Entry) error {
	_, err := t.fetch(ctx, dirs)
	return err
}
