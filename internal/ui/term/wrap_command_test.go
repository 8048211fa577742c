package term_test

import (
	"testing"

	"github.com/skillctl/skillctl/internal/ui/term"
)

func TestACommandOnItsOwnLineIsNotWrapped(t *testing.T) {
	const command = "    skillctl mcp add tides --disabled -- npx -y tide-mcp"
	got := term.Wrap("To add it, disabled, run:\n"+command, "  ", 20)
	if want := "  To add it,\n  disabled, run:\n" + command; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
