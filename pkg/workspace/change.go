package workspace

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// wish is all that a verb wants of the workspace.
type wish struct {
	intents []intent
	// steps need no planning: they change a collection's records, reverse an operation, or write a file.
	steps []*step
	// needs are bundles to install if a skill that needs them is.
	needs []hub.Bundle
	// settings, if set, replace the manifest's.
	settings *manifest.Settings
	// create makes the manifest and lockfile even if no skill changes.
	create bool
	// frozen forbids writing either.
	frozen bool
	// raisesVersion corrects a manifest that understates its version, even if no skill changes.
	raisesVersion bool
	// mostlyIdle has each skill glanced at first, and read only if it may need something done.
	mostlyIdle bool
	// undoes is the operation that the steps reverse, if they do.
	undoes *operation

	warnings []string
	heldBack []HeldBack
	// tooNew has a line for each version that min_age keeps out.
	tooNew []string
}

// withoutIntents are those of the names that the wish has no intent for yet.
func (w *wish) withoutIntents(names []string) []string {
	planned := make([]string, len(w.intents))
	for i, in := range w.intents {
		planned[i] = in.name
	}
	return without(names, planned)
}

// change runs one verb: it asks for the wish, plans each skill and applies the plan.
func (w *Workspace) change(ctx context.Context, command string, build func(*view) (wish, error)) (Report, error) {
	report := newReport()
	err := w.withView(ctx, !w.options.DryRun, func(v *view) error {
		if !w.options.DryRun {
			v.warnings = append(v.warnings, v.strandedStages()...)
		}
		wanted, err := build(v)
		if err != nil {
			return err
		}
		v.usePolicies(wanted.steps)
		steps := append(v.planAll(wanted), wanted.steps...)
		failGroupsTogether(steps)
		steps, unmetNeeds := v.planNeeds(wanted, withFallbacks(steps))
		breaches := v.newlyForbidden(steps)
		if v.downloads.pending() {
			return errPending
		}
		op, err := v.newOperation(command, wanted, steps)
		if err != nil {
			return err
		}
		if err := w.apply(ctx, op, v.records); err != nil {
			return err
		}
		report.Warnings = append(report.Warnings, slices.Concat(v.warnings, wanted.warnings, wanted.tooNew)...)
		report.HeldBack = wanted.heldBack
		failure := report.record(op, steps)
		report.Warnings = append(report.Warnings, slices.Concat(unmetNeeds, breaches)...)
		if w.options.DryRun {
			return failure
		}
		v.rememberPolicies()
		untold := v.tellQwenPaw(ctx, steps)
		return cmp.Or(failure, untold)
	})
	return report, err
}

func (v *view) planAll(wanted wish) []*step {
	var quick *view
	if wanted.mostlyIdle {
		var done func()
		quick, done = v.glance()
		defer done()
	}
	steps := make([]*step, len(wanted.intents))
	inParallel(len(steps), func(i int) {
		in := wanted.intents[i]
		if quick != nil {
			if s, err := quick.plan(in, wanted); err == nil && s.idle() {
				steps[i] = s
				return
			}
		}
		s, err := v.plan(in, wanted)
		if err != nil {
			unchanged := v.records.of(in.name)
			s = &step{Change: Change{Skill: in.name}, Before: unchanged, After: unchanged, Group: in.group}
		}
		if !errors.Is(err, errAlreadySo) {
			s.err = err
		}
		steps[i] = s
	})
	return steps
}

// inParallel runs do for each index. Small jobs share a goroutine, which costs as much as one of them.
func inParallel(count int, do func(i int)) {
	var group errgroup.Group
	workers := 2 * runtime.GOMAXPROCS(0)
	group.SetLimit(workers)
	batch := max(1, count/(4*workers))
	for first := 0; first < count; first += batch {
		group.Go(func() error {
			for i := first; i < min(first+batch, count); i++ {
				do(i)
			}
			return nil
		})
	}
	_ = group.Wait() // no job fails
}
