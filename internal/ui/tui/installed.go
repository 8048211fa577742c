package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/internal/ui/widget"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// installed is the tab of the user's skills, in groups.
type installed struct {
	*browser
	skills []app.Skill
	// usage comes later than skills, since it reads the agents' records.
	usage      map[string]inspect.SkillUsage
	hasRecords bool
	err        error
	loaded     bool

	filter    string
	filtering bool
	rows      []installedRow
	list      widget.List
}

// installedRow is a skill, or the heading of a group of them.
type installedRow struct {
	group string
	// skills are those that an action on the row is about.
	skills    []app.Skill
	isHeading bool
}

type (
	skillsMsg struct {
		skills []app.Skill
		err    error
	}
	usageMsg inspect.UsageReport
)

func (t *installed) title() string { return "Installed" }

func (t *installed) load() tea.Cmd {
	return tea.Batch(t.tasks.Start("skills", func(ctx context.Context) tea.Msg {
		skills, _, err := t.app.Skills(ctx) // a skill that cannot be read says so on its page
		return skillsMsg{skills, err}
	}), t.tasks.Start("usage", func(ctx context.Context) tea.Msg {
		report, _ := inspect.Usage(ctx, t.app, 0) // without it, two columns stay empty
		return usageMsg(report)
	}))
}

func (t *installed) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case skillsMsg:
		was := t.selected()
		t.skills, t.err = msg.skills, msg.err
		slices.SortStableFunc(t.skills, func(a, b app.Skill) int {
			return cmp.Or(placeOf(a)-placeOf(b), cmp.Compare(a.Collection, b.Collection))
		})
		t.arrange()
		if i := slices.IndexFunc(t.rows, func(row installedRow) bool { return row.id() == was.id() }); i >= 0 {
			t.list.Cursor = i
		} else if !t.loaded {
			t.list.Cursor = 1
		}
		t.loaded = true
	case usageMsg:
		t.usage = map[string]inspect.SkillUsage{}
		t.hasRecords = msg.Since != nil
		for _, used := range msg.Skills {
			t.usage[used.Name] = used
		}
	}
	return nil
}

// placeOf orders the groups: the project's skills, the user's, then the builtins.
func placeOf(s app.Skill) int {
	switch {
	case s.Tier == workspace.TierBuiltin:
		return 2
	case s.Scope == workspace.ScopeUser:
		return 1
	}
	return 0
}

func (t *installed) groupOf(s app.Skill) string {
	switch {
	case s.Collection == "":
		return []string{"This project", "Yours", "Builtin"}[placeOf(s)]
	case s.Scope != t.workspace.Scope():
		return s.Collection + " (your collection)"
	}
	return s.Collection + " (collection)"
}

// arrange makes the rows from the skills that pass the filter.
func (t *installed) arrange() {
	t.rows = nil
	heading := -1
	for i, s := range t.skills {
		if t.filter != "" && !widget.Matches(strings.ToLower(s.Name+" "+s.Collection+" "+s.Description), t.filter) {
			continue
		}
		group := t.groupOf(s)
		if heading < 0 || t.rows[heading].group != group {
			heading = len(t.rows)
			t.rows = append(t.rows, installedRow{group: group, isHeading: true})
		}
		t.rows[heading].skills = append(t.rows[heading].skills, s)
		t.rows = append(t.rows, installedRow{group: group, skills: t.skills[i : i+1]})
	}
}

func (r installedRow) id() string {
	if r.isHeading || r.skills == nil {
		return r.group
	}
	return r.group + "/" + r.skills[0].Name
}

func (t *installed) selected() installedRow {
	if len(t.rows) == 0 {
		return installedRow{}
	}
	return t.rows[min(t.list.Cursor, len(t.rows)-1)]
}

func (t *installed) press(key string, msg tea.Msg) (tea.Cmd, bool) {
	switch {
	case t.filtering && key == "enter":
		t.filtering = false
	case key == "esc" && (t.filtering || t.filter != ""):
		t.filtering = false
		t.setFilter("")
	case t.filtering:
		t.setFilter(widget.Edit(t.filter, msg))
	case key == "/" && !t.reading:
		t.filtering = true
	case key == "space", key == "o", key == "x":
		return t.act(key), true
	default:
		return nil, false
	}
	return nil, true
}

func (t *installed) setFilter(filter string) {
	t.filter = filter
	t.arrange()
	t.list = widget.List{Cursor: 1}
}

// act changes the skill at the cursor, or the whole collection on its heading.
func (t *installed) act(key string) tea.Cmd {
	row := t.selected()
	if row.skills == nil || row.isHeading && row.skills[0].Collection == "" {
		return nil
	}
	first := row.skills[0]
	name := first.Name
	if row.isHeading {
		name = "collection:" + first.Collection
	}
	scope := first.Scope
	if app.IsIdleBuiltin(first.Location) { // it is every workspace's to enable
		scope = t.workspace.Scope()
	}
	which := workspace.Selection{Names: []string{name}}
	switch {
	case key == "x":
		return t.apply(scope, change.Remove(which), "remove", name)
	case key == "o":
		which.OnDemand = true
		return t.apply(scope, change.Enable(which), "enable", "--on-demand", name)
	case slices.ContainsFunc(row.skills, func(s app.Skill) bool { return s.Enabled }):
		return t.apply(scope, change.Disable(which), "disable", name)
	}
	return t.apply(scope, change.Enable(which), "enable", name)
}

func (t *installed) heading() heading {
	h := heading{text: t.style.Accent("/ ") + t.filter, typing: t.filtering}
	if !t.filtering && t.filter == "" {
		h.text = t.style.Faint("/ to filter")
	}
	if t.loaded {
		enabled, cost := t.sum(t.skills)
		h.aside = fmt.Sprintf("%d of %d enabled, %s tokens on every turn", enabled, len(t.skills), humanize.Comma(int64(cost)))
	}
	return h
}

func (t *installed) sum(skills []app.Skill) (enabled, tokens int) {
	for i := range skills {
		if s := &skills[i]; s.Enabled {
			enabled++
			tokens += t.usage[s.Name].Tokens
		}
	}
	return enabled, tokens
}

func (t *installed) cursor() (*widget.List, int) { return &t.list, len(t.rows) }

func (t *installed) row(i, width int) string {
	const stateWidth, costWidth, useWidth, narrow = 10, 12, 15, 60
	row := t.rows[i]
	if row.isHeading {
		return t.style.Bold(term.Line(row.group)) + "  " + t.style.Faint(english.Plural(len(row.skills), "skill", ""))
	}
	s := row.skills[0]
	mark, state := t.style.Faint("○"), t.style.Faint("disabled")
	switch {
	case s.Enabled:
		mark, state = t.style.Good("●"), t.style.Good("enabled")
	case s.OnDemand:
		mark, state = t.style.Accent("◐"), t.style.Accent("on demand")
	}
	columns := widget.Fit(state, stateWidth)
	if width >= narrow {
		columns += t.style.Faint(fmt.Sprintf("%*s%*s", costWidth, t.cost(s), useWidth, t.lastUse(s)))
	}
	s.Tier = "" // its group says that it is builtin
	return widget.Apart("  "+mark+" "+term.Line(s.Name)+"  "+t.style.Caution(t.wording.Remarks(s)), columns, width)
}

func (t *installed) cost(s app.Skill) string {
	if tokens := t.usage[s.Name].Tokens; s.Enabled && tokens > 0 {
		return fmt.Sprintf("%d tokens", tokens)
	}
	return ""
}

func (t *installed) lastUse(s app.Skill) string {
	switch used, known := t.usage[s.Name]; {
	case used.LastUsed != nil:
		return humanize.Time(*used.LastUsed)
	case known && t.hasRecords:
		return "not used"
	}
	return ""
}

func (t *installed) page() page {
	row := t.selected()
	switch {
	case t.err != nil:
		return note(explain(t.err))
	case row.skills == nil && t.loaded:
		return note("No skill matches. Esc clears the filter.")
	case row.skills == nil:
		return page{}
	case row.isHeading:
		enabled, cost := t.sum(row.skills)
		text := fmt.Sprintf("%s: %d of %d enabled, %d tokens on every turn.", row.group, enabled, len(row.skills), cost)
		if row.skills[0].Collection != "" {
			text += " A key on this row acts on the whole collection."
		}
		return note(text)
	}
	s := row.skills[0]
	facts := t.app.Short(cmp.Or(s.Source, s.Dir))
	return page{id: row.id() + s.Resolved, top: t.about(s.Name, facts, s.Description), rest: func(_ context.Context, width int) []string {
		parsed, err := s.Load(t.app.Limits)
		if parsed == nil {
			return t.text("", err, width)
		}
		return t.text(parsed.Body, nil, width)
	}}
}

func (t *installed) keys() []string {
	actions := []string{"space", "on/off", "o", "on demand", "x", "remove", "z", "undo"}
	switch {
	case t.filtering:
		return []string{"↑↓", "move", "enter", "keep the filter", "esc", "clear it"}
	case t.reading:
		return actions
	}
	return append(actions, "enter", "read", "tab", "next", "q", "quit")
}
