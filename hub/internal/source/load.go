package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/spool"
	"github.com/skillctl/skillctl/internal/format/names"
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
}

// Headers reads only the SKILL.md of each folder.
func (t *Tree) Headers(ctx context.Context, dirs []Entry) ([]*Skill, error) {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		main, _ := t.mainFile(dir)
		paths[i] = main.Path
	}
	files, err := t.fetchPaths(ctx, paths)
	if err != nil {
		return nil, err
	}
	skills := make([]*Skill, len(dirs))
	return skills, eachIndex(ctx, len(dirs), func(i int) { skills[i] = t.header(dirs[i], paths[i], files[i]) })
}

func (t *Tree) header(dir Entry, name string, file Entry) *Skill {
	t.mu.Lock()
	s := t.headers[dir.Path]
	t.mu.Unlock()
	if s != nil {
		return s
	}
	s = &Skill{Dir: dir, Name: names.Folder(path.Base(strings.ReplaceAll(join(t.Label, dir.Path), `\`, "/")))}
	if !file.isFile() {
		s.Err = fault.New(fault.Invalid, "%s in %s is not a regular file, or is a link that leaves the source", name, t.Label).
			WithHint("Put the file itself in the skill's folder.")
	} else {
		s.Err = t.parse(s, name, file)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.headers[dir.Path] = s
	return s
}

func (t *Tree) parse(s *Skill, name string, file Entry) error {
	content, err := t.store.Read(file, t.limits.SkillFileBytes)
	if errors.Is(err, ErrTooLarge) {
		return fault.New(fault.Invalid, "%s in %s is larger than %s", name, t.Label, humanize.IBytes(uint64(t.limits.SkillFileBytes))).
			WithHint("Move detail into references/, or raise limits.max_skill_md_bytes in config.json.")
	} else if err != nil {
		return err
	}
	if isLFSPointer(content) {
		return fault.New(fault.Invalid, "%s in %s is a Git LFS pointer", name, t.Label).WithHint("Install from a checkout that has the real files.")
	}
	done := spool.TakeTurn(content.Size())
	defer done()
	data, err := skill.File{Path: name, Content: content}.Bytes()
	if err != nil {
		return err
	}
	s.Parsed, err = skill.Parse(name, data, t.limits)
	if s.Parsed == nil {
		return err
	}
	s.Parsed.Body = ""
	if folder := names.Folder(s.Parsed.Name); folder != "" {
		s.Name = folder
	} else if err == nil {
		return fault.New(fault.Invalid, "%s: the name %q has no letter or digit", name, s.Parsed.Name).WithHint("Give the skill a name that can be a folder's.")
	}
	if path.Base(name) != skill.FileName {
		s.Warnings = append(s.Warnings, Respelled(name))
	}
	for _, warning := range s.Parsed.Warnings {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s", name, warning.Line, warning.Message))
	}
	return err
}

// Respelled is the warning for a main file that had another name.
func Respelled(name string) string {
	return name + " is installed as " + skill.FileName + ", the only spelling that agents read"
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
	return skills, eachIndex(ctx, len(dirs), func(i int) {
		s := *skills[i]
		skills[i], s.Borrows = &s, plans[i].borrows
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
func (t *Tree) fetch(ctx context.Context, dirs []Entry) ([]*plan, error) {
	plans := make([]*plan, len(dirs))
	for range maxDepth {
		var wanted []Entry
		pending := false
		for i, dir := range dirs {
			if plans[i] != nil && len(plans[i].links) == 0 {
				continue
			}
			if plans[i] = t.plan(dir); plans[i].err == nil {
				wanted = append(append(wanted, plans[i].links...), plans[i].entries...)
				pending = pending || len(plans[i].links) > 0
			}
		}
		err := t.store.Prefetch(ctx, wanted, int64(len(dirs))*t.limits.Bytes)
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
	s.Files = files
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

// eachIndex spreads work over the processors.
func eachIndex(ctx context.Context, count int, work func(int)) error {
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

// KnownNames names each skill by its front matter if that has been read, else by its folder.
func (t *Tree) KnownNames(dirs []Entry) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := make([]string, len(dirs))
	for i, dir := range dirs {
		if known[i] = path.Base(join(t.Label, dir.Path)); t.headers[dir.Path] != nil {
			known[i] = t.headers[dir.Path].Name
		}
	}
	return known
}
