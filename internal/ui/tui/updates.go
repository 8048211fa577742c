package tui

import (
	"cmp"
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/ui/widget"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// updates is the tab of what `outdated` finds. The sources are asked only once it is opened.
type updates struct {
	*browser
	outcome change.Outcome
	loading bool
	list    widget.List
}

type outdatedMsg change.Outcome

func (t *updates) title() string { return "Updates" }

func (t *updates) load() tea.Cmd {
	t.loading = true
	return t.tasks.Start("outdated", func(ctx context.Context) tea.Msg {
		return outdatedMsg(change.Run(ctx, t.app, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
			return ws.Outdated(ctx)
		})))
	})
}

func (t *updates) receive(msg tea.Msg) tea.Cmd {
	if outcome, ok := msg.(outdatedMsg); ok {
		t.outcome = change.Outcome(outcome)
		t.loading = false
	}
	return nil
}

func (t *updates) selected() (c workspace.Change, ok bool) {
	if changes := t.outcome.Changes; len(changes) > 0 && !t.loading {
		return changes[min(t.list.Cursor, len(changes)-1)], true
	}
	return c, false
}

func (t *updates) press(key string, _ tea.Msg) (tea.Cmd, bool) {
	c, ok := t.selected()
	name := c.Skill
	if c.Collection != "" { // it moves as a whole, and a new member has no name here yet
		name = "collection:" + c.Collection
	}
	options := workspace.UpdateOptions{Names: []string{name}, Merge: key == "m"}
	switch {
	case key == "r":
		return t.load(), true
	case key == "u" && ok:
		return t.apply(t.workspace.Scope(), change.Update(options), "update", name), true
	case key == "m" && ok:
		return t.apply(t.workspace.Scope(), change.Update(options), "update", name, "--merge"), true
	}
	return nil, false
}

func (t *updates) heading() heading {
	if t.loading {
		return heading{placeholder: "Asking the sources…"}
	}
	return heading{placeholder: cmp.Or(change.CountUpdates(t.outcome.Changes), "0 skills") + " can be updated"}
}

func (t *updates) cursor() (*widget.List, int) {
	if t.loading {
		return &widget.List{}, 0
	}
	return &t.list, len(t.outcome.Changes)
}

func (t *updates) row(i, width int) string {
	return widget.Fit(t.wording.Change(t.outcome.Changes[i]), width)
}

func (t *updates) page() page {
	c, ok := t.selected()
	switch {
	case t.loading:
		return page{}
	case !ok && t.outcome.Error != nil:
		return note(explain(t.outcome.Error))
	case !ok:
		return note("Everything in " + t.app.Short(t.workspace.Root()) + " is up to date.\n" + strings.Join(t.outcome.Warnings, "\n"))
	case c.Action == workspace.ActionSkip:
		return note(c.Message + "\n" + c.Hint)
	}
	p := page{id: c.Skill + " " + c.Resolved, top: t.about(c.Skill, t.app.Short(c.Source), c.Message)}
	p.rest = func(ctx context.Context, width int) []string {
		if c.Action == workspace.ActionInstall { // a collection's new member has only its text
			reading, err := library.Read(ctx, t.app, library.Found{Source: c.Source})
			return t.text(reading.Body, err, width)
		}
		diff, err := t.workspace.Diff(ctx, c.Skill, true)
		if err != nil {
			return t.text("", err, width)
		}
		return widget.Break(t.wording.Diff(diff), width)
	}
	return p
}

func (t *updates) keys() []string {
	actions := []string{"u", "update", "m", "merge my edits", "z", "undo"}
	if t.reading {
		return actions
	}
	return append(actions, "enter", "read", "r", "recheck", "tab", "next", "q", "quit")
}
