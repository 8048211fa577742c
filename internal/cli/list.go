package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/fault"
)

type listOptions struct {
	active bool
	tier   string
	agents []string
	unused dayCount
}

// skillKinds are the values of --tier.
const skillKinds = "builtin, customized (installed or your own) or active (enabled)"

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
			skills, warnings, err := o.find(ctx, a, selectors)
			if err != nil {
				return err
			}
			in.out.Warn(warnings...)
			defer in.mentionImport(ctx, a)
			if o.unused > 0 && len(skills) == 0 && !in.out.JSON {
				in.out.Note(fmt.Sprintf("No skill is known to have gone unused for %s.", o.unused.inWords()))
				return nil
			}
			return in.printSkills(a, slices.DeleteFunc(skills, o.hides), warnings)
		}),
	}
	cmd.Flags().BoolVar(&o.active, "active", false, "only enabled skills")
	cmd.Flags().StringVar(&o.tier, "tier", "", "only one `KIND` of skill: "+skillKinds)
	cmd.Flags().Var(&o.unused, "unused", unusedUsage)
	newListFlags(cmd.Flags()).agents(&o.agents, "only skills that these agents see")
	return cmd
}

// find gives the workspaces' skills or, with -a, all that those agents really load.
func (o listOptions) find(ctx context.Context, a *app.App, selectors []string) (skills []app.Skill, warnings []string, err error) {
	if o.agents != nil {
		skills, warnings, err = inspect.SeenBy(ctx, a, o.agents)
	} else {
		skills, warnings, err = a.Skills(ctx)
	}
	if err == nil && len(selectors) > 0 {
		skills, err = a.KeepSelected(ctx, skills, selectors)
	}
	if err != nil || o.unused == 0 {
		return skills, warnings, err
	}
	verdict, err := inspect.Unused(ctx, a, inspect.UnusedQuery{Days: int(o.unused), Agents: o.agents})
	skills = slices.DeleteFunc(skills, func(s app.Skill) bool { return !verdict.Has(s.Scope, s.Name) })
	return skills, append(warnings, verdict.Warnings...), err
}

func (o listOptions) check() error {
	if !slices.Contains([]string{"", "builtin", "customized", "active"}, o.tier) {
		return fault.New(fault.Usage, "--tier cannot be %q", o.tier).WithHint("Use %s.", skillKinds)
	}
	for _, id := range o.agents {
		if err := agents.Check(id); err != nil {
			return err
		}
	}
	return nil
}

func (o listOptions) hides(s app.Skill) bool {
	switch {
	case (o.active || o.tier == "active") && !s.Enabled:
		return true
	default:
		return o.tier != "" && o.tier != "active" && o.tier != string(s.Tier)
	}
}
