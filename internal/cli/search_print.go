package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// pipedWidth keeps a description to one readable line where no terminal sets a width.
const pipedWidth = 200

// printResults gives each skill two lines: what it is, and how to get it.
// The second is never cut, so that the address can be copied.
func (in *invocation) printResults(a *app.App, found *library.SearchResults) {
	style := in.out.Style
	width := cmp.Or(in.out.Width, pipedWidth)
	for _, result := range found.Results {
		in.out.Print(term.Cut(strings.TrimSpace(headline(found, result, style, width)), width))
		address := result.Source
		if address == result.Path && !strings.Contains(address, " ") { // in quotes, a shell leaves ~ alone
			address = a.Short(address)
		}
		address = "  " + strings.NewReplacer("\n", " ", "\t", " ").Replace(term.Text(address))
		from := ""
		if parts := origins(result); len(parts) > 0 {
			from = "  " + term.Line(strings.Join(parts, ", "))
		}
		if width := in.out.Width; from != "" && width > 0 && (ansi.StringWidth(address)-1)%width+1+len(from) > width {
			in.out.Print(style.Faint(address) + "\n" + style.Faint(from))
		} else {
			in.out.Print(style.Faint(address + from))
		}
		if len(result.Explain) > 0 {
			var shares []string
			for _, share := range result.Explain {
				shares = append(shares, fmt.Sprintf("%s %.2f", share.Part, share.Score))
			}
			in.out.Print(term.Wrap(fmt.Sprintf("%.2f = %s", result.Score, strings.Join(shares, " + ")), "  ", in.out.Width))
		}
	}
}

// headline is a result's name and description, with the words that matched in colour.
func headline(found *library.SearchResults, result library.SearchResult, style term.Style, width int) string {
	name, description := term.Line(cmp.Or(result.Slug, result.Name)), term.Line(result.Description)
	if !style.HasColour() {
		return name + "  " + description
	}
	description = ansi.Truncate(description, width, "") // only what is shown is stemmed
	return highlightName(found, name, style) + "  " + found.Ranked.Highlight(description, style.Accent)
}

// highlightName styles each piece on its own, since a colour's end also ends bold.
func highlightName(found *library.SearchResults, name string, style term.Style) string {
	pieces := strings.Split(found.Ranked.Highlight(name, func(match string) string { return "\n" + match + "\n" }), "\n")
	for i, piece := range pieces {
		if i%2 == 1 {
			piece = style.Accent(piece)
		}
		pieces[i] = style.Bold(piece)
	}
	return strings.Join(pieces, "")
}

// origins say whose a result is, how popular it is, and whether it is installed.
func origins(result library.SearchResult) []string {
	var parts []string
	if result.Owner != "" {
		parts = append(parts, "by "+result.Owner)
	}
	if result.Plugin {
		parts = append(parts, "plugin")
	}
	if result.Catalog != "" {
		parts = append(parts, "catalog")
	}
	parts = append(parts, result.Hubs...)
	if result.Installs > 0 {
		parts = append(parts, humanize.Comma(result.Installs)+" installs")
	} else if result.Stars > 0 {
		parts = append(parts, humanize.Comma(result.Stars)+" stars")
	}
	parts = append(parts, standing(result.Found)...)
	if len(result.Copies) > 0 {
		parts = append(parts, english.Plural(len(result.Copies), "other copy", "other copies"))
	}
	return parts
}

func standing(found library.Found) (parts []string) {
	switch {
	case found.Tier == workspace.TierBuiltin:
		parts = append(parts, "builtin")
	case found.Installed && found.Scope == workspace.ScopeProject:
		parts = append(parts, "installed in this project")
	case found.Installed:
		parts = append(parts, "installed")
	}
	if found.OnDemand {
		parts = append(parts, "on demand")
	} else if found.Tier != "" && !found.Enabled {
		parts = append(parts, "disabled")
	}
	return parts
}

func (in *invocation) notePage(found *library.SearchResults, offset int) {
	switch last := offset + len(found.Results); {
	case found.Total == 0:
		in.out.Note("No skill matches.")
	case len(found.Results) == 0:
		in.out.Note(fmt.Sprintf("There is nothing at offset %d: the last match is number %d.", offset, found.Total))
	case last < found.Total:
		in.out.Note(fmt.Sprintf("%d to %d of %s. For more, add --offset %d.", offset+1, last, humanize.Comma(int64(found.Total)), last))
	}
}

// warnBriefly keeps a tree with many bad skills from burying the result.
func (in *invocation) warnBriefly(warnings []string) {
	const most = 10
	if len(warnings) <= most || in.out.Verbose {
		in.out.Warn(warnings...)
		return
	}
	in.out.Warn(warnings[:most]...)
	in.out.Warn(fmt.Sprintf("and %d more, which -v shows", len(warnings)-most))
}
