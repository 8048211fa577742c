package cli

import (
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func (in *invocation) printOffers(offered change.Offered) error {
	if in.out.JSON {
		return term.PrintJSON(in.out, offered)
	}
	skills, plugins := offered.Skills, offered.Plugins
	in.out.Table(in.skillRows(skills))
	if len(skills) == 1 && len(skills[0].Versions) > 0 {
		in.out.Print(term.Wrap("Versions: "+term.Line(english.WordSeries(skills[0].Versions, "and")), "", in.out.Width))
	}
	if len(plugins) > 0 {
		if len(skills) > 0 {
			in.out.Print("")
		}
		in.out.Print(english.Plural(len(plugins), "plugin", "") + ":")
		in.out.Table(in.pluginRows(plugins))
	}
	in.out.Warn(offered.Warnings...)
	if len(skills) > 1 {
		in.out.Note("Install some with --skill NAME, all with --all, or all as one collection with --follow.")
	}
	if len(plugins) > 0 {
		in.out.Note("Install a plugin with --plugin NAME, or see its skills first with --plugin NAME --list.")
	}
	if len(skills)+len(plugins) == 0 {
		in.out.Note("No skill is there.")
	}
	return nil
}

func (in *invocation) skillRows(skills []hub.Candidate) (rows [][]string) {
	for _, offer := range skills {
		var size string
		if len(offer.Files) > 0 {
			size = english.Plural(len(offer.Files), "file", "")
		}
		if offer.Size > 0 {
			size += ", " + humanize.Bytes(uint64(offer.Size))
		}
		rows = append(rows, []string{in.out.Style.Bold(term.Line(offer.Name)), in.out.Style.Faint(size), in.about(offer.Description, offer.Problem+offer.Suspicion)})
	}
	return rows
}

func (in *invocation) pluginRows(plugins []hub.Plugin) (rows [][]string) {
	for _, plugin := range plugins {
		rows = append(rows, []string{in.out.Style.Bold(term.Line(plugin.Name)), in.about(plugin.Description, plugin.Problem)})
	}
	return rows
}

// about is an offer's problem if it has one, and else its description.
func (in *invocation) about(description, problem string) string {
	if problem != "" {
		return in.out.Style.Caution("! " + term.Line(problem))
	}
	return term.Line(description)
}
