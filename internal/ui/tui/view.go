package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/markdown"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/internal/ui/widget"
)

// From wideFrom columns on, the page stands beside the list and not below it.
const wideFrom = 130

type layout struct {
	listWidth, listHeight, pageWidth, pageHeight int
	beside                                       bool
}

func (b *browser) layout() layout {
	// Every screen has the tabs, a rule below them, a last rule, the status and the keys.
	room := b.height - 5
	l := layout{listWidth: b.width, pageWidth: b.width - 2, pageHeight: room}
	switch {
	case b.reading:
	case b.width >= wideFrom:
		l.beside = true
		l.listWidth = b.width / 2
		l.listHeight = room - 1
		l.pageWidth = b.width - l.listWidth - 4
	default:
		l.listHeight = max(1, (room-1)/2+1)
		// A short list gives its room to the page, unless it changes with each key.
		if !b.tab().heading().typing {
			_, count := b.tab().cursor()
			l.listHeight = min(l.listHeight, max(count, 1))
		}
		l.pageHeight = room - l.listHeight - 2
	}
	l.pageWidth = max(l.pageWidth, 10)
	return l
}

// View implements tea.Model.
func (b *browser) View() tea.View {
	l := b.layout()
	page, more := b.pageLines(l)
	rule := b.style.Faint(widget.Rule("", b.width))
	lines := []string{b.tabLine(), rule}
	switch {
	case b.reading:
		lines = append(lines, page...)
	case l.beside:
		for i, left := range b.listLines(l)[:len(page)] {
			lines = append(lines, widget.Fit(left, l.listWidth)+b.style.Faint(" │")+page[i])
		}
	default:
		lines = slices.Concat(lines, b.listLines(l), []string{rule}, page)
	}
	lines = append(lines, b.style.Faint(widget.Rule(more, b.width)), b.statusLine(), " "+b.style.Keys(b.keyHelp()...))
	view := tea.NewView(widget.Frame(lines, b.width, b.height))
	view.AltScreen = true
	if heading := b.tab().heading(); heading.typing && !b.reading {
		view.Cursor = tea.NewCursor(min(1+ansi.StringWidth(heading.text), l.listWidth-1), 2)
	}
	return view
}

func (b *browser) tabLine() string {
	line := ""
	for i, t := range b.tabs {
		switch {
		case i != b.current:
			line += "  " + t.title() + " "
		case b.style.HasColour():
			line += " " + b.style.Inverse(" "+t.title()+" ")
		default:
			line += " [" + t.title() + "]"
		}
	}
	where := term.Line(b.app.Short(b.workspace.Root()))
	room := b.width - ansi.StringWidth(line) - 3
	if excess := ansi.StringWidth(where) - room; excess > 0 && room > 1 {
		where = ansi.TruncateLeft(where, excess+1, "…")
	} else if excess > 0 {
		return line
	}
	return widget.Apart(line, b.style.Faint(where)+" ", b.width)
}

// listLines are the heading and the rows in sight.
func (b *browser) listLines(l layout) []string {
	t := b.tab()
	heading := t.heading()
	lines := []string{widget.Apart(" "+heading.text+b.style.Faint(heading.placeholder), b.style.Faint(heading.aside)+" ", l.listWidth)}
	list, count := t.cursor()
	first, end := list.Window(count, l.listHeight)
	for i := first; i < end; i++ {
		lines = append(lines, " "+b.style.Pointer(i == list.Cursor)+t.row(i, l.listWidth-4))
	}
	return widget.Fill(lines, l.listHeight+1)
}

func (b *browser) pageLines(l layout) (lines []string, more string) {
	shown, goesOn := b.pager.Window(b.lines, l.pageHeight)
	switch {
	case b.report != nil:
		shown = strings.Split(ansi.Wrap(strings.Join(b.report, "\n"), l.pageWidth, ""), "\n")
	case goesOn && b.reading:
		more = "↓ more"
	case goesOn:
		more = "→ more"
	}
	lines = widget.Fill(shown, l.pageHeight)
	for i, line := range lines {
		lines[i] = " " + line
	}
	return lines, more
}

func (b *browser) statusLine() string {
	if b.running != "" {
		return widget.Apart(" $ "+term.Line(b.running), b.style.Faint("working… "), b.width)
	}
	if b.last == "" {
		return ""
	}
	return widget.Apart(" $ "+term.Line(b.last), b.outcome+" ", b.width)
}

func (b *browser) keyHelp() []string {
	if b.reading {
		return append(b.tab().keys(), "↑↓", "scroll", "esc", "back")
	}
	return b.tab().keys()
}

// about is the top of a skill's page, from untrusted text.
func (b *browser) about(name, facts, description string) func(width int) []string {
	return func(width int) []string {
		lines := []string{b.style.Bold(term.Line(name)) + "  " + b.style.Faint(term.Line(facts))}
		if description == "" {
			return lines
		}
		return append(lines, widget.Break(markdown.Wrap(description, width), width)...)
	}
}

// note is a page of our own words, and perhaps an error's.
func note(text string) page {
	return page{top: func(width int) []string { return wrapped(text, width) }, note: text}
}

func wrapped(untrusted string, width int) []string {
	return widget.Break(strings.Split(term.Wrap(term.Text(untrusted), "", width), "\n"), width)
}

// explain is an error with what to do next.
func explain(err error) string {
	failure := fault.From(err)
	return failure.Message + "\n" + failure.Hint
}

// text lays a skill's body out, or says why it could not be read.
func (b *browser) text(body string, err error, width int) []string {
	if err != nil {
		return wrapped(explain(err), width)
	}
	return widget.Break(strings.Split(markdown.Page{Width: width, Colour: b.style.HasColour()}.Render(body), "\n"), width)
}
