package workspace

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// wish is all that a verb wants of the workspace.
type wish struct {
	intents []intent
	// steps need no planning: they reverse an operation, or write a file.
	steps []*step
	// settings, if set, replace the manifest's.
	settings *manifest.Settings
	// create makes the manifest and lockfile even if no skill changes.
	create bool
	// frozen forbids writing either.
	frozen bool
	// mostlyIdle has each skill glanced at first, and read only if it may need something done.
	mostlyIdle bool
	// undoes is the operation that the steps reverse, if they do.
	undoes *operation
}

// change runs one verb: it asks for the wish, plans each skill and applies the plan.
func (w *Workspace) change(ctx context.Context, command string, build func(*view) (wish, error)) (Report, error) {
	report := newReport()
	err := w.withView(ctx, !w.options.DryRun, func(v *view) error {
		wanted, err := build(v)
		if err != nil {
			return err
		}
		steps := append(v.planAll(wanted), wanted.steps...)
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
		report.Warnings = append(report.Warnings, v.warnings...)
		failure := report.record(op, steps)
		if w.options.DryRun {
			return failure
		}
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
			s = &step{Change: Change{Skill: in.name}, Before: unchanged, After: unchanged}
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
