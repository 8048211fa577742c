//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestContextShowsTheBudgetOnANarrowTerminal(t *testing.T) {
	home := t.TempDir()
	name := "a-skill-whose-name-fills-the-column"
	putSkill(t, home, "kit/"+name, "Wading", "Stand still.")
	piped(t, home, "install", "./kit", "-a", "claude-code")
	if screen := startSession(t, home, "context").end(0); !strings.Contains(screen, "% of budget") {
		t.Errorf("the share of the budget is cut off:\n%s", screen)
	}
}
