package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// switchOptions are the flags of enable, disable and remove.
type switchOptions struct {
	workspace.Selection
	unused dayCount
}

func newEnableCommand(in *invocation) *cobra.Command {
	var o switchOptions
	cmd := &cobra.Command{
		Use:     "enable NAME…",
		GroupID: groupSwitch,
		Short:   "Show skills to your agents",
		Long: `Show skills to your agents. A skill that you put in skillctl's or an agent's
folder yourself is adopted as hand-written.

A skill on demand is in no agent's folder, so it costs nothing on each turn. An
agent finds and reads it through skillctl's MCP server.`,
		Example: `  skillctl enable pdf
  skillctl enable pdf -a cursor
  skillctl enable --on-demand --unused 30`,
	}
	cmd.Flags().BoolVar(&o.OnDemand, "on-demand", false, "keep them out of agents' folders, to be found over MCP")
	cmd.Flags().Var(&o.unused, "unused", "with --on-demand, "+unusedUsage)
	return in.selecting(cmd, &o, func(ctx context.Context, a *app.App) error {
		switch {
		case o.OnDemand:
			return in.putOnDemand(ctx, a, o)
		case o.unused > 0:
			return fault.New(fault.Usage, "--unused chooses among skills that are enabled already").WithHint("Add --on-demand, or use `skillctl disable --unused %d`.", o.unused)
		}
		return in.apply(ctx, a, change.PointingToServers(a, "enable", change.Enable(o.Selection)))
	})
}

func (in *invocation) putOnDemand(ctx context.Context, a *app.App, o switchOptions) error {
	if o.Agents != nil && o.unused == 0 {
		return fault.New(fault.Usage, "a skill is on demand for all agents or for none").WithHint("Leave out -a.")
	}
	outcome := change.Run(ctx, a, in.narrowed(a, o, func(which workspace.Selection) change.Request { return change.OnDemand(a, which) }))
	summary := in.summary(a, outcome)
	if outcome.Wrote && !in.dryRun {
		summary = fmt.Sprintf("On demand in %s (%.2f s)", a.Short(outcome.Root), outcome.Took.Seconds())
	}
	return in.printOutcome(outcome, summary)
}

func newDisableCommand(in *invocation) *cobra.Command {
	var o switchOptions
	cmd := &cobra.Command{
		Use:     "disable NAME…",
		GroupID: groupSwitch,
		Short:   "Hide skills from your agents, and keep their files",
		Example: `  skillctl disable pdf
  skillctl disable pdf -a codex
  skillctl disable --unused 90`,
	}
	cmd.Flags().Var(&o.unused, "unused", unusedUsage)
	return in.selecting(cmd, &o, func(ctx context.Context, a *app.App) error {
		request := change.Hiding(a, o.Agents, in.narrowed(a, o, change.Disable))
		return in.apply(ctx, a, change.PointingToServers(a, "disable", request))
	})
}

func newRemoveCommand(in *invocation) *cobra.Command {
	var o switchOptions
	cmd := &cobra.Command{
		Use:     "remove NAME…",
		Aliases: []string{"rm", "uninstall", "delete"},
		GroupID: groupGet,
		Short:   "Remove skills; undo brings them back",
		Example: `  skillctl remove pdf
  skillctl remove pdf -a codex
  skillctl remove obra/superpowers 'writing-*'`,
	}
	return in.selecting(cmd, &o, func(ctx context.Context, a *app.App) error {
		request := change.Hiding(a, o.Agents, change.Remove(o.Selection))
		return in.apply(ctx, a, change.PointingToServers(a, "remove", request))
	})
}

// narrowed is the verb's request, for only the unused among the chosen skills if --unused is given.
func (in *invocation) narrowed(a *app.App, o switchOptions, verb func(workspace.Selection) change.Request) change.Request {
	if o.unused == 0 {
		return verb(o.Selection)
	}
	in.whenEmpty = "No skill in %s is known to have gone unused for " + o.unused.inWords()
	return change.OfUnused(a, int(o.unused), o.Selection, verb)
}

// selecting completes a command whose verb takes names, agents and --force.
func (in *invocation) selecting(cmd *cobra.Command, o *switchOptions, run func(context.Context, *app.App) error) *cobra.Command {
	lists := newListFlags(cmd.Flags())
	lists.eager = true
	lists.agents(&o.Agents, "only for these agents")
	lists.skills(&o.Names, "the skills, as a flag; '*' is --all")
	cmd.Flags().BoolVar(&o.All, "all", false, "every skill in the manifest")
	cmd.Flags().BoolVar(&o.Force, "force", false, "move edits that are in the way to the history")
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, args []string) error {
		args = lists.claim(args)
		o.Names = append(args, o.Names...)
		if len(o.Names) == 1 && o.Names[0] == "*" {
			o.Names, o.All = nil, true
		}
		return run(ctx, a)
	})
	return in.allowDryRun(cmd)
}
