package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
)

// HeldBack is a newer release that a pin or a range keeps out.
type HeldBack struct {
	// Name is a skill's, or collection:NAME.
	Name   string `json:"name"`
	Source string `json:"source"`
	Newest string `json:"newest"`
	// Hint gives the command that takes it.
	Hint string `json:"hint"`
}

const takeItWith = "Take it with `%s`."

// heldSkill describes what keeps a skill from a bundle's HeldBack.
func (v *view) heldSkill(name string, bundle hub.Bundle) *HeldBack {
	raised := address.Stored(bundle.Source).RaisedTo(bundle.HeldBack).String()
	hint := fmt.Sprintf(takeItWith, v.installCommand(name, raised))
	return &HeldBack{Name: name, Source: v.records.of(name).Entry.Source, Newest: bundle.HeldBack, Hint: hint}
}

// heldCollection is heldSkill for a collection.
func (f *following) heldCollection() HeldBack {
	about := f.offer.about
	raised := address.Stored(about.Source).RaisedTo(about.HeldBack)
	words := []string{"install", raised.String()}
	switch {
	case f.entry.Plugin != "":
		words = append(words, "--plugin", f.entry.Plugin)
	case !raised.IsBaseline():
		words = append(words, "--follow")
	}
	hint := fmt.Sprintf(takeItWith, f.view.command(words...))
	return HeldBack{Name: groupOf(f.name), Source: f.entry.Entry.Source, Newest: about.HeldBack, Hint: hint}
}

// Outdated reports what newer versions there are, as the changes that taking them
// would make. It writes nothing. A source that cannot be reached is a failure.
func (w *Workspace) Outdated(ctx context.Context, names ...string) (Report, error) {
	report := newReport()
	err := w.withView(ctx, false, func(v *view) error {
		wanted := v.wishUpdate(UpdateOptions{Names: names})
		steps := make([]*step, len(wanted.intents))
		inParallel(len(steps), func(i int) { steps[i] = v.foresee(wanted.intents[i]) })
		if v.downloads.pending() {
			return errPending
		}
		steps = append(steps, wanted.steps...)
		report.Warnings = append(report.Warnings, slices.Concat(v.warnings, wanted.tooNew)...)
		report.HeldBack = wanted.heldBack
		for _, s := range steps {
			switch {
			case s.err != nil:
				report.Changes = append(report.Changes, s.skipped())
			case s.Collection != nil && s.Change.Message == "":
			case s.Quiet:
				report.Unchanged = append(report.Unchanged, s.Change.Skill)
			default:
				report.Changes = append(report.Changes, s.Change)
			}
		}
		return firstFailure(steps)
	})
	return report, err
}

// foresee describes what an update would do to a skill, without planning it.
func (v *view) foresee(in intent) *step {
	before := v.records.of(in.name)
	s := &step{Change: Change{Skill: in.name}, Before: before, Quiet: in.quiet}
	switch {
	case in.isAlreadySo():
		s.Quiet = true
		return s
	case in.err != nil || in.quiet:
		s.err = in.err
		return s
	}
	s.Change = in.change(v.records, before)
	if in.arrived != nil {
		var base disk.Tree
		if before.Lock != nil {
			base = v.storedTree(before.Lock.Digest)
		}
		if base != nil || before.Lock == nil {
			s.Change.Files = len(disk.TreeOf(in.arrived).Since(base))
		}
	}
	if before.Entry == nil || in.arrived == nil {
		return s
	}
	edited, err := v.isEdited(in.name)
	s.err = err
	if edited {
		s.Change.Message = "you have edits to merge"
	} else if before.Lock != nil && !sameOrigin(before.Lock.Source, in.entry.Source) {
		s.Change.Message = cmp.Or(s.Change.Message, "moved to "+in.entry.Source)
	}
	return s
}
