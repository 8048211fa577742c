package workspace

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

const userText = "a line that only the user has"

var (
	pair     = []string{"alpha", "beta"}
	twoKinds = Installation{Agents: []string{"claude-code", "cursor"}} // a link and a copy
)

// crashCases each change both skills of pair, in a world where alpha holds userText.
var crashCases = map[string]struct {
	prepare func(*world)
	run     func(*world, *Workspace) (Report, error)
}{
	"install": {
		func(w *world) { w.write(w.path("project/skillctl.yaml"), "# "+userText+"\n") },
		func(w *world, ws *Workspace) (Report, error) { return w.install(ws, twoKinds, pair...) },
	},
	"update": {
		installAndEdit,
		func(w *world, ws *Workspace) (Report, error) {
			return ws.Update(w.Context(), UpdateOptions{Force: true})
		},
	},
	"merge": {
		installAndEdit,
		func(w *world, ws *Workspace) (Report, error) {
			return ws.Update(w.Context(), UpdateOptions{Merge: true})
		},
	},
	"remove": {installAndEdit, removeBoth},
	"disable": {
		installAndEdit,
		func(w *world, ws *Workspace) (Report, error) { return ws.Disable(w.Context(), Selection{All: true}) },
	},
	"eject": {
		installAndEdit,
		func(w *world, ws *Workspace) (Report, error) {
			report, _, err := ws.Eject(w.Context())
			return report, err
		},
	},
	"undo": {
		func(w *world) {
			installAndEdit(w)
			_, err := removeBoth(w, w.open())
			w.must(err)
		},
		func(w *world, ws *Workspace) (Report, error) {
			_, report, err := ws.Undo(w.Context())
			return report, err
		},
	},
}

func installAndEdit(w *world) {
	_, err := w.install(w.open(), twoKinds, pair...)
	w.must(err)
	w.write(w.path("project/.skillctl/customized_skills/alpha/notes.txt"), userText)
	for _, name := range pair {
		w.publish(name, 2)
	}
}

func removeBoth(w *world, ws *Workspace) (Report, error) {
	return ws.Remove(w.Context(), Selection{All: true, Force: true})
}

// A stop fails one file operation and all after it, which leaves the disk as a kill
// would. A fault fails only that one, as a full disk might.
func TestEverySkillIsWholeAfterAStopOrFaultAtAnyFileOperation(t *testing.T) {
	for name, test := range crashCases {
		for _, kind := range []string{"stop", "fault"} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, true)
				for _, name := range pair {
					w.publish(name, 1)
				}
				test.prepare(w)
				reset, before := w.checkpoint(), w.bySkill()
				attempt := func(fails func(n int64) bool) (operations int64, err error) {
					reset()
					ws := w.open()
					var count atomic.Int64
					ws.tree.Gate = func() error {
						if fails(count.Add(1)) {
							return syscall.ENOSPC
						}
						return nil
					}
					ws.state.Gate = ws.tree.Gate
					_, err = test.run(w, ws)
					return count.Load(), err
				}
				operations, err := attempt(func(int64) bool { return false })
				w.must(err)
				after := w.bySkill()
				if operations < 15 || before["alpha"] == after["alpha"] || before["beta"] == after["beta"] {
					t.Fatalf("the case is too small to prove anything: %d operations", operations)
				}
				for at := int64(1); at <= operations; at++ {
					_, err := attempt(func(n int64) bool { return n == at || n > at && kind == "stop" })
					w.checkRecovery(fmt.Sprintf("at operation %d (%v)", at, err), before, after, err == nil)
				}
			})
		}
	}
}

func (w *world) checkRecovery(when string, before, after map[string]string, reportedDone bool) {
	w.Helper()
	if _, _, err := w.open().List(w.Context()); err != nil || w.open().Interrupted() {
		w.Fatalf("%s: the next command did not recover: %v", when, err)
	}
	for name, got := range w.bySkill() {
		if got != after[name] && (reportedDone || got != before[name]) {
			w.Fatalf("%s: %s is neither old nor new:\n%s", when, name, cmp.Diff(after[name], got))
		}
	}
	if !w.holds(userText) {
		w.Fatalf("%s: the user's text is gone", when)
	}
	for path := range w.tree() {
		if strings.Contains(path, swap.Prefix) {
			w.Fatalf("%s: %s was left behind", when, path)
		}
	}
}

// bySkill is all that there is of each skill: its files, links and records.
func (w *world) bySkill() map[string]string {
	r, err := w.open().readRecords(nil)
	w.must(err)
	states, tree := map[string]string{}, w.tree()
	for _, name := range pair {
		own := maps.Clone(tree)
		maps.DeleteFunc(own, func(path, _ string) bool { return !strings.Contains(path, name) })
		states[name] = fmt.Sprintf("%v\n%+v\n%+v\n%v", own, r.of(name).Entry, r.of(name).Lock, r.of(name).Written)
	}
	return states
}

// checkpoint returns a function that puts the world back as it is now.
func (w *world) checkpoint() (reset func()) {
	saved := w.TempDir()
	duplicate := func(from, to string) {
		w.must(os.RemoveAll(to))
		w.must(disk.Disk{}.In(from, func(source *os.Root, name string) error {
			return disk.Disk{}.In(to, func(target *os.Root, toName string) error { return disk.Disk{}.Copy(source, name, target, toName) })
		}))
	}
	duplicate(w.dir, filepath.Join(saved, "world"))
	return func() { duplicate(filepath.Join(saved, "world"), w.dir) }
}

func TestWhatIsWrittenBetweenACrashAndItsRecoveryIsKept(t *testing.T) {
	w := newWorld(t, true)
	for _, name := range pair {
		w.publish(name, 1)
	}
	installAndEdit(w)
	reset := w.checkpoint()
	for at, done := int64(1), false; !done; at++ {
		reset()
		ws := w.open()
		var count atomic.Int64
		ws.tree.Gate = func() error {
			if count.Add(1) >= at {
				return syscall.EIO
			}
			return nil
		}
		ws.state.Gate = ws.tree.Gate
		_, _ = ws.Update(t.Context(), UpdateOptions{Force: true}) // it is meant to fail
		done = count.Load() < at
		w.write(w.path("project/.skillctl/customized_skills/beta/late.txt"), "written after the crash")
		if _, _, err := w.open().List(t.Context()); err != nil || !w.holds("written after the crash") || !w.holds(userText) {
			t.Fatalf("at operation %d: something is lost, or %v", at, err)
		}
	}
}
