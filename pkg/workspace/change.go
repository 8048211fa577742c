package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// errAlreadySo is a task's way to say that there is nothing to plan.
var errAlreadySo = errors.New("already as wanted")

// wish is what a verb wants of the workspace.
type wish struct {
	tasks []task
	// settings, if set, replace the manifest's.
	settings *manifest.Settings
	// create makes the manifest and lockfile even if no skill changes.
	create bool
	// frozen forbids writing either.
	frozen bool
	// mostlyIdle has each skill glanced at first, and read only if it may need something done.
	mostlyIdle bool
	// amend adds to the operation what only undo needs.
	amend func(*operation)
}

// task is one skill's part of a wish. Most have an intent, which the planner turns
// into a step; a few bring their own step.
type task struct {
	name   string
	intend func() (intent, error)
	step   func() (*step, error)
}

// eachTracked makes a task for each name, or for every skill in the manifest.
func (v *view) eachTracked(names []string, intend func(name string) (intent, error)) (tasks []task) {
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(v.records.manifest.Skills))
	}
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			tasks = append(tasks, task{name: name, intend: func() (intent, error) { return intend(name) }})
		}
	}
	return tasks
}

// keep is the intent to leave a skill as the records have it.
func (v *view) keep(name string) (intent, error) {
	r := v.records.of(name)
	if r.Entry == nil {
		return intent{}, v.unknown(name)
	}
	entry := *r.Entry
	return intent{action: ActionRepair, entry: &entry, lock: r.Lock}, nil
}

// change runs one verb: it asks for the wish, plans each skill and applies the plan.
func (w *Workspace) change(ctx context.Context, command string, build func(*view) (wish, error)) (Report, error) {
	report := newReport()
	err := w.withView(ctx, !w.options.DryRun, func(v *view) error {
		wanted, err := build(v)
		if err != nil {
			return err
		}
		steps := v.planAll(wanted)
		if v.downloads.pending() {
			return errPending
		}
		op, err := v.newOperation(command, wanted, steps)
		if err == nil && !w.options.DryRun {
			err = v.apply(ctx, op)
		}
		if err != nil {
			return err
		}
		report.Wrote = op.matters() && op.failure == nil
		report.Warnings = append(append(report.Warnings, v.warnings...), op.warnings...)
		for _, s := range steps {
			if s.matters() {
				s.err = cmp.Or(s.err, op.failure)
			}
			err = cmp.Or(err, s.err)
			report.add(s)
		}
		if !w.options.DryRun {
			err = cmp.Or(err, v.tellQwenPaw(ctx, steps))
		}
		return cmp.Or(err, op.failure)
	})
	return report, err
}

func (r *Report) add(s *step) {
	switch {
	case s.err != nil:
		change := skipped(s.Change.Skill, s.err)
		change.Unpinned = s.Before.Lock != nil && s.Before.Lock.Unpinned
		r.Changes = append(r.Changes, change)
		return
	case s.Change.Skill == "":
	case s.matters():
		r.Changes = append(r.Changes, s.Change)
	default:
		r.Unchanged = append(r.Unchanged, s.Change.Skill)
	}
	r.Warnings = append(r.Warnings, s.warnings...)
}

func (v *view) planAll(wanted wish) []*step {
	var quick *view
	if wanted.mostlyIdle {
		var done func()
		quick, done = v.glance()
		defer done()
	}
	steps := make([]*step, len(wanted.tasks))
	inParallel(len(steps), func(i int) {
		t := wanted.tasks[i]
		if quick != nil {
			if s, err := quick.planTask(t, wanted); err == nil && s.idle() {
				steps[i] = s
				return
			}
		}
		var err error
		if steps[i], err = v.planTask(t, wanted); err != nil {
			steps[i] = &step{Change: Change{Skill: t.name}, Before: v.records.of(t.name), After: v.records.of(t.name)}
		}
		if !errors.Is(err, errAlreadySo) {
			steps[i].err = err
		}
	})
	return steps
}

func (v *view) planTask(t task, wanted wish) (*step, error) {
	if t.step != nil {
		return t.step()
	}
	in, err := t.intend()
	if err != nil {
		return nil, err
	}
	return v.plan(t.name, in, wanted)
}

// inParallel reuses a few goroutines, since growing a new stack costs as much as a small task.
func inParallel(count int, do func(i int)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range min(count, 2*runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
