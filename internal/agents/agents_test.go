package agents

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTableIsSortedAndWhole(t *testing.T) {
	ids := IDs()
	if len(slices.Compact(slices.Clone(ids))) < 79 || !slices.IsSorted(ids) {
		t.Fatalf("%d ids, sorted: %v", len(ids), slices.IsSorted(ids))
	}
	sharing := slices.DeleteFunc(table(), func(r row) bool { return r.project != sharedProject })
	if len(sharing) != 24 {
		t.Errorf("%d agents share %s, want 24", len(sharing), sharedProject)
	}
}

func TestFoldersFollowVariablesAndOlderHomes(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".moltbot", "claude", "cfg/goose", "codex"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{"CLAUDE_CONFIG_DIR": "~/claude", "XDG_CONFIG_HOME": filepath.Join(home, "cfg"), "CODEX_HOME": filepath.Join(home, "codex")}
	found := On(Machine{Home: home, Getenv: func(name string) string { return env[name] }})
	for _, want := range []Agent{
		{ID: "claude-code", Dir: "claude/skills", Present: true},
		{ID: "openclaw", Dir: ".moltbot/skills", Present: true},
		{ID: "goose", Dir: "cfg/goose/skills", Present: true},
		{ID: "codex", Dir: ".agents/skills", Present: true},
		{ID: "crush", Dir: ".config/crush/skills"},
		{ID: "cursor", Dir: ".agents/skills", Copies: true},
	} {
		want.Dir = filepath.Join(home, want.Dir)
		if !slices.Contains(found, want) {
			t.Errorf("no %+v", want)
		}
	}
}
