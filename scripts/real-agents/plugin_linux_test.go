package realagents

import (
	"bytes"
	"testing"
)

func TestClaudeCodeTakesAPackedPlugin(t *testing.T) {
	forEach(t, func(w *world) {
		w.writeSkill("src/zz-tide", "Use when asked about tides")
		// The second is a name that Claude Code keeps from marketplaces.
		for plugin, marketplace := range map[string]string{"sea-kit": "sea-kit", "agent-skills": "community-agent-skills"} {
			w.run("skillctl", "pack", "./src", "--plugin", plugin)
			w.run("claude", "plugin", "validate", plugin)
			w.run("claude", "plugin", "marketplace", "add", "./"+plugin)
			w.run("claude", "plugin", "install", plugin+"@"+marketplace)
			if details := w.run("claude", "plugin", "details", plugin); !bytes.Contains(details, []byte("zz-tide")) {
				w.Errorf("%s lacks its skill:\n%s", plugin, details)
			}
		}
	}, claude)
}
