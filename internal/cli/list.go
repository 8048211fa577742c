package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
)

type listOptions struct {
	active bool
	tier   string
	agents []string
}

func newListCommand(in *invocation) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:     "list [NAME…]",
		Aliases: []string{"ls"},
		GroupID: groupFind,
		Short:   "List your skills",
		Long: `List your skills, by collection. Here and in the other commands, a NAME can also be
a collection, a source such as obra/superpowers, or a pattern such as 'writing-*'.`,
		Example: `  skillctl list
  skillctl list superpowers
  skillctl list --active --json`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			var selectors []string
			for _, word := range args {
				if o.agents != nil && agents.Check(word) == nil { // `list -a claude-code codex`
					o.agents = append(o.agents, word)
				} else {
					selectors = append(selectors, word)
				}
			}
			if err := o.check(); err != nil {
				return err
			}
			skills, warnings, err := a.Skills(ctx)
			if err == nil && len(selectors) > 0 {
				skills, err = a.KeepSelected(ctx, skills, selectors)
			}
			if err != nil {
				return err
			}
			in.out.Warn(warnings...)
			defer in.mentionImport(ctx, a)
			return in.printSkills(a, slices.DeleteFunc(skills, o.hides), warnings)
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
