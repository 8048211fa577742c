package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/ui/markdown"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/skill"
)

type shownSkill struct {
	*library.Shown
	Signer string `json:"signer,omitempty"`
}

func (in *invocation) printShown(a *app.App, s shownSkill) error {
	in.out.Warn(s.Warnings...)
	if in.out.JSON {
		return term.PrintJSON(in.out, s)
	}
	style := in.out.Style
	in.out.Print(strings.TrimSpace(style.Bold(term.Line(s.Name)) + "  " + style.Faint(strings.Join(standing(s.Found), ", "))))
	if s.Description != "" {
		in.out.Print(strings.Join(markdown.Wrap(s.Description, in.out.Width), "\n"))
	}
	in.out.Print("")
	for _, row := range in.shownRows(a, s) {
		const indent = "            "
		if row[1] != "" {
			value := markdown.Wrap(row[1], in.out.Width-len(indent))
			in.out.Print(style.Faint(row[0]) + indent[len(row[0]):] + strings.Join(value, "\n"+indent))
		}
	}
	if body := in.markdown(s.Body); body != "" {
		in.out.Print("\n" + body)
	}
	if s.Truncated {
		in.out.Note("\nThe text goes on. Add --section full for all of it.")
	}
	return nil
}

// markdown lays untrusted text out on a terminal; a pipe gets it as written.
func (in *invocation) markdown(text string) string {
	if in.out.Width == 0 {
		return strings.TrimRight(term.Text(text), "\n")
	}
	return markdown.Page{Width: in.out.Width, Colour: in.out.Style.HasColour()}.Render(text)
}

func (in *invocation) shownRows(a *app.App, s shownSkill) [][2]string {
	list := func(items []string) string {
		return abridgedList(items, in.out.Verbose || s.Section == library.SectionFull)
	}
	unless := func(value, dull string) string {
		if value == dull {
			return ""
		}
		return value
	}
	source := unless(s.Source, s.Path)
	folder := a.Short(s.Path)
	if s.Resolved != "" {
		source += " @ " + shortVersion(s.Resolved)
	}
	size := english.Plural(len(s.Files), "file", "") + ", " + humanize.Bytes(uint64(s.Size))
	if s.Partial {
		size, folder = "others are downloaded when --file asks", ""
	}
	var related []string
	for _, other := range s.Related {
		related = append(related, other.Slug)
	}
	m := s.Metadata
	rows := [][2]string{
		{"slug", unless(s.Slug, s.Name)}, {"source", unless(source, s.Name)}, {"catalog", s.Catalog}, {"folder", folder},
		{"version", m.Version}, {"versions", list(s.Versions)}, {"author", m.Author}, {"signed by", s.Signer},
		{"license", m.License}, {"homepage", m.Homepage},
		{"category", unless(s.Category, "uncategorized")}, {"tags", list(s.Tags)}, {"risk", unless(string(s.Risk), string(skill.RiskUnknown))},
		{"works with", cmp.Or(m.Compatibility, list(m.Tools))},
		{"needs", list(slices.DeleteFunc(slices.Concat(m.Requires.Bins, []string{strings.Join(m.Requires.AnyBins, " or ")}, m.Requires.Env), func(need string) bool { return need == "" }))},
	}
	for _, kind := range s.Abilities.Kinds() {
		rows = append(rows, [2]string{kind.Label, list(kind.Items)})
	}
	return append(rows, [2]string{"files", list(s.Files) + " (" + size + ")"}, [2]string{"related", list(related)})
}
