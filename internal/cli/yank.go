package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newYankCommand(in *invocation) *cobra.Command {
	var options author.YankOptions
	cmd := &cobra.Command{
		Use:     "yank NAME@VERSION",
		GroupID: groupAuthor,
		Short:   "Withdraw a version that you published",
		Long: `Withdraw a version from ClawHub, or from a site of your own. Its number cannot be
used again. A site still serves it to the lockfiles that name it; ClawHub does not.`,
		Example: `  skillctl yank tide@1.2.0
  skillctl yank tide@1.2.0 --undo
  skillctl yank tide@1.2.0 --site public`,
		Args:    cobra.ExactArgs(1),
		PreRunE: checkSiteIsNamed,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			options.Confirm = func(address string) error { return in.confirmYank(ctx, address) }
			yanked, err := author.Yank(ctx, a, args[0], options)
			if err != nil {
				return err
			}
			version := term.Line(yanked.Name + " " + yanked.Version)
			switch {
			case in.out.JSON:
				return term.PrintJSON(in.out, yanked)
			case in.dryRun:
				in.out.Print("Dry run: " + version + " is as it was")
			case options.Undo:
				in.out.Print("Brought back " + version)
			default:
				in.out.Print("Yanked " + version + "; --undo brings it back")
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Version, "version", "", "the `VERSION`, in place of @VERSION")
	flags.StringVar(&options.Owner, "owner", "", "the organization's `HANDLE` on ClawHub")
	flags.StringVar(&options.Site, "site", "", "yank from the site in `DIR`")
	flags.BoolVar(&options.Undo, "undo", false, "bring a yanked version back")
	cmd.MarkFlagsMutuallyExclusive("site", "owner")
	return in.allowDryRun(cmd)
}

func (in *invocation) confirmYank(ctx context.Context, address string) error {
	agreed, err := in.out.Confirm(ctx, "Lockfiles that name "+address+" will no longer restore.\nYank it?")
	if err == nil && !agreed {
		err = fault.New(fault.ChoiceNeeded, "%s was not yanked", address).WithHint("Lockfiles that name it would no longer restore. To yank it all the same, add -y.")
	}
	return err
}
