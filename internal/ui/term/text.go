package term

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
)

// Text makes untrusted text safe to print: whatever could steer the terminal or
// reorder a line becomes U+FFFD. Line breaks and tabs stay.
func Text(untrusted string) string {
	return strings.Map(func(r rune) rune {
		if steers(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(untrusted, "\r\n", "\n"))
}

// Line is Text on one line, for a table cell.
func Line(untrusted string) string {
	if isPlain(untrusted) && !strings.Contains(untrusted, "  ") {
		return strings.TrimSpace(untrusted)
	}
	return strings.Join(strings.Fields(Text(untrusted)), " ")
}

// isPlain reports whether text is all printable ASCII, as most is: safe, and one column for each byte.
func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func widthOf(cell string) int {
	if isPlain(cell) {
		return len(cell)
	}
	return lipgloss.Width(cell)
}

// Cut shortens a clean line to a width, and marks the cut.
func Cut(line string, width int) string {
	switch {
	case width < 1 || !isPlain(line[:min(len(line), width+1)]):
		return ansi.Truncate(line, width, "…")
	case len(line) > width:
		return line[:width-1] + "…"
	}
	return line
}

func steers(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// escapeControls escapes what JSON allows as it is, but a terminal would act on.
func escapeControls(json string) string {
	if !strings.ContainsFunc(json, steers) {
		return json
	}
	var out strings.Builder
	for _, r := range json {
		if steers(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Align lays rows of clean cells out in columns, leaving out a column that is
// empty throughout. With a width, lines are cut to fit it.
func Align(rows [][]string, width int) []string {
	var sizes []int
	for _, row := range rows {
		sizes = append(sizes, make([]int, max(0, len(row)-len(sizes)))...)
	}
	// The last column holds the long text, and needs neither measuring nor padding.
	last := len(sizes) - 1
	for _, row := range rows {
		for i, cell := range row[:min(len(row), max(last, 0))] {
			sizes[i] = max(sizes[i], widthOf(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if i == last {
				line.WriteString(cell)
			} else if sizes[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", sizes[i]-widthOf(cell)+2))
			}
		}
		lines[n] = strings.TrimRight(line.String(), " ")
		if width > 0 {
			lines[n] = Cut(lines[n], width)
		}
	}
	return lines
}

// Table prints rows of clean cells; put the one that may be cut short last.
func (t *Terminal) Table(rows [][]string) {
	if len(rows) > 0 {
		t.Print(strings.Join(Align(rows, t.Width), "\n"))
	}
}
