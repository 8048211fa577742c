package widget

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Fit cuts or pads a line to exactly width columns.
func Fit(line string, width int) string {
	line = ansi.Truncate(line, max(width, 0), "…")
	return line + strings.Repeat(" ", max(0, width-ansi.StringWidth(line)))
}

// Apart puts two texts at the ends of one line. Where both do not fit, the left one is cut.
func Apart(left, right string, width int) string {
	if right == "" {
		return left
	}
	return Fit(left, width-ansi.StringWidth(right)-1) + " " + right
}

// Fill makes exactly height lines.
func Fill(lines []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, lines)
	return filled
}

// Rule is a horizontal line, with a label at its right end if there is one.
func Rule(label string, width int) string {
	if label != "" {
		label = " " + label + " ─"
	}
	return strings.Repeat("─", max(0, width-ansi.StringWidth(label))) + label
}

// Frame joins lines into a screen that never exceeds its size.
func Frame(lines []string, width, height int) string {
	lines = lines[:min(len(lines), max(height, 1))]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "…")
	}
	return strings.Join(lines, "\n")
}

// Break makes lines that fit width, and loses no text: what is past a screen's edge could not be reviewed.
func Break(lines []string, width int) (broken []string) {
	for _, line := range lines {
		broken = append(broken, strings.Split(ansi.Hardwrap(strings.ReplaceAll(line, "\t", "    "), width, true), "\n")...)
	}
	return broken
}
