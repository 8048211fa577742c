package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newOutdatedCommand(in *invocation) *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:     "outdated [NAME…]",
		Aliases: []string{"check"},
		GroupID: groupGet,
		Short:   "List the skills that have a newer version; change nothing",
		Example: `  skillctl outdated
  skillctl outdated superpowers
  skillctl outdated --check`,
		RunE: in.run(func(ctx context.Context, a *app.App, names []string) error {
			ws, err := a.Workspace(ctx)
			if len(names) > 0 {
				ws, err = a.WorkspaceOf(ctx, names[0])
			}
			if err != nil {
				return err
			}
			outcome := change.Run(ctx, a, change.Call(ws, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
				return ws.Outdated(ctx, names...)
			}))
			summary := "Everything in " + a.Short(ws.Root()) + " is up to date"
			if len(names) > 0 {
				summary = "Up to date in " + a.Short(ws.Root()) + ": " + strings.Join(names, ", ")
			} else if len(outcome.Unchanged) == 0 {
				summary = fmt.Sprintf(noSkillsYet, a.Short(ws.Root()))
			}
			if len(outcome.HeldBack) > 0 {
				summary += ", within the versions that you asked for"
			}
			if updatable := change.CountUpdates(outcome.Changes); updatable != "" {
				summary = fmt.Sprintf("%s can be updated in %s. Read a change with `skillctl diff NAME`, and take them with `skillctl update`.",
					updatable, a.Short(ws.Root()))
			}
			if err = in.printOutcome(outcome, summary); err == nil && check && len(outcome.Changes) > 0 {
				return exitStatus(statusFindings)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit with 5 if any skill is outdated")
	return cmd
}
