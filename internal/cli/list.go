package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

type listOptions struct {
	active bool
	tier   string
	agents []string
}

func newListCommand(in *invocation) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		GroupID: groupFind,
		Short:   "List your skills",
		Example: `  skillctl list
  skillctl list --active --json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("agent") {
				return nil // `list -a claude-code codex`
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: in.run(func(ctx context.Context, a *app.App, moreAgents []string) error {
			o.agents = append(o.agents, moreAgents...)
			if err := o.check(); err != nil {
				return err
			}
			skills, warnings, err := a.Skills(ctx)
			if err != nil {
				return err
			}
			in.out.Warn(warnings...)
			defer in.mentionImport(ctx, a)
			return in.printSkills(slices.DeleteFunc(skills, o.hides), warnings)
		}),
	}
	cmd.Flags().BoolVar(&o.active, "active", false, "only enabled skills")
	cmd.Flags().StringVar(&o.tier, "tier", "", "only one `TIER`: builtin, customized or active")
	newListFlags(cmd.Flags()).agents(&o.agents, "only skills that these agents see")
	return cmd
}

func (o listOptions) check() error {
	if !slices.Contains([]string{"", "builtin", "customized", "active"}, o.tier) {
		return fault.New(fault.Usage, "there is no tier %q", o.tier).WithHint("Use builtin, customized or active.")
	}
	for _, id := range o.agents {
		if err := agents.Check(id); err != nil {
			return err
		}
	}
	return nil
}

func (o listOptions) hides(s app.Skill) bool {
	seen := slices.ContainsFunc(s.Agents, func(id string) bool { return slices.Contains(o.agents, id) || slices.Contains(o.agents, agents.Every) })
	switch {
	case o.agents != nil && !seen, (o.active || o.tier == "active") && !s.Enabled:
		return true
	default:
		return o.tier != "" && o.tier != "active" && o.tier != string(s.Tier)
	}
}

func (in *invocation) printSkills(skills []app.Skill, warnings []string) error {
	if in.out.JSON {
		return term.PrintJSON(in.out, struct {
			Skills   []app.Skill `json:"skills"`
			Warnings []string    `json:"warnings"`
		}{append([]app.Skill{}, skills...), append([]string{}, warnings...)})
	}
	style := in.out.Style
	inProject := slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Scope == workspace.ScopeProject })
	var rows [][]string
	for _, s := range skills {
		state := style.Faint("disabled")
		scope := ""
		if s.Enabled {
			state = style.Good("enabled")
		}
		if inProject {
			scope = string(s.Scope)
		}
		about := term.Line(s.Description)
		if in.out.Verbose {
			about = term.Line(cmp.Or(s.Source, s.Dir) + " " + shortVersion(s.Resolved) + " " + strings.Join(s.Agents, ","))
		}
		rows = append(rows, []string{style.Bold(term.Line(s.Name)), state, scope, style.Caution(remarks(s)), about})
	}
	in.out.Table(rows)
	if !slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Enabled }) {
		in.out.Note("No skill here is enabled. Switch one on with `skillctl enable NAME`, or find more with `skillctl search WORDS`.")
	} else if slices.ContainsFunc(skills, func(s app.Skill) bool { return s.Missing }) {
		in.out.Note("`skillctl sync` brings the missing skills.")
	}
	return nil
}

func remarks(s app.Skill) string {
	var words []string
	for word, applies := range map[string]bool{
		"builtin": s.Tier == workspace.TierBuiltin, "edited": s.Edited, "missing": s.Missing, "shadowed": s.Shadowed, "untracked": s.Untracked,
	} {
		if applies {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, ",")
}
