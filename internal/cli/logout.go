package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newLogoutCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "logout",
		GroupID: groupAuthor,
		Short:   "Forget your login to ClawHub",
		Example: "  skillctl logout",
		Args:    cobra.NoArgs,
		RunE: in.run(func(_ context.Context, a *app.App, _ []string) error {
			out, err := author.Logout(a)
			if err != nil {
				return err
			}
			in.out.Warn(out.Warnings...)
			switch {
			case in.out.JSON:
				return term.PrintJSON(in.out, out)
			case out.Removed:
				in.out.Print("Logged out, here and in ClawHub's own client")
				in.out.Note("The token stays valid until you revoke it in ClawHub's settings.")
			default:
				in.out.Print("No login is stored")
			}
			return nil
		}),
	}
}
