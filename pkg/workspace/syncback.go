package workspace

import (
	"cmp"
	"context"

	"github.com/skillctl/skillctl/internal/fault"
)

// SyncBack carries edits made in an active copy, or in an agent's copy, back to the
// customized tier; an edited builtin becomes an override. With no names it looks at
// every skill. Force lets the copy win over a change in the customized tier.
func (w *Workspace) SyncBack(ctx context.Context, force bool, names ...string) (Report, error) {
	return w.change(ctx, "sync --from active", func(v *view) (wish, error) {
		return wish{intents: v.intendTracked(names, func(name string) (intent, error) { return v.carryBack(name, force) })}, nil
	})
}

func (v *view) carryBack(name string, force bool) (intent, error) {
	found, err := v.inspect(name)
	if err != nil {
		return intent{}, err
	}
	copies, err := found.editedCopies()
	if err != nil || len(copies) == 0 {
		return intent{}, cmp.Or(err, errAlreadySo)
	}
	from := copies[0].folder
	conflictWith := func(other *folder) *fault.Error {
		return fault.New(fault.Conflict, "%s has different edits in %s and in %s", name, from.at(name), other.at(name))
	}
	for _, other := range copies[1:] {
		if other.tree.Digest() != copies[0].tree.Digest() {
			return intent{}, conflictWith(other.folder).
				WithHint("See them with `skillctl diff %s`. Bring both into one copy, delete the other, and run this again.", name)
		}
	}
	if v.customized.isLink(name) && !v.isStowed(name) {
		return intent{}, fault.New(fault.Conflict, "%s is linked to a folder of yours, which skillctl does not write edits to", name).
			WithHint("Copy your edits from %s to that folder, then run `skillctl sync %s --force`.", from.at(name), name)
	}
	if !force && found.tierChangedSince(from) {
		return intent{}, conflictWith(v.customized).WithHint("See them with `skillctl diff %s`. Bring both into the copy, then let it win with --force.", name)
	}
	in, err := v.keep(name)
	in.action = ActionUpdate
	in.absorb = from
	in.message = "edits carried back from " + from.at(name)
	return in, err
}

// tierChangedSince reports whether the customized tier is no longer what the copy in f was made from.
func (s *installed) tierChangedSince(f *folder) bool {
	copied := s.wrote(f)
	if copied == "" || copied == wroteLink {
		copied = s.baseDigest()
	}
	return s.inTier() && s.tier.digest != copied
}
