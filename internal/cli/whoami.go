package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newWhoAmICommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "whoami",
		GroupID: groupAuthor,
		Short:   "Check your login to ClawHub, and print your handle",
		Example: "  skillctl whoami",
		Args:    cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			account, err := author.WhoAmI(ctx, a)
			if err != nil {
				return err
			}
			if in.out.JSON {
				return term.PrintJSON(in.out, account)
			}
			in.out.Print(term.Line(account.Handle))
			return nil
		}),
	}
}
