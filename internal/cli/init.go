package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newInitCommand(in *invocation) *cobra.Command {
	var agents []string
	cmd := &cobra.Command{
		Use:     "init",
		GroupID: groupGet,
		Short:   "Make this folder a project, with skills of its own",
		Example: `  skillctl init
  skillctl init -a claude-code,codex`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			ws, err := a.NewProject()
			if a.Global {
				ws, err = a.Workspace(ctx)
			}
			if err != nil {
				return err
			}
			outcome := change.Run(ctx, a, change.Call(ws, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
				return ws.Init(ctx, agents...)
			}))
			summary := a.Short(ws.Root()) + " is set up already"
			if outcome.Wrote && a.DryRun {
				summary = "Dry run: this would write skillctl.yaml and skillctl.lock in " + a.Short(ws.Root())
			} else if outcome.Wrote {
				summary = "Set up skillctl.yaml and skillctl.lock in " + a.Short(ws.Root()) + ". Add a skill with `skillctl install ADDRESS`."
			}
			return in.printOutcome(outcome, summary)
		}),
	}
	newListFlags(cmd.Flags()).agents(&agents, "the project's agents (default: those on each machine)")
	return in.allowDryRun(cmd)
}
