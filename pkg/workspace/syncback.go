package workspace

import (
	"cmp"
	"context"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
)

// SyncBack carries edits made in an active copy, or in an agent's copy, back to the
// customized tier; an edited builtin becomes an override. With no names it looks at
// every skill. Force lets the copy win over a change in the customized tier.
func (w *Workspace) SyncBack(ctx context.Context, force bool, names ...string) (Report, error) {
	return w.change(ctx, "sync --from active", func(v *view) (wish, error) {
		return wish{tasks: v.eachTracked(names, func(name string) (intent, error) { return v.carryBack(name, force) })}, nil
	})
}

func (v *view) carryBack(name string, force bool) (intent, error) {
	in, p, err := v.inspect(name)
	if err != nil {
		return in, err
	}
	copies, err := p.editedCopies()
	if err != nil || len(copies) == 0 {
		return in, cmp.Or(err, errAlreadySo)
	}
	first := copies[0]
	conflict := func(other string) *fault.Error {
		return fault.New(fault.Conflict, "%s has different edits in %s and in %s", name, first.folder.at(name), other)
	}
	for _, other := range copies[1:] {
		if other.tree.Digest() != first.tree.Digest() {
			return in, conflict(other.folder.at(name)).
				WithHint("See them with `skillctl diff %s`. Bring both into one copy, delete the other, and run this again.", name)
		}
	}
	if v.customized.isLink(name) {
		return in, fault.New(fault.Conflict, "%s is linked to a folder of yours, which skillctl does not write to", name).
			WithHint("Copy your edits from %s to that folder, then run `skillctl sync %s --force`.", first.folder.at(name), name)
	}
	if copied := p.wrote(first.folder); p.inTier() && !force && p.tierDigest != copied {
		if known := copied != "" && copied != wroteLink; known || p.tierDigest != p.baseDigest() {
			return in, conflict(v.customized.at(name)).
				WithHint("See them with `skillctl diff %s`. Bring both into the copy, then let it win with --force.", name)
		}
	}
	in.action, in.absorb, in.message = ActionUpdate, first.folder, "edits carried back from "+first.folder.at(name)
	return in, nil
}

// inspect reads a tracked skill as it is, planning nothing.
func (v *view) inspect(name string) (intent, *planner, error) {
	in, err := v.keep(name)
	if err != nil {
		return in, nil, err
	}
	p := v.newPlanner(name, in, wish{})
	if err := p.readTier(); err != nil {
		return in, nil, err
	}
	return in, p, p.planBuiltin(false)
}

type editedCopy struct {
	folder *folder
	tree   disk.Tree
}

func (p *planner) editedCopies() (copies []editedCopy, err error) {
	var audience []string
	for _, f := range p.view.placements() {
		if !f.entries[p.name].IsDir() || f.at(p.name) == p.origin() {
			continue
		}
		if audience == nil {
			audience = p.view.seenBy(p.name, p.intent.entry, p.settings)
		}
		if !p.ownsCopy(f, f == p.view.active || p.view.serves(f, audience)) {
			continue
		}
		tree, err := p.view.scan(f, p.name)
		if err != nil {
			return nil, err
		}
		if !p.copyIsClean(tree.Digest(), p.wrote(f)) {
			copies = append(copies, editedCopy{f, tree})
		}
	}
	return copies, nil
}
