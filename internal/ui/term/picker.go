package term

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/skillctl/skillctl/internal/ui/widget"
)

const (
	mostRowsShown, mostPreviewLines = 10, 9
	// pickerChrome counts the lines of the title, the filter, the rule and the help.
	pickerChrome = 4
)

// picker is the model of a Choice. It draws below what was printed before it, which stays in sight.
type picker struct {
	choice Choice
	style  Style
	tasks  *widget.Tasks
	// cells are the clean rows, lines their aligned form, and lower what the filter looks in.
	cells        [][]string
	lines, lower []string

	filter string
	// visible are the rows that pass the filter.
	visible []int
	list    widget.List
	marked  map[int]bool

	// preview is the text for the row previewed, as last laid out.
	preview   []string
	previewed int
	pager     widget.Pager

	width, height     int
	picked            []int
	done, interrupted bool
}

// previewMsg brings a preview that was read in the background.
type previewMsg struct {
	row, width int
	text       string
}

func newPicker(choice Choice, style Style, tasks *widget.Tasks) *picker {
	p := &picker{choice: choice, style: style, tasks: tasks, marked: map[int]bool{}, previewed: -1}
	var styled [][]string
	for _, row := range choice.Rows {
		cells := cleanCells(row)
		p.cells = append(p.cells, cells)
		p.lower = append(p.lower, strings.ToLower(strings.Join(cells, "\n")))
		styled = append(styled, append([]string{style.Bold(cells[0])}, cells[1:]...))
	}
	p.lines = Align(styled, 0)
	for _, row := range choice.Marked {
		p.marked[row] = true
	}
	p.applyFilter("")
	return p
}

// Init implements tea.Model.
func (p *picker) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if p.done { // keys that were typed ahead must not change the answer
		return p, nil
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
		p.previewed = -1
	case previewMsg:
		if msg.row == p.previewed && msg.width == p.width {
			p.preview = widget.Break(strings.Split(msg.text, "\n"), p.width)
		}
	case tea.PasteMsg:
		p.applyFilter(widget.Edit(p.filter, msg))
	case tea.KeyPressMsg:
		if end := p.press(msg); end != nil {
			p.done = true
			return p, end
		}
	}
	return p, p.loadPreview()
}

// press returns a command if the key ends the picker.
func (p *picker) press(press tea.KeyPressMsg) tea.Cmd {
	rows, previewLines := p.heights()
	switch key := widget.Key(press); {
	case key == "ctrl+c":
		p.interrupted = true
		return tea.Quit
	case key == "esc" && p.filter != "":
		p.applyFilter("")
	case key == "esc", key == "ctrl+d":
		return tea.Quit
	case key == "enter":
		if p.picked = p.answer(); len(p.picked) > 0 {
			return tea.Quit
		}
	case (key == "space" || key == "tab") && !p.choice.One:
		p.toggle(p.visible[min(p.list.Cursor, len(p.visible)):min(p.list.Cursor+1, len(p.visible))])
	case key == "ctrl+a" && !p.choice.One:
		p.toggle(p.visible)
	case key == "right":
		p.pager.Scroll(previewLines)
	case key == "left":
		p.pager.Scroll(-previewLines)
	case p.list.Move(key, len(p.visible), rows):
	default:
		if filter := widget.Edit(p.filter, press); filter != p.filter {
			p.applyFilter(filter)
		}
	}
	return nil
}

// toggle marks the rows, or unmarks them if all are marked.
func (p *picker) toggle(rows []int) {
	mark := slices.ContainsFunc(rows, func(row int) bool { return !p.marked[row] })
	for _, row := range rows {
		if mark {
			p.marked[row] = true
		} else {
			delete(p.marked, row)
		}
	}
}

// answer is the marked rows, or else the one at the cursor.
func (p *picker) answer() []int {
	if len(p.marked) == 0 && len(p.visible) > 0 {
		return []int{p.visible[p.list.Cursor]}
	}
	return slices.Sorted(maps.Keys(p.marked))
}

// applyFilter puts the rows whose names match before those that match elsewhere.
func (p *picker) applyFilter(filter string) {
	var exact, byName, others []int
	for row, text := range p.lower {
		name, _, _ := strings.Cut(text, "\n")
		switch {
		case strings.EqualFold(name, filter):
			exact = append(exact, row)
		case widget.Matches(name, filter):
			byName = append(byName, row)
		case widget.Matches(text, filter):
			others = append(others, row)
		}
	}
	p.filter = filter
	p.visible = slices.Concat(exact, byName, others)
	p.list = widget.List{}
}

// loadPreview starts to read the preview once the cursor is on another row.
func (p *picker) loadPreview() tea.Cmd {
	if len(p.visible) == 0 || p.width == 0 {
		p.preview, p.previewed = nil, -1
		return nil
	}
	row, width := p.visible[p.list.Cursor], p.width
	if row == p.previewed {
		return nil
	}
	p.previewed = row
	p.pager = widget.Pager{}
	p.preview = strings.Split(ansi.Wrap(strings.Join(slices.DeleteFunc(slices.Clone(p.cells[row]), func(cell string) bool { return cell == "" }), "\n"), width, ""), "\n")
	if p.choice.Preview == nil {
		return nil
	}
	return p.tasks.Start("preview", func(ctx context.Context) tea.Msg {
		return previewMsg{row, width, p.choice.Preview(ctx, row, width)}
	})
}

// heights shares out the terminal's lines, leaving one for the command that was typed.
func (p *picker) heights() (rows, previewLines int) {
	room := p.height - pickerChrome - 1
	rows = max(1, min(len(p.lines), mostRowsShown, (room+1)/2))
	wanted := mostPreviewLines
	if p.choice.Preview == nil {
		wanted /= 2
	}
	return rows, max(0, min(wanted, room-rows))
}

// View implements tea.Model.
func (p *picker) View() tea.View {
	if p.done || p.width == 0 {
		return tea.NewView("")
	}
	rows, previewLines := p.heights()
	prompt := p.style.Accent("› ") + p.filter
	cursor := tea.NewCursor(min(ansi.StringWidth(prompt), p.width-1), 1)
	if p.filter == "" {
		prompt += p.style.Faint("type to filter")
	}
	lines := []string{p.style.Bold(Line(p.choice.Title)), widget.Apart(prompt, p.style.Faint(p.count()), p.width)}
	lines = append(lines, widget.Fill(p.rowLines(rows), rows)...)
	preview, more := p.pager.Window(p.preview, previewLines)
	label := ""
	if more {
		label = "←→ more"
	}
	lines = append(lines, p.style.Faint(widget.Rule(label, p.width)))
	lines = append(lines, widget.Fill(preview, previewLines)...)
	help := []string{"↑↓", "move", "space", "mark", "ctrl+a", "all", "enter", "accept", "esc", "cancel"}
	if p.choice.One {
		help = []string{"↑↓", "move", "enter", "choose", "esc", "cancel"}
	}
	view := tea.NewView(widget.Frame(append(lines, p.style.Keys(help...)), p.width, p.height))
	view.Cursor = cursor
	return view
}

func (p *picker) count() string {
	count := fmt.Sprintf("%d of %d", len(p.visible), len(p.lines))
	if len(p.marked) > 0 {
		count = fmt.Sprintf("%d marked · %s", len(p.marked), count)
	}
	return count
}

func (p *picker) rowLines(height int) (lines []string) {
	if len(p.visible) == 0 {
		return []string{p.style.Faint("  Nothing matches. Esc clears the filter.")}
	}
	first, end := p.list.Window(len(p.visible), height)
	for i := first; i < end; i++ {
		row := p.visible[i]
		line := p.style.Pointer(i == p.list.Cursor)
		switch {
		case p.choice.One:
		case p.marked[row]:
			line += p.style.Good("● ")
		default:
			line += p.style.Faint("○ ")
		}
		lines = append(lines, line+p.lines[row])
	}
	return lines
}
