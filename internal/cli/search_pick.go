package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/markdown"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/registry"
)

func (in *invocation) pickResults(ctx context.Context, a *app.App, results []library.SearchResult) error {
	var rows [][]string
	var found []library.Found
	for _, result := range results {
		about := strings.Trim(strings.Join(origins(result), ", ")+": "+result.Description, ": ")
		rows = append(rows, []string{result.Name, about})
		found = append(found, result.Found)
	}
	picked, err := in.out.Choose(ctx, term.Choice{Title: "Install which of these?", Rows: rows, Preview: in.previewer(a, found)})
	if err != nil {
		return err
	}
	ws, err := a.Workspace(ctx)
	if err != nil {
		return err
	}
	var o installOptions
	o.Pick.Needs = true
	for _, i := range picked {
		o.Addresses = append(o.Addresses, results[i].AddressFor(ws.Scope()))
	}
	return in.install(ctx, a, o)
}

// offerChooser asks which of the skills at an address to install.
func (in *invocation) offerChooser(ctx context.Context, a *app.App) func([]hub.Candidate) ([]int, error) {
	return func(offers []hub.Candidate) ([]int, error) {
		areNamesakes := !slices.ContainsFunc(offers, func(offer hub.Candidate) bool { return offer.Name != offers[0].Name })
		choice := term.Choice{Title: english.Plural(len(offers), "skill", "") + " are there. Install which?", One: areNamesakes}
		var found []library.Found
		for _, offer := range offers {
			whose := ""
			if areNamesakes {
				whose = a.Short(offer.Source)
			}
			choice.Rows = append(choice.Rows, []string{offer.Name, whose, cmp.Or(offer.Problem, offer.Description)})
			found = append(found, library.Found{Description: offer.Description, Source: offer.Source})
		}
		choice.Preview = in.previewer(a, found)
		return in.out.Choose(ctx, choice)
	}
}

// lookUp finds the skill of a name, and asks which is meant if several have it.
func (in *invocation) lookUp(ctx context.Context, a *app.App, lib *library.Library, name string) (registry.Entry, error) {
	entry, err := lib.Lookup(ctx, name)
	if !fault.Is(err, fault.ChoiceNeeded) || !in.out.CanAsk() {
		return entry, err
	}
	entries, err := lib.Find(ctx, name)
	if err != nil {
		return entry, err
	}
	choice := term.Choice{Title: english.Plural(len(entries), "skill", "") + " are named " + name + ". Which one?", One: true}
	var found []library.Found
	for i, entry := range entries {
		found = append(found, lib.Describe(entry))
		choice.Rows = append(choice.Rows, []string{entry.Slug, found[i].Owner, entry.Description})
	}
	choice.Preview = in.previewer(a, found)
	picked, err := in.out.Choose(ctx, choice)
	if err != nil {
		return entry, err
	}
	return entries[picked[0]], nil
}

// previewer shows each skill's address, description, abilities and text in the picker.
func (in *invocation) previewer(a *app.App, skills []library.Found) func(ctx context.Context, row, width int) string {
	// dwell keeps a cursor that only passes over a row from starting a download.
	const dwell = 250 * time.Millisecond
	style := in.out.ErrStyle()
	return func(ctx context.Context, row, width int) string {
		found := skills[row]
		if found.Path == "" {
			select {
			case <-time.After(dwell):
			case <-ctx.Done():
				return ""
			}
		}
		lines := append([]string{style.Faint(term.Line(a.Short(found.Source)))}, markdown.Wrap(found.Description, width)...)
		reading, err := library.Read(ctx, a.Unattended(), found)
		if err != nil {
			reading.Body = "Its text cannot be shown: " + err.Error()
		}
		for _, ability := range in.abilityLines(reading.Abilities) {
			for _, line := range markdown.Wrap(ability, width) {
				lines = append(lines, style.Caution(line))
			}
		}
		return strings.Join(lines, "\n") + "\n\n" + markdown.Page{Width: width, Colour: style.HasColour()}.Render(reading.Body)
	}
}
