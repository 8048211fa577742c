package term

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Style colours one line of text. It uses the terminal's own palette, so it suits
// light and dark themes without asking which is in use. The zero value is plain.
type Style struct{ renderer *lipgloss.Renderer }

func newStyle(stream io.Writer, colour bool) Style {
	if !colour {
		return Style{}
	}
	renderer := lipgloss.NewRenderer(stream)
	renderer.SetColorProfile(termenv.ANSI)
	return Style{renderer}
}

// Good marks what was added or is well.
func (s Style) Good(text string) string { return s.colour("2", text) }

// Bad marks what was removed or failed.
func (s Style) Bad(text string) string { return s.colour("1", text) }

// Caution marks what needs a look.
func (s Style) Caution(text string) string { return s.colour("3", text) }

// Accent marks what changed or matched.
func (s Style) Accent(text string) string { return s.colour("6", text) }

// Bold marks names and headings.
func (s Style) Bold(text string) string { return s.render(lipgloss.NewStyle().Bold(true), text) }

// Faint marks detail.
func (s Style) Faint(text string) string { return s.render(lipgloss.NewStyle().Faint(true), text) }

// Inverse marks the place where the user is.
func (s Style) Inverse(text string) string {
	return s.render(lipgloss.NewStyle().Reverse(true).Bold(true), text)
}

// HasColour is false for a pipe, and with NO_COLOR.
func (s Style) HasColour() bool { return s.renderer != nil }

// Pointer starts a row of a list, and shows whether the cursor is on it.
func (s Style) Pointer(here bool) string {
	if here {
		return s.Accent("❯ ")
	}
	return "  "
}

// Keys is a line of help, from pairs of a key and what it does.
func (s Style) Keys(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		parts = append(parts, s.Accent(pair[0])+" "+s.Faint(pair[1]))
	}
	return strings.Join(parts, "  ")
}

func (s Style) colour(index, text string) string {
	return s.render(lipgloss.NewStyle().Foreground(lipgloss.Color(index)), text)
}

func (s Style) render(style lipgloss.Style, text string) string {
	if s.renderer == nil || text == "" {
		return text
	}
	return style.Renderer(s.renderer).TabWidth(lipgloss.NoTabConversion).Render(text)
}
