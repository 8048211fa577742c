package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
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
			Use:   "save NAME [SKILL…]",
			Short: "Record the enabled skills, or the named ones, in the manifest",
			Example: `  skillctl profile save docs
  skillctl profile save writing superpowers 'writing-*'`,
			Args: cobra.MinimumNArgs(1),
			RunE: in.editProfile("Saved", "Would save", func(ctx context.Context, ws *workspace.Workspace, args []string) (workspace.Report, error) {
				return ws.SaveProfileOf(ctx, args[0], args[1:])
			}),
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
			RunE: in.editProfile("Removed", "Would remove", func(ctx context.Context, ws *workspace.Workspace, args []string) (workspace.Report, error) {
				return ws.RemoveProfile(ctx, args[0])
			}),
		}),
		&cobra.Command{
			Use:     "show NAME",
			Short:   "List the skills of a profile",
			Example: "  skillctl profile show docs",
			Args:    cobra.ExactArgs(1),
			RunE:    in.run(in.showProfile),
		},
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
	done, would string, do func(context.Context, *workspace.Workspace, []string) (workspace.Report, error),
) func(*cobra.Command, []string) error {
	return in.run(func(ctx context.Context, a *app.App, args []string) error {
		outcome := change.Run(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
			return do(ctx, ws, args)
		}))
		return in.printOutcome(outcome, in.did(done, would)+" the profile "+args[0]+" in "+a.Short(outcome.Root))
	})
}

// showProfile looks in the project first, as `profile use` does.
func (in *invocation) showProfile(_ context.Context, a *app.App, args []string) error {
	all, err := a.Workspaces()
	if err != nil {
		return err
	}
	var known []string
	for _, ws := range all {
		profiles, err := ws.Profiles()
		if err != nil {
			return err
		}
		for _, profile := range profiles {
			if profile.Name == args[0] {
				return in.printProfile(profile, ws.Scope())
			}
			known = append(known, profile.Name)
		}
	}
	return fault.New(fault.NotFound, "there is no profile %q", args[0]).WithHint("%s", fault.DidYouMean(args[0], known, "`skillctl profile list` shows them."))
}

func (in *invocation) printProfile(profile workspace.Profile, scope workspace.Scope) error {
	if in.out.JSON {
		return term.PrintJSON(in.out, struct {
			workspace.Profile
			Scope workspace.Scope `json:"scope"`
		}{profile, scope})
	}
	for _, skill := range profile.Skills {
		in.out.Print(term.Line(skill))
	}
	if len(profile.Skills) == 0 {
		in.out.Note("The profile " + profile.Name + " has no skills.")
	}
	return nil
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
