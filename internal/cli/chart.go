package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/ui/term"
)

// bar is empty only for 0. On a narrow terminal the bars give way to the numbers.
func (in *invocation) bar(value, largest int) string {
	width := 12
	if in.out.Width > 0 {
		width = max(1, min(width, in.out.Width-64))
	}
	if value == 0 {
		return ""
	}
	return in.out.Style.Accent(strings.Repeat("█", max(1, value*width/largest)))
}

// shortName fits a name into the first column of a chart.
func (in *invocation) shortName(name string) string {
	const usual = 26
	if in.out.Width == 0 {
		return term.Line(name)
	}
	return ansi.Truncate(term.Line(name), max(min(usual, in.out.Width-28), in.out.Width-74, 8), "…")
}

// figure sets text flush right.
func figure(text string, width int) string { return fmt.Sprintf("%*s", width, text) }

func count(n, width int) string { return figure(humanize.Comma(int64(n)), width) }

// say prints a sentence, wrapped to the terminal.
func (in *invocation) say(sentence string) { in.out.Print(term.Wrap(sentence, "", in.out.Width)) }
