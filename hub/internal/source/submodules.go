package source

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/internal/fault"
)

const (
	maxSubmodules      = 1000
	parallelSubmodules = 8
)

// Mounter is a Store that can open its Submodule entries.
type Mounter interface {
	// Mount makes the paths below a submodule readable. It gives the ID of that folder,
	// and the address of the repository and commit that it comes from.
	Mount(ctx context.Context, submodule Entry) (root [20]byte, origin string, err error)
}

// ErrLeftOut is the outcome of Mount for a submodule that git would not fetch either.
var ErrLeftOut = errors.New("the submodule has no URL, or is switched off")

// mount is a submodule that was opened, or why it could not be.
type mount struct {
	origin string
	err    error
}

// mountError is a submodule that cannot be read. It fails only the skills that need it.
type mountError struct{ error }

func (e mountError) Unwrap() error { return e.error }

func isMountError(err error) bool {
	_, ok := errors.AsType[mountError](err)
	return ok
}

// submoduleState gives ErrNotFetched for a Submodule entry that can still be opened, else ErrLeftOut or a mountError.
func (t *Tree) submoduleState(submodule Entry) error {
	if _, ok := t.store.(Mounter); !ok {
		return ErrLeftOut
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.mounts[submodule.Path].err; err != nil {
		return err
	}
	return ErrNotFetched
}

// prefetch is the store's, and also opens the submodules among the entries.
func (t *Tree) prefetch(ctx context.Context, entries []Entry, limit int64) error {
	var files, submodules []Entry
	for _, entry := range entries {
		if entry.Mode == Submodule {
			submodules = append(submodules, entry)
		} else {
			files = append(files, entry)
		}
	}
	if err := t.mountAll(ctx, submodules); err != nil {
		return err
	}
	return t.store.Prefetch(ctx, files, limit)
}

func (t *Tree) mountAll(ctx context.Context, submodules []Entry) error {
	var group errgroup.Group
	group.SetLimit(parallelSubmodules)
	for _, submodule := range submodules {
		group.Go(func() error {
			_, err := t.mounting.Do(ctx, submodule.Path, func() (struct{}, error) { return struct{}{}, t.mount(ctx, submodule) })
			return err
		})
	}
	return group.Wait()
}

// mount turns a submodule into a folder of its parent's listing, or records why not. It fails only when interrupted.
func (t *Tree) mount(ctx context.Context, submodule Entry) error {
	var root [20]byte
	var outcome mount
	if t.mountCount.Add(1) > maxSubmodules {
		outcome.err = fault.New(fault.Invalid, "there are more than %d submodules", maxSubmodules).WithHint("Install from the submodule's own repository.")
	} else {
		root, outcome.origin, outcome.err = t.store.(Mounter).Mount(ctx, submodule)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if outcome.err != nil && !errors.Is(outcome.err, ErrLeftOut) {
		cause := fault.From(outcome.err)
		outcome.err = mountError{fault.New(cause.Code, "the submodule %s of %s cannot be read: %s", shortened(submodule.Path), t.Label, cause.Message).WithHint("%s", cause.Hint)}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.mounts[submodule.Path] = outcome
	// Others may be reading the old listing.
	siblings := slices.Clone(t.listings[parent(submodule.Path)])
	if i := slices.Index(siblings, submodule); i >= 0 && outcome.err == nil {
		siblings[i].Mode, siblings[i].ID = fs.ModeDir, root
		t.listings[parent(submodule.Path)] = siblings
	}
	return nil
}

// submodulesBelow lists the submodules within depth levels that are not open. Those
// inside a skill are left to that skill's plan.
func (t *Tree) submodulesBelow(ctx context.Context, top Entry, depth int) (found []Entry, err error) {
	if _, ok := t.store.(Mounter); !ok || depth == 0 {
		return nil, nil
	}
	err = t.walk(ctx, top, depth-1, func(dir Entry) bool {
		if dir.Path != top.Path && t.IsSkill(dir) {
			return false
		}
		entries, _ := t.list(dir) // walk has read it
		for _, entry := range entries {
			if entry.Mode == Submodule && !unsafeName(entry.Name) {
				found = append(found, entry)
			}
		}
		return true
	})
	return found, err
}

func anySubmodule(Entry) bool { return true }

// openSubmodules opens the wanted submodules within depth levels, and then theirs. It reports whether there were any.
func (t *Tree) openSubmodules(ctx context.Context, top Entry, depth int, wanted func(Entry) bool) (opened bool, err error) {
	for {
		closed, err := t.submodulesBelow(ctx, top, depth)
		closed = slices.DeleteFunc(closed, func(submodule Entry) bool {
			return !wanted(submodule) || !errors.Is(t.submoduleState(submodule), ErrNotFetched)
		})
		if err != nil || len(closed) == 0 {
			return opened, err
		}
		if err := t.mountAll(ctx, closed); err != nil {
			return opened, err
		}
		opened = true
	}
}

// ClosedSubmodules gives the paths of the submodules below top that were not looked
// into, and the failures of those that could not be.
func (t *Tree) ClosedSubmodules(ctx context.Context, top Entry) (unopened []string, failures []error) {
	if t.IsSkill(top) {
		return nil, nil
	}
	closed, _ := t.submodulesBelow(ctx, top, maxDepth) // a folder that nobody asked for fails nothing
	for _, submodule := range closed {
		switch state := t.submoduleState(submodule); {
		case errors.Is(state, ErrNotFetched):
			unopened = append(unopened, submodule.Path)
		case !errors.Is(state, ErrLeftOut):
			failures = append(failures, state)
		}
	}
	return unopened, failures
}

// origins names the submodules that files lie in, at any level.
func (t *Tree) origins(files []Entry) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := map[string]bool{}
	for i := 0; i < len(files) && len(t.mounts) > 0; i++ {
		for dir := parent(files[i].Path); dir != ""; dir = parent(dir) {
			if origin := t.mounts[dir].origin; origin != "" {
				found[origin] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Named finds, for each name, the skills below top that bear it. It opens a submodule
// of that name, and the others only for a name that is nowhere else.
func (t *Tree) Named(ctx context.Context, top Entry, wanted []string) ([][]*Skill, error) {
	_, err := t.openSubmodules(ctx, top, maxDepth, func(submodule Entry) bool {
		return slices.ContainsFunc(wanted, func(name string) bool { return strings.EqualFold(name, submodule.Name) })
	})
	if err != nil {
		return nil, err
	}
	matches, err := t.named(ctx, top, wanted)
	if err != nil || !slices.ContainsFunc(matches, func(found []*Skill) bool { return len(found) == 0 }) {
		return matches, err
	}
	if opened, err := t.openSubmodules(ctx, top, maxDepth, anySubmodule); err != nil || !opened {
		return matches, err
	}
	return t.named(ctx, top, wanted)
}
