package source

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	maxFolders   = 500_000 // a git tree can name the same subtree without end
	maxDepth     = 64
	maxLinkHops  = 16
	maxPathBytes = 4096
)

// Why a path leads to nothing, worded to follow "a link that".
var (
	errLeaves  = errors.New("leaves the source")
	errMissing = errors.New("leads nowhere")
	errLoops   = errors.New("leads in a circle")
)

// Tree finds and reads the skills in a Store. It is safe for concurrent use.
type Tree struct {
	// Label names the source in messages.
	Label string
	// RootName is the top folder's name, where Label does not give it.
	RootName string

	store  Store
	root   Entry
	limits skill.Limits

	mu       sync.Mutex
	listings map[string][]Entry
	headers  map[string]*Skill
	// oversized holds the folders whose download was given up.
	oversized sync.Map
	// mounts holds the submodules that were opened or tried, by path. mu guards it.
	mounts     map[string]mount
	mounting   Once[struct{}]
	mountCount atomic.Int32
}

// NewTree reads store, whose top folder has the given id.
func NewTree(label string, store Store, rootID [20]byte, limits skill.Limits) *Tree {
	return &Tree{
		Label: label, store: store, root: Entry{Mode: fs.ModeDir, ID: rootID}, limits: limits.OrDefault(),
		listings: map[string][]Entry{}, headers: map[string]*Skill{}, mounts: map[string]mount{},
	}
}

// Root is the top folder.
func (t *Tree) Root() Entry { return t.root }

// list gives a folder's entries by name, without those that are never installed.
func (t *Tree) list(dir Entry) ([]Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if entries, ok := t.listings[dir.Path]; ok {
		return entries, nil
	}
	if len(t.listings) >= maxFolders {
		return nil, fault.New(fault.Invalid, "%s has more than %d folders", t.Label, maxFolders).WithHint("Name the skill's own folder.")
	}
	entries, err := t.store.List(dir)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return names.Ignored(e.Name) })
	for i := range entries {
		entries[i].Path = join(dir.Path, entries[i].Name)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	t.listings[dir.Path] = entries
	return entries, nil
}

// readWhole brings a small file into memory.
func (t *Tree) readWhole(file Entry, limit int64) ([]byte, error) {
	content, err := t.store.Read(file, limit)
	if err != nil {
		return nil, err
	}
	return skill.File{Path: file.Path, Content: content}.Bytes()
}

// join does not clean, so that a hostile name stays visible.
func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

func parent(file string) string { return file[:max(0, strings.LastIndexByte(file, '/'))] }

// within reports whether file is dir or lies below it.
func within(dir, file string) bool {
	return dir == "" || file == dir || strings.HasPrefix(file, dir+"/")
}

// resolve follows a path from the root, through links. If it meets a link or a
// submodule that is not fetched yet, it returns that and ErrNotFetched.
func (t *Tree) resolve(file string) (Entry, error) {
	trail, todo := []Entry{t.root}, strings.Split(file, "/")
	for hops := 0; len(todo) > 0; {
		name, here := todo[0], trail[len(trail)-1]
		todo = todo[1:]
		switch {
		case name == "" || name == ".":
			continue
		case !here.Mode.IsDir():
			return Entry{}, errMissing
		case name == ".." && len(trail) == 1:
			return Entry{}, errLeaves
		case name == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		entries, err := t.list(here)
		if err != nil {
			return Entry{}, err
		}
		i, found := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
		if !found {
			return Entry{}, errMissing
		}
		if entries[i].Mode == Submodule {
			if err := t.submoduleState(entries[i]); !errors.Is(err, ErrLeftOut) {
				return entries[i], err
			}
		}
		if entries[i].Mode != fs.ModeSymlink {
			trail = append(trail, entries[i])
			continue
		}
		hops++
		if hops > maxLinkHops {
			return Entry{}, errLoops
		}
		data, err := t.readWhole(entries[i], maxPathBytes)
		target := string(data)
		switch {
		case errors.Is(err, ErrTooLarge):
			return Entry{}, errMissing
		case err != nil:
			return entries[i], err
		case path.IsAbs(target), strings.Contains(target, `:\`), strings.Contains(target, ":/"):
			return Entry{}, errLeaves
		}
		todo = append(strings.Split(target, "/"), todo...)
	}
	return trail[len(trail)-1], nil
}

func leadsNowhere(err error) bool {
	return errors.Is(err, errLeaves) || errors.Is(err, errMissing) || errors.Is(err, errLoops)
}

// resolveAll is resolve for many paths, with one request for each level of links
// on the way. A path that leads nowhere gives the zero Entry.
func (t *Tree) resolveAll(ctx context.Context, paths ...string) ([]Entry, error) {
	entries := make([]Entry, len(paths))
	for range maxLinkHops + 1 {
		var links []Entry
		for i, file := range paths {
			switch entry, err := t.resolve(file); {
			case err == nil:
				entries[i] = entry
			case errors.Is(err, ErrNotFetched):
				links = append(links, entry)
			case !leadsNowhere(err) && !errors.Is(err, fs.ErrPermission) && !isMountError(err):
				return nil, err
			}
		}
		if len(links) == 0 {
			break
		}
		if err := t.prefetchSmall(ctx, links); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// prefetchSmall is for files that should each be no larger than a SKILL.md.
func (t *Tree) prefetchSmall(ctx context.Context, files []Entry) error {
	err := t.prefetch(ctx, files, t.limits.Bytes+int64(len(files))*t.limits.SkillFileBytes)
	if errors.Is(err, ErrTooLarge) {
		return TooLarge(t.Label, t.limits)
	}
	return err
}

// Folder finds the folder at a path. The path of a SKILL.md stands for its folder.
func (t *Tree) Folder(ctx context.Context, dir string) (Entry, bool, error) {
	found, err := t.resolveAll(ctx, dir, parent(dir))
	if err != nil {
		return Entry{}, false, err
	}
	if _, err := t.resolve(dir); isMountError(err) {
		return Entry{}, false, err
	}
	switch entry := found[0]; {
	case entry.Mode == Submodule, found[1].Mode == Submodule:
		return Entry{}, false, fault.New(fault.Invalid, "%s in %s is a git submodule that .gitmodules does not offer, or lies in one", dir, t.Label).
			WithHint("Install it from its own repository.")
	case entry.isFile() && strings.EqualFold(path.Base(dir), skill.FileName):
		return found[1], true, nil
	default:
		return entry, entry.Mode.IsDir(), nil
	}
}

// Around finds the folder that a file stands for: the skill that it is in, or else its own.
func (t *Tree) Around(ctx context.Context, file string) (Entry, bool, error) {
	paths := []string{file}
	for dir := file; dir != ""; {
		dir = parent(dir)
		paths = append(paths, dir)
	}
	found, err := t.resolveAll(ctx, paths...)
	if err != nil || !found[0].isFile() {
		return Entry{}, false, err
	}
	return found[1+max(0, slices.IndexFunc(found[1:], t.IsSkill))], true, nil
}

// mainFile finds a folder's SKILL.md, preferring the exact spelling.
func (t *Tree) mainFile(dir Entry) (Entry, bool) {
	entries, _ := t.list(dir)
	var main Entry
	for _, entry := range entries {
		if strings.EqualFold(entry.Name, skill.FileName) && !entry.Mode.IsDir() && main.Name != skill.FileName {
			main = entry
		}
	}
	return main, main.Name != ""
}

// IsSkill reports whether a folder has a SKILL.md.
func (t *Tree) IsSkill(dir Entry) bool {
	_, ok := t.mainFile(dir)
	return ok
}

// walk visits dir and the folders below it, down to depth levels and never through
// a link. visit says whether to go into a folder. One that cannot be read is passed over.
func (t *Tree) walk(ctx context.Context, dir Entry, depth int, visit func(Entry) bool) error {
	entries, err := t.list(dir)
	if errors.Is(err, fs.ErrPermission) && dir.Path != "" {
		return nil
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if !visit(dir) || depth == 0 {
		return nil
	}
	for _, entry := range entries {
		if entry.Mode.IsDir() && !unsafeName(entry.Name) {
			if err := t.walk(ctx, entry, depth-1, visit); err != nil {
				return err
			}
		}
	}
	return nil
}

// FilesAt reads the files at paths that start at dir. A path that leads to no file is left out.
func (t *Tree) FilesAt(ctx context.Context, dir string, paths []string) (files skill.Files, err error) {
	fromRoot := make([]string, len(paths))
	for i, name := range paths {
		fromRoot[i] = join(dir, name)
	}
	entries, err := t.fetchPaths(ctx, fromRoot)
	if err != nil {
		return nil, err
	}
	for i, entry := range entries {
		if !entry.isFile() {
			continue
		}
		content, err := t.store.Read(entry, t.limits.Bytes)
		if errors.Is(err, ErrTooLarge) {
			return nil, TooLarge(join(t.Label, entry.Path), t.limits)
		} else if err != nil {
			return nil, err
		}
		files = append(files, skill.File{Path: paths[i], Mode: 0o644, Content: content})
	}
	return files, nil
}

// fetchPaths makes the files that paths lead to readable. Check each with isFile.
func (t *Tree) fetchPaths(ctx context.Context, paths []string) ([]Entry, error) {
	entries, err := t.resolveAll(ctx, paths...)
	if err != nil {
		return nil, err
	}
	return entries, t.prefetchSmall(ctx, slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.isFile() }))
}
