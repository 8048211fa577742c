package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newVerifyCommand(in *invocation) *cobra.Command {
	var accept bool
	cmd := &cobra.Command{
		Use:     "verify [NAME…]",
		GroupID: groupCheck,
		Short:   "Check every file against the lockfile",
		Long: `Hash every file of your skills and of their copies, and name each one that is
changed, added or missing. The exit status is 5 if there is any.`,
		Example: `  skillctl verify
  skillctl verify --accept pdf`,
		RunE: in.run(func(ctx context.Context, a *app.App, names []string) error {
			ws, err := a.Workspace(ctx)
			if err != nil {
				return err
			}
			if accept {
				return in.apply(ctx, a, change.Call(ws, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
					return ws.Accept(ctx, names...)
				}))
			}
			findings, err := inspect.Verify(ctx, a, names)
			if err != nil {
				return err
			}
			var view findingsView
			if len(names) == 0 {
				view.checked = a.Short(ws.Root())
			}
			return in.printFindings(a, findings, view)
		}),
	}
	cmd.Flags().BoolVar(&accept, "accept", false, "record the named skills' edits as deliberate")
	return in.allowDryRun(cmd)
}
