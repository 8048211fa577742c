package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func installedWorld(t *testing.T) (w *world, ws *Workspace, dir string) {
	t.Helper()
	w = newWorld(t, false)
	w.publish("tide", 1)
	ws = w.open()
	_, err := w.install(ws, Installation{}, "tide")
	w.must(err)
	return w, ws, filepath.Join(ws.paths.Customized(), "tide")
}

func needsPermissions(t *testing.T) {
	t.Helper()
	if os.Geteuid() <= 0 {
		t.Skip("permissions do not bind root, or hold on Windows")
	}
}

func TestAnUnreadableFileIsNamed(t *testing.T) {
	needsPermissions(t)
	w, ws, dir := installedWorld(t)
	guide := filepath.Join(dir, "references", "guide.md")
	w.must(os.Chmod(guide, 0))
	if _, err := ws.Sync(t.Context(), SyncOptions{}); err == nil || !strings.Contains(err.Error(), guide) {
		t.Errorf("got %v, want the path %s", err, guide)
	}
}

func TestReadOnlyFoldersLeaveTheHistory(t *testing.T) {
	needsPermissions(t)
	w, ws, dir := installedWorld(t)
	w.must(os.Chmod(filepath.Join(dir, "references"), 0o555))
	_, err := ws.Remove(t.Context(), Selection{All: true})
	w.must(err)
	_, err = ws.ClearHistory(t.Context())
	w.must(err)
	if len(ws.historyIDs()) > 0 {
		t.Errorf("the history still has %v", ws.historyIDs())
	}
}

func TestReadersGoOnWhileTheHistoryCannotBeWritten(t *testing.T) {
	w, ws, _ := installedWorld(t)
	w.must(os.RemoveAll(ws.paths.History()))
	w.write(ws.paths.History(), "a file where the folder belongs")
	_, err := ws.Disable(t.Context(), Selection{All: true})
	w.must(err)
	_, _, err = ws.List(t.Context())
	w.must(err)
	if _, err := ws.Enable(t.Context(), Selection{All: true}); err == nil {
		t.Error("a change went ahead of the unfinished one")
	}
	w.must(os.Remove(ws.paths.History()))
	if command, _, err := ws.Undo(t.Context()); err != nil || command != "disable" {
		t.Errorf("undid %q: %v", command, err)
	}
}
