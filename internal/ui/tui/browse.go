// Package tui is `browse`, the full-screen view. It decides nothing: what it shows comes
// from app, and each action is the change.Request that a command would make.
package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/internal/ui/widget"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Wording is how the commands put things, so that the view says the same. Each gives clean text.
type Wording struct {
	Change    func(workspace.Change) string
	Diff      func(workspace.Diff) []string
	Origins   func(library.SearchResult) string
	Abilities func(*workspace.Abilities) []string
	Remarks   func(app.Skill) string
	// Flags end each command, so that it acts where the view does.
	Flags []string
}

// Browse shows the view until the user leaves it. It returns the commands for the changes that were made.
func Browse(ctx context.Context, a *app.App, terminal *term.Terminal, wording Wording) (commands []string, err error) {
	b := &browser{app: a.Unattended(), style: terminal.Style, wording: wording, tasks: widget.NewTasks(ctx)}
	if b.workspace, err = b.app.Workspace(ctx); err != nil {
		return nil, err
	}
	search := &discover{browser: b}
	b.tabs = []tab{&installed{browser: b}, search, &updates{browser: b}}
	b.stale = slices.Repeat([]bool{true}, len(b.tabs))
	err = terminal.Draw(ctx, b)
	b.tasks.Stop()
	search.close()
	if err == nil && b.interrupted {
		err = context.Canceled
	}
	return b.commands, err
}

// tab is one of the three lists.
type tab interface {
	title() string
	// load reads the tab's rows afresh, and receive takes any message but a key.
	load() tea.Cmd
	receive(msg tea.Msg) tea.Cmd
	// press obeys a key, or a paste, and reports whether it was one of the tab's.
	press(key string, msg tea.Msg) (cmd tea.Cmd, obeyed bool)

	heading() heading
	cursor() (list *widget.List, count int)
	row(i, width int) string
	// page is about the row at the cursor.
	page() page
	keys() []string
}

// heading is the line above a list.
type heading struct {
	text, aside string
	// typing puts the terminal's cursor at the end of text, before the placeholder.
	typing      bool
	placeholder string
}

// page is the text beside a list, which Enter shows on the whole screen.
type page struct {
	// id tells one skill's page from another. A page that is only a note has its text in place of one.
	id, note string
	// top is shown at once, and rest, if there is any, when it has been read.
	top  func(width int) []string
	rest func(ctx context.Context, width int) []string
}

type pageMsg struct {
	shown shownPage
	lines []string
}

type shownPage struct {
	id    string
	width int
}

type browser struct {
	app       *app.App
	workspace *workspace.Workspace
	style     term.Style
	wording   Wording
	tasks     *widget.Tasks

	tabs []tab
	// stale marks the tabs that must load before they are shown again.
	stale   []bool
	current int

	width, height int
	// reading is set while the page has the whole screen.
	reading bool
	shown   shownPage
	lines   []string
	// complete is set once lines has all of the page.
	complete bool
	pager    widget.Pager

	actions
	interrupted bool
}

func (b *browser) tab() tab { return b.tabs[b.current] }

// Init implements tea.Model.
func (b *browser) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (b *browser) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmds []tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		b.width, b.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		cmds = append(cmds, b.press(widget.Key(msg), msg))
	case tea.PasteMsg:
		cmds = append(cmds, b.press("", msg))
	case pageMsg:
		if msg.shown == b.shown {
			b.lines, b.complete = msg.lines, true
		}
	case doneMsg:
		b.finish(msg)
	default:
		for _, t := range b.tabs {
			cmds = append(cmds, t.receive(msg))
		}
	}
	if b.stale[b.current] {
		b.stale[b.current] = false
		cmds = append(cmds, b.tab().load())
	}
	return b, tea.Batch(append(cmds, b.turnPage())...)
}

func (b *browser) press(key string, msg tea.Msg) tea.Cmd {
	b.report = nil
	layout := b.layout()
	list, count := b.tab().cursor()
	switch {
	case key == "ctrl+c":
		b.interrupted = true
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case key == "tab":
		b.switchTo(b.current + 1)
	case key == "shift+tab":
		b.switchTo(b.current + len(b.tabs) - 1)
	case key == "right":
		b.pager.Scroll(layout.pageHeight - 1)
	case key == "left":
		b.pager.Scroll(1 - layout.pageHeight)
	case b.reading && (key == "esc" || key == "q"):
		b.reading = false
	case b.reading && b.pager.Move(key, layout.pageHeight):
	case !b.reading && list.Move(key, count, layout.listHeight):
		return b.tab().receive(movedMsg{})
	default:
		return b.pressInTab(key, msg)
	}
	return nil
}

// movedMsg tells a tab that its cursor has moved.
type movedMsg struct{}

func (b *browser) pressInTab(key string, msg tea.Msg) tea.Cmd {
	if cmd, obeyed := b.tab().press(key, msg); obeyed {
		return cmd
	}
	switch key {
	case "enter":
		b.reading = b.tab().page().id != ""
	case "z":
		return b.undo()
	case "q", "esc":
		if b.running == "" { // Ctrl-C still leaves, and the change then happens wholly or not at all
			return tea.Quit
		}
	}
	return nil
}

func (b *browser) switchTo(i int) {
	b.current = i % len(b.tabs)
	b.reading = false
}

// turnPage starts on the page for the cursor's row, unless that is the one that is shown.
func (b *browser) turnPage() tea.Cmd {
	p := b.tab().page()
	wanted := shownPage{b.tab().title() + p.id + p.note, b.layout().pageWidth}
	if wanted == b.shown || b.width == 0 {
		return nil
	}
	if wanted.id != b.shown.id {
		b.pager = widget.Pager{}
	}
	b.shown = wanted
	b.lines = nil
	b.complete = p.rest == nil
	if p.top != nil {
		b.lines = p.top(wanted.width)
	}
	top := slices.Clone(b.lines)
	if b.complete {
		return nil
	}
	b.lines = append(b.lines, "", b.style.Faint("Reading…"))
	return b.tasks.Start("page", func(ctx context.Context) tea.Msg {
		return pageMsg{wanted, slices.Concat(top, []string{""}, p.rest(ctx, wanted.width))}
	})
}
