package term

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

func TestPlainTextIsTreatedAsAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "bc", "word", "~", " ", " ", "x", "y", "\t", "\x7f", "é", "\u0301", "漢", "\u202e"}
	for range 5000 {
		var text string
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		line := strings.Join(strings.Fields(Text(text)), " ")
		if got := Line(text); got != line {
			t.Fatalf("Line(%q) = %q, want %q", text, got, line)
		}
		if got, want := widthOf(line), lipgloss.Width(line); got != want {
			t.Fatalf("%q is %d wide, want %d", line, got, want)
		}
		width := random.IntN(10)
		if got, want := Cut(line, width), ansi.Truncate(line, width, "…"); got != want {
			t.Fatalf("Cut(%q, %d) = %q, want %q", line, width, got, want)
		}
	}
}
