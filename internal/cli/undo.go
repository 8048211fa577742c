package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newUndoCommand(in *invocation) *cobra.Command {
	return in.allowDryRun(&cobra.Command{
		Use:     "undo",
		GroupID: groupSwitch,
		Short:   "Reverse the last change",
		Long: `Reverse the last change, a removal or a --force included, with no network. Run it
again to go further back. It refuses if those skills have changed since;
` + "`history restore`" + ` reaches past that.`,
		Example: `  skillctl undo --dry-run
  skillctl undo`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			var command string
			outcome := change.Run(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (report workspace.Report, err error) {
				command, report, err = ws.Undo(ctx)
				return report, err
			}))
			in.shortenPaths(a, outcome.Changes)
			return in.printOutcome(outcome, in.did("Undid", "Dry run: this would undo")+" `"+command+"` in "+a.Short(outcome.Root))
		}),
	})
}
