package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/app/suggest"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/internal/ui/widget"
	"github.com/skillctl/skillctl/pkg/workspace"
	"github.com/skillctl/skillctl/registry"
)

// discover is the tab that searches as the user types. Only Ctrl-F sends the query anywhere.
type discover struct {
	*browser
	// opening guards opened, which tasks set; library is the same once Update has heard of it.
	opening     sync.Mutex
	opened      *library.Library
	library     *library.Library
	hasCatalogs bool
	// suggested are shown while nothing is typed.
	suggested []suggest.Offer

	query string
	// asked is the search that was started last, and answered the one that results are from.
	asked, answered search
	results         []suggest.Offer
	total           int
	err             error
	list            widget.List
}

type search struct {
	text  string
	limit int
	hubs  bool
}

type (
	libraryMsg struct {
		library     *library.Library
		hasCatalogs bool
		err         error
	}
	suggestedMsg []suggest.Offer
	resultsMsg   struct {
		search
		found *library.SearchResults
		err   error
	}
)

func (t *discover) title() string { return "Discover" }

func (t *discover) load() tea.Cmd {
	return t.tasks.Start("library", func(ctx context.Context) tea.Msg {
		t.opening.Lock()
		defer t.opening.Unlock()
		var err error
		if t.opened == nil {
			t.opened, err = library.Open(ctx, t.app, library.Options{PrivateFiles: true})
		} else {
			err = t.opened.Refresh(ctx)
		}
		catalogs, _ := library.NewCatalogs(t.app).All() // Open fails too if this does
		return libraryMsg{t.opened, len(catalogs) > 0, err}
	})
}

// close is for after the tasks have stopped.
func (t *discover) close() {
	if t.opened != nil {
		t.opened.Close()
	}
}

func (t *discover) receive(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case libraryMsg:
		t.library, t.hasCatalogs, t.err = msg.library, msg.hasCatalogs, msg.err
		if t.err == nil {
			return tea.Batch(t.search(search{text: t.query, limit: t.asked.limit, hubs: t.asked.hubs}), t.suggest())
		}
	case suggestedMsg:
		t.suggested = msg
	case resultsMsg:
		if msg.search == t.asked {
			t.show(msg)
		}
	case movedMsg:
		if t.list.Cursor >= len(t.results)-t.height/2 && len(t.results) < t.total && t.asked == t.answered {
			return t.search(search{text: t.query, limit: 4 * t.asked.limit, hubs: t.asked.hubs})
		}
	}
	return nil
}

func (t *discover) suggest() tea.Cmd {
	if t.workspace.Scope() != workspace.ScopeProject {
		return nil
	}
	a, lib := *t.app, t.library
	a.WorkDir = t.workspace.Root()
	return t.tasks.Start("suggest", func(ctx context.Context) tea.Msg {
		report, err := suggest.Suggest(ctx, &a, lib, false)
		if err != nil { // the tab then lists every skill, as it does outside a project
			return nil
		}
		return suggestedMsg(report.Results)
	})
}

func (t *discover) search(s search) tea.Cmd {
	s.limit = max(s.limit, t.height)
	t.asked = s
	lib := t.library
	if lib == nil {
		return nil
	}
	return t.tasks.Start("search", func(ctx context.Context) tea.Msg {
		msg := resultsMsg{search: s}
		query := registry.Query{Text: s.text, Limit: s.limit, Fold: true}
		if s.hubs {
			msg.found, msg.err = library.Search(ctx, t.app, library.SearchRequest{Query: query})
		} else {
			msg.found, msg.err = lib.Search(ctx, query)
		}
		return msg
	})
}

func (t *discover) show(msg resultsMsg) {
	if msg.text != t.answered.text || msg.hubs != t.answered.hubs {
		t.list = widget.List{}
	}
	t.answered = msg.search
	t.err = msg.err
	t.results, t.total = nil, 0
	if msg.err != nil {
		return
	}
	t.total = msg.found.Total
	for _, result := range msg.found.Results {
		t.results = append(t.results, suggest.Offer{SearchResult: result})
	}
	if msg.hubs {
		t.warn(msg.found.Warnings)
	}
}

func (t *discover) isSuggesting() bool { return t.answered.text == "" && len(t.suggested) > 0 }

func (t *discover) offers() []suggest.Offer {
	if t.isSuggesting() {
		return t.suggested
	}
	return t.results
}

func (t *discover) selected() (offer suggest.Offer, ok bool) {
	if offers := t.offers(); len(offers) > 0 {
		return offers[min(t.list.Cursor, len(offers)-1)], true
	}
	return offer, false
}

func (t *discover) press(key string, msg tea.Msg) (tea.Cmd, bool) {
	switch {
	case t.reading:
		if key == "i" {
			return t.install(), true
		}
		return nil, false
	case key == "enter": // not while the rows are about to change under the cursor
		return nil, t.asked.text != t.answered.text
	case key == "esc" && t.query == "":
		return nil, false
	case key == "ctrl+f" && strings.TrimSpace(t.query) != "":
		return t.search(search{text: t.query, hubs: true}), true
	case key == "ctrl+a" && !t.hasCatalogs:
		return t.addStarter(), true
	}
	query := widget.Edit(t.query, msg)
	if key == "esc" {
		query = ""
	}
	if query == t.query {
		return nil, true
	}
	t.query = query
	return t.search(search{text: query}), true
}

// install waits for the review, so that nothing is installed before its findings are on the screen.
func (t *discover) install() tea.Cmd {
	offer, ok := t.selected()
	if !ok || !t.complete {
		return nil
	}
	scope := t.workspace.Scope()
	address := offer.AddressFor(scope)
	options := change.InstallOptions{Addresses: []string{address}, Pick: hub.Request{Needs: true}}
	return t.apply(scope, change.Install(t.app, options), "install", address)
}

func (t *discover) addStarter() tea.Cmd {
	return t.start([]string{"catalog", "add", "--starter"}, nil, func(ctx context.Context) result {
		report, err := library.NewCatalogs(t.app).Add(ctx, library.Starter(), "")
		done := result{wrote: len(report.Changes) > 0, summary: english.Plural(len(report.Changes), "catalog", ""), warnings: report.Warnings}
		if err != nil {
			done.failure = fault.From(err)
		}
		return done
	})
}

func (t *discover) heading() heading {
	h := heading{text: t.style.Accent("› ") + t.query, typing: true}
	if t.query == "" {
		h.placeholder = "type a name, a topic or a need"
	}
	switch {
	case t.library == nil && t.err == nil:
		h.aside = "indexing…"
	case t.asked.hubs && t.asked != t.answered:
		h.aside = "asking the hubs…"
	case t.isSuggesting():
		h.aside = "suggested for this project"
	case t.answered.text == "":
		h.aside = humanize.Comma(int64(t.total)) + " skills"
	default:
		h.aside = fmt.Sprintf("%s for “%s”", humanize.Comma(int64(t.total)), t.answered.text)
	}
	return h
}

func (t *discover) cursor() (*widget.List, int) { return &t.list, len(t.offers()) }

func (t *discover) row(i, width int) string {
	offer := t.offers()[i]
	name := t.style.Bold(term.Line(offer.Name))
	if offer.Installed {
		name += t.style.Good(" ✓")
	}
	owner := term.Line(offer.Owner)
	if len(offer.Copies) > 0 {
		owner += fmt.Sprintf(" +%d", len(offer.Copies))
	}
	nameWidth, ownerWidth := min(33, width/2), min(13, width/4)
	about := widget.Fit(term.Line(cmp.Or(offer.Because, offer.Description)), width-nameWidth-ownerWidth-2)
	return widget.Fit(name, nameWidth) + " " + t.style.Accent(widget.Fit(owner, ownerWidth)) + " " + t.style.Faint(about)
}

func (t *discover) page() page {
	offer, ok := t.selected()
	switch {
	case t.err != nil:
		return note(explain(t.err))
	case !ok && t.library == nil:
		return page{}
	case !ok && !t.hasCatalogs:
		return note("You have no catalog, so there is little to find. Ctrl+A adds well-kept public repositories, and Ctrl+F asks the hubs.")
	case !ok:
		return note("No skill matches. Ctrl+F asks the hubs too.")
	}
	p := page{id: offer.Source + " " + offer.Slug, top: t.about(offer.Name, t.wording.Origins(offer.SearchResult), offer.Description)}
	lib := t.library
	switch {
	case t.reading:
		p.id += " review"
		p.top = t.about(offer.Name, t.wording.Origins(offer.SearchResult), "") // so that the findings are in sight
		p.rest = func(ctx context.Context, width int) []string { return t.review(ctx, lib, offer.SearchResult, width) }
	case offer.Slug != "" || offer.Path != "": // a hub's skill is downloaded only for the review
		p.rest = func(ctx context.Context, width int) []string {
			reading, err := library.Read(ctx, t.app, offer.Found)
			return t.text(reading.Body, err, width)
		}
	}
	return p
}

func (t *discover) keys() []string {
	switch {
	case t.reading:
		return []string{"i", "install"}
	case !t.hasCatalogs && t.library != nil:
		return []string{"ctrl+a", "add catalogs", "ctrl+f", "ask hubs", "enter", "review", "tab", "next", "esc", "quit"}
	case t.query != "":
		return []string{"enter", "review and install", "ctrl+f", "ask the hubs", "tab", "next", "esc", "clear"}
	}
	return []string{"enter", "review and install", "↑↓", "move", "tab", "next", "esc", "quit"}
}
