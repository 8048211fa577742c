package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newUpdateCommand(in *invocation) *cobra.Command {
	var options workspace.UpdateOptions
	cmd := &cobra.Command{
		Use:     "update [NAME…]",
		Aliases: []string{"upgrade"},
		GroupID: groupGet,
		Short:   "Move skills to their newest allowed version",
		Long: `Move skills to the newest version that their pins and ranges allow. A skill that
you edited is skipped, unless you ask to merge your edits or to drop them. A
collection is updated as a whole or not at all, and may gain or lose skills.`,
		Example: `  skillctl update
  skillctl update pdf --merge`,
		RunE: in.run(func(ctx context.Context, a *app.App, names []string) error {
			options.Names = names
			options.Unpinned = in.out.Yes
			in.whenEmpty = noSkillsYet
			outcome := change.Run(ctx, a, change.Update(options))
			in.showUnpinned(ctx, outcome)
			return in.printOutcome(outcome, in.summary(a, outcome))
		}),
	}
	flags := cmd.Flags()
	flags.Bool("all", false, "every skill, as with no name")
	flags.BoolP("project", "p", false, "the current workspace, as with no flag")
	flags.Lookup("project").Hidden = true // the skills tool has it
	flags.BoolVar(&options.Merge, "merge", false, "carry your edits over to the new version")
	flags.BoolVar(&options.Force, "force", false, "move your edits to the history")
	flags.BoolVar(&options.AllowRisky, "allow-risky", false, "accept what the audit or the hub objects to")
	cmd.PreRunE = notTogether([2]string{"merge", "force"})
	return in.allowDryRun(cmd)
}

// showUnpinned prints how each imported skill that needs -y to be updated differs from its source.
func (in *invocation) showUnpinned(ctx context.Context, outcome change.Outcome) {
	for _, c := range outcome.Changes {
		if !c.Unpinned || in.out.JSON {
			continue
		}
		if diff, err := outcome.Workspace.Diff(ctx, c.Skill, true); err == nil { // the refusal names the files in any case
			in.printFileDiffs(c.Skill+" as imported → its source", diff.Upstream, diff.NewAbilities)
		}
	}
}
