package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newEnableCommand(in *invocation) *cobra.Command {
	return in.selecting(change.Enable, &cobra.Command{
		Use:     "enable NAME…",
		GroupID: groupSwitch,
		Short:   "Show skills to your agents",
		Long: `Show skills to your agents. An untracked skill, in the customized tier or in an
agent's folder, is adopted as hand-written.`,
		Example: `  skillctl enable pdf
  skillctl enable pdf -a cursor`,
	})
}

func newDisableCommand(in *invocation) *cobra.Command {
	return in.selecting(change.Disable, &cobra.Command{
		Use:     "disable NAME…",
		GroupID: groupSwitch,
		Short:   "Hide skills from your agents, and keep their files",
		Example: `  skillctl disable pdf
  skillctl disable pdf -a codex`,
	})
}

func newRemoveCommand(in *invocation) *cobra.Command {
	return in.selecting(change.Remove, &cobra.Command{
		Use:     "remove NAME…",
		Aliases: []string{"rm", "uninstall", "delete"},
		GroupID: groupGet,
		Short:   "Remove skills; undo brings them back",
		Example: `  skillctl remove pdf
  skillctl remove pdf -a codex
  skillctl remove obra/superpowers 'writing-*'`,
	})
}

// selecting completes a command whose verb takes names, agents and --force.
func (in *invocation) selecting(request func(workspace.Selection) change.Request, cmd *cobra.Command) *cobra.Command {
	var which workspace.Selection
	lists := newListFlags(cmd.Flags())
	lists.eager = true
	lists.agents(&which.Agents, "only for these agents")
	lists.skills(&which.Names, "the skills, as a flag; '*' is --all")
	cmd.Flags().BoolVar(&which.All, "all", false, "every skill in the manifest")
	cmd.Flags().BoolVar(&which.Force, "force", false, "move edits that are in the way to the history")
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, args []string) error {
		args = lists.claim(args)
		if which.Names = append(args, which.Names...); len(which.Names) == 1 && which.Names[0] == "*" {
			which.Names, which.All = nil, true
		}
		return in.apply(ctx, a, request(which))
	})
	return in.allowDryRun(cmd)
}
