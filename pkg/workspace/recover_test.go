package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace/internal/swap"
)

// gated is a workspace that calls before ahead of each file operation, with that operation's number.
func (w *world) gated(before func(n int) error) *Workspace {
	ws := w.open()
	var mu sync.Mutex
	count := 0
	ws.tree.Gate = func() error {
		mu.Lock()
		defer mu.Unlock()
		count++
		return before(count)
	}
	ws.state.Gate = ws.tree.Gate
	return ws
}

// recoveryNotes runs a reader, and returns what its recovery said.
func (w *world) recoveryNotes() string {
	w.Helper()
	var said []string
	ws := w.open()
	ws.options.Note = func(text string) { said = append(said, text) }
	if _, _, err := ws.List(w.Context()); err != nil || ws.Interrupted() {
		w.Fatalf("the next command did not recover: %v", err)
	}
	return strings.Join(said, "\n")
}

// eachKillWhenReady stops run at each file operation that leaves the journal in the phase "ready".
func (w *world) eachKillWhenReady(run func(*Workspace), check func(at int)) {
	w.Helper()
	reset, kills := w.checkpoint(), 0
	for at, reached := 1, true; reached; at++ {
		reset()
		reached = false
		ws := w.gated(func(n int) error {
			if n < at {
				return nil
			}
			reached = true
			return syscall.EIO
		})
		run(ws)
		if op, err := ws.readOperation(ws.paths.Journal()); err == nil && op.Phase == phaseReady {
			kills++
			check(at)
		}
	}
	if kills < 3 {
		w.Fatalf("the case is too small to prove anything: %d kills", kills)
	}
}

func projectWithAlpha(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, true)
	w.write(w.path("project/.git/HEAD"), "ref: refs/heads/main\n")
	for _, name := range pair {
		w.publish(name, 1)
	}
	_, err := w.install(w.open(), twoKinds, "alpha")
	w.must(err)
	return w
}

func TestRecoveryStopsInAWorkspaceThatHasMovedOn(t *testing.T) {
	records := []string{"project/skillctl.yaml", "project/skillctl.lock"}
	for name, moveOn := range map[string]func(*world){
		"another branch":   func(w *world) { w.write(w.path("project/.git/HEAD"), "ref: refs/heads/other\n") },
		"another manifest": func(w *world) { w.write(w.path(records[0]), "version: 1\nskills:\n  other: {}\n") },
		"tiers deleted":    func(w *world) { w.must(os.RemoveAll(w.path("project/.skillctl"))) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := projectWithAlpha(t)
			left := w.tree()
			w.eachKillWhenReady(func(ws *Workspace) { _, _ = w.install(ws, twoKinds, "beta") }, func(at int) {
				for _, path := range records { // as a checkout would
					_, text, _ := strings.Cut(left[path], " ")
					w.write(w.path(path), text)
				}
				moveOn(w)
				before := w.tree()
				if said := w.recoveryNotes(); !strings.Contains(said, "Did not finish") {
					t.Fatalf("at operation %d it said: %s", at, said)
				}
				for path, content := range w.tree() {
					if strings.Contains(path, "beta") || content != before[path] {
						t.Fatalf("at operation %d, %s was written or left", at, path)
					}
				}
			})
		})
	}
}

func TestRecoveryLeavesAnEditMadeAfterTheKillLive(t *testing.T) {
	t.Parallel()
	w := projectWithAlpha(t)
	w.publish("alpha", 2)
	notes := w.path("project/.skillctl/customized_skills/alpha/notes.txt")
	w.eachKillWhenReady(func(ws *Workspace) { _, _ = ws.Update(t.Context(), UpdateOptions{}) }, func(at int) {
		wasMissing := !exists(filepath.Dir(notes))
		w.write(notes, userText)
		said := w.recoveryNotes()
		isNamed := wasMissing && strings.Contains(said, "are kept in") && w.holds(userText)
		if !exists(notes) && !isNamed || !exists(filepath.Join(filepath.Dir(notes), "SKILL.md")) {
			t.Fatalf("at operation %d the edit or the skill is not live: %s", at, said)
		}
	})
}

func TestAnEditSavedDuringAnUpdateStaysLive(t *testing.T) {
	for _, dir := range []string{".skillctl/customized_skills", ".agents/skills"} {
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			w := projectWithAlpha(t)
			w.publish("alpha", 2)
			notes := filepath.Join(w.path("project"), dir, "alpha", "notes.txt")
			reset, refusals := w.checkpoint(), 0
			for at, reached := 1, true; reached; at++ {
				reset()
				reached = false
				saved := false
				_, err := w.gated(func(n int) error {
					if n == at {
						reached = true
						saved = os.WriteFile(notes, []byte(userText), 0o644) == nil // not while the folder is away
					}
					return nil
				}).Update(t.Context(), UpdateOptions{})
				if fault.Is(err, fault.Edited) {
					refusals++
				} else if err != nil || saved && !exists(notes) {
					t.Fatalf("at operation %d: %v, and the edit is live: %v", at, err, exists(notes))
				}
				if saved && !exists(notes) {
					t.Fatalf("at operation %d the refusal lost the edit", at)
				}
			}
			if refusals == 0 {
				t.Fatal("no edit came in time to be refused")
			}
		})
	}
}

func TestAFailedRollbackIsReported(t *testing.T) {
	t.Parallel()
	w := projectWithAlpha(t)
	w.publish("alpha", 2)
	var failure error
	reported := false
	w.eachKillWhenReady(func(ws *Workspace) { _, failure = ws.Update(t.Context(), UpdateOptions{}) }, func(int) {
		reported = reported || failure != nil && strings.Contains(failure.Error(), "taking the change back failed too")
	})
	if !reported {
		t.Error("no failure told of its rollback")
	}
}

func TestAStagingFolderThatCannotBeDeletedBlocksNothing(t *testing.T) {
	t.Parallel()
	w := projectWithAlpha(t)
	stages := func() []string {
		found, err := filepath.Glob(w.path("project/.*/*/" + swap.Prefix + "*"))
		w.must(err)
		return found
	}
	reset, warned := w.checkpoint(), 0
	for at, reached := 1, true; reached; at++ {
		reset()
		reached = false
		report, err := w.install(w.gated(func(n int) error {
			if n != at {
				return nil
			}
			reached = true
			return syscall.EACCES
		}), twoKinds, "beta")
		if !strings.Contains(strings.Join(report.Warnings, "\n"), "cannot delete") {
			continue
		}
		warned++
		if err != nil || w.open().Interrupted() || len(stages()) != 1 {
			t.Fatalf("at operation %d: %v, with the leftovers %v", at, err, stages())
		}
		_, err = w.open().Disable(t.Context(), Selection{All: true})
		if err != nil || len(stages()) != 0 {
			t.Fatalf("at operation %d the next change gave %v, and left %v", at, err, stages())
		}
	}
	if warned == 0 {
		t.Fatal("no deletion was made to fail")
	}
}

func TestAProjectsLockExcludesAnotherHome(t *testing.T) {
	w := projectWithAlpha(t)
	release, err := w.open().acquire(t.Context())
	w.must(err)
	before := w.tree()
	ctx, giveUp := context.WithCancel(t.Context())
	options := w.options
	options.Home = t.TempDir()
	options.Note = func(string) { giveUp() }
	other, err := Open(options)
	w.must(err)
	if _, err := other.Disable(ctx, Selection{All: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("it did not wait: %v", err)
	}
	if diff := cmp.Diff(before, w.tree()); diff != "" {
		t.Error(diff)
	}
	release()
	_, err = other.Disable(t.Context(), Selection{All: true})
	w.must(err)
}

func TestRecoveryRecordsNoUpdateThatGitHasReverted(t *testing.T) {
	t.Parallel()
	w := projectWithAlpha(t)
	w.publish("alpha", 2)
	committed := w.tree()
	w.eachKillWhenReady(func(ws *Workspace) { _, _ = ws.Update(t.Context(), UpdateOptions{}) }, func(at int) {
		for path, content := range committed { // as `git reset --hard` would
			if mode, text, _ := strings.Cut(content, " "); mode[0] == '-' {
				w.write(w.path(path), text)
			}
		}
		w.recoveryNotes()
		if problems, err := w.open().Verify(t.Context()); err != nil || len(problems) > 0 {
			t.Fatalf("at operation %d: %+v, %v", at, problems, err)
		}
	})
}

func TestAnotherHomeIsToldOfWhatAKillLeftHalfway(t *testing.T) {
	t.Parallel()
	w := projectWithAlpha(t)
	notes := w.path("project/.skillctl/customized_skills/alpha/notes.txt")
	w.write(notes, userText)
	w.eachKillWhenReady(func(ws *Workspace) { _, _ = removeBoth(w, ws) }, func(at int) {
		wasDisplaced := !exists(notes)
		options := w.options
		options.Home = t.TempDir()
		other, err := Open(options)
		w.must(err)
		report, _ := other.Sync(t.Context(), SyncOptions{}) // it may refuse
		if wasDisplaced && !strings.Contains(strings.Join(report.Warnings, "\n"), "holds alpha from an interrupted command") {
			t.Fatalf("at operation %d it said only %q", at, report.Warnings)
		}
		said := w.recoveryNotes()
		if !w.holds(userText) || strings.Contains(said, "Finished") && exists(filepath.Dir(notes)) {
			t.Fatalf("at operation %d the edit is gone, or this is false: %s", at, said)
		}
	})
}

func TestAnUnhashedFolderThatCannotMoveBlocksNothing(t *testing.T) {
	t.Parallel()
	w := projectWithAlpha(t)
	w.publish("alpha", 2)
	installed := w.path("project/.skillctl/customized_skills/alpha/node_modules/x.js")
	w.write(installed, userText)
	reset, failed := w.checkpoint(), 0
	for at, reached := 1, true; reached; at++ {
		reset()
		reached = false
		report, _ := w.gated(func(n int) error {
			if n != at {
				return nil
			}
			reached = true
			return syscall.EACCES
		}).Update(t.Context(), UpdateOptions{})
		if !strings.Contains(strings.Join(report.Warnings, "\n"), "node_modules is no part of the skill") {
			continue
		}
		failed++
		if w.open().Interrupted() || !w.holds(userText) {
			t.Fatalf("at operation %d the journal stays, or the folder is gone", at)
		}
	}
	if failed != 1 {
		t.Errorf("the move was made to fail %d times", failed)
	}
}
