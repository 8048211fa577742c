package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// widestSource leaves room for the description.
const widestSource = 32

func (in *invocation) printSkills(a *app.App, skills []app.Skill, warnings []string) (err error) {
	collections := []workspace.Collection{}
	if slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Collection != "" }) {
		if collections, err = a.Collections(); err != nil {
			return err
		}
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, struct {
			Skills      []app.Skill            `json:"skills"`
			Collections []workspace.Collection `json:"collections,omitempty"`
			Warnings    []string               `json:"warnings"`
		}{append([]app.Skill{}, skills...), collections, append([]string{}, warnings...)})
	}
	groupOf := func(s app.Skill) int {
		return slices.IndexFunc(collections, func(c workspace.Collection) bool { return c.Name == s.Collection && c.Scope == s.Scope })
	}
	slices.SortStableFunc(skills, func(a, b app.Skill) int { return groupOf(a) - groupOf(b) })
	inProject := slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Scope == workspace.ScopeProject })
	rows := make([][]string, len(skills))
	for i, s := range skills {
		rows[i] = in.skillRow(a, s, inProject)
	}
	for i, line := range term.Align(rows, in.out.Width) {
		if group := groupOf(skills[i]); group >= 0 && (i == 0 || group != groupOf(skills[i-1])) {
			in.printCollectionHeading(a, collections[group], i > 0)
		}
		in.out.Print(line)
	}
	if !slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Enabled || s.OnDemand }) {
		in.out.Note("No skill here is enabled. Switch one on with `skillctl enable NAME`, or find more with `skillctl search WORDS`.")
	} else if slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Missing }) {
		in.out.Note("`skillctl sync` brings the missing skills.")
	}
	return nil
}

func (in *invocation) printCollectionHeading(a *app.App, c workspace.Collection, afterOthers bool) {
	if afterOthers {
		in.out.Print("")
	}
	about := strings.TrimSpace(a.Short(c.Source) + " " + cmp.Or(c.Version, shortVersion(c.Resolved)))
	if c.Plugin != "" {
		about = "plugin " + c.Plugin + " of " + about
	}
	if len(c.Exclude) > 0 {
		about += ", without " + strings.Join(c.Exclude, ", ")
	}
	in.out.Print(in.out.Style.Accent(term.Line(c.Name)+":") + " " + in.out.Style.Faint(term.Line(about)))
}

func (in *invocation) skillRow(a *app.App, s app.Skill, showsScope bool) []string {
	style := in.out.Style
	state := style.Faint("disabled")
	if s.Enabled {
		state = style.Good("enabled")
	} else if s.OnDemand {
		state = style.Accent("on demand")
	}
	scope := ""
	if showsScope {
		scope = string(s.Scope)
	}
	version := cmp.Or(s.Version, shortVersion(s.Resolved))
	source, about := shortSource(a, s.Source), s.Description
	if in.out.Verbose {
		source = cmp.Or(s.Source, s.Dir)
		about = strings.Join(s.Agents, ",")
	}
	return []string{
		style.Bold(term.Line(s.Name)), state, scope, style.Caution(term.Line(remarks(s))),
		style.Faint(term.Line(strings.TrimSpace(source + " " + version))), term.Line(about),
	}
}

// shortSource is a source as people say it: no GitHub, folder or ref, and only the end of a long one.
func shortSource(a *app.App, source string) string {
	source, _, _ = strings.Cut(repository(a.Short(source)), "#")
	runes := []rune(strings.TrimPrefix(strings.TrimPrefix(source, "https://"), address.GitHubHost))
	if len(runes) > widestSource {
		return "…" + string(runes[len(runes)-widestSource+1:])
	}
	return string(runes)
}

func remarks(s app.Skill) string {
	var words []string
	for word, applies := range map[string]bool{
		"builtin": s.Tier == workspace.TierBuiltin, "edited": s.Edited, "missing": s.Missing, "needed": len(s.NeededBy) > 0,
		"shadowed": s.Shadowed, "untracked": s.Untracked,
	} {
		if applies {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, ",")
}
