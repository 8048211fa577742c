package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
)

func newUndoCommand(in *invocation) *cobra.Command {
	return in.allowDryRun(&cobra.Command{
		Use:     "undo",
		GroupID: groupSwitch,
		Short:   "Reverse the last change",
		Long: `Reverse the last change, a removal or a --force included, with no network. Run it
again to go further back. It refuses if those skills have changed since.`,
		Example: `  skillctl undo --dry-run
  skillctl undo`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			ws, err := a.Workspace(ctx)
			if err != nil {
				return err
			}
			command, report, err := ws.Undo(ctx)
			return in.printReport(ws, report, err, in.did("Undid", "Dry run: this would undo")+" `"+command+"` in "+a.Short(ws.Root()))
		}),
	})
}
