package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newProfileCommand(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "profile",
		GroupID: groupSwitch,
		Short:   "Save sets of skills, and switch between them",
		Example: `  skillctl profile save docs
  skillctl profile use docs`,
		Args: cobra.NoArgs,
		RunE: in.run(in.listProfiles),
	}
	cmd.AddCommand(
		in.allowDryRun(&cobra.Command{
			Use:     "save NAME",
			Short:   "Record the enabled skills in the manifest",
			Example: "  skillctl profile save docs",
			Args:    cobra.ExactArgs(1),
			RunE:    in.editProfile((*workspace.Workspace).SaveProfile, "Saved", "Would save"),
		}),
		in.allowDryRun(&cobra.Command{
			Use:     "use NAME",
			Short:   "Enable exactly the skills of a profile",
			Example: "  skillctl profile use docs",
			Args:    cobra.ExactArgs(1),
			RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
				return in.apply(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
					return ws.UseProfile(ctx, args[0])
				}))
			}),
		}),
		in.allowDryRun(&cobra.Command{
			Use:     "remove NAME",
			Aliases: []string{"rm"},
			Short:   "Forget a profile; no skill changes",
			Example: "  skillctl profile remove docs",
			Args:    cobra.ExactArgs(1),
			RunE:    in.editProfile((*workspace.Workspace).RemoveProfile, "Removed", "Would remove"),
		}),
		&cobra.Command{
			Use:     "list",
			Aliases: []string{"ls"},
			Short:   "List the profiles",
			Example: "  skillctl profile list",
			Args:    cobra.NoArgs,
			RunE:    in.run(in.listProfiles),
		},
	)
	return cmd
}

func (in *invocation) editProfile(
	do func(*workspace.Workspace, context.Context, string) (workspace.Report, error), done, would string,
) func(*cobra.Command, []string) error {
	return in.run(func(ctx context.Context, a *app.App, args []string) error {
		outcome := change.Run(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
			return do(ws, ctx, args[0])
		}))
		return in.printOutcome(outcome, in.did(done, would)+" the profile "+args[0]+" in "+a.Short(outcome.Root))
	})
}

func (in *invocation) listProfiles(ctx context.Context, a *app.App, _ []string) error {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return err
	}
	profiles, err := ws.Profiles()
	if err != nil {
		return err
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string][]workspace.Profile{"profiles": profiles})
	}
	var rows [][]string
	for _, profile := range profiles {
		state := ""
		if profile.Active {
			state = in.out.Style.Good("in use")
		}
		rows = append(rows, []string{in.out.Style.Bold(term.Line(profile.Name)), state, term.Line(strings.Join(profile.Skills, ", "))})
	}
	in.out.Table(rows)
	if len(rows) == 0 {
		in.out.Note("There are no profiles yet. `skillctl profile save NAME` records the skills that are enabled now.")
	}
	return nil
}
