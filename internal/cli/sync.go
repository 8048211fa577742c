package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newSyncCommand(in *invocation) *cobra.Command {
	var options workspace.SyncOptions
	var from string
	cmd := &cobra.Command{
		Use:     "sync [NAME…]",
		GroupID: groupSwitch,
		Short:   "Make the disk match the manifest and the lockfile",
		Long: `Make the disk match the manifest and the lockfile: restore the locked versions,
repair links, refresh copies and prune what is no longer listed. Edits are never
overwritten. With --from active, carry edits made in a copy back instead.`,
		Example: `  skillctl sync
  skillctl sync --frozen
  skillctl sync --from active pdf`,
		RunE: in.run(func(ctx context.Context, a *app.App, names []string) error {
			options.Names = names
			switch from {
			case "":
				in.whenEmpty = noSkillsYet
				options.ChooseLocked = in.lockChooser(ctx)
				return in.apply(ctx, a, change.Sync(options))
			case "active":
				return in.apply(ctx, a, change.SyncBack(options.Force, names))
			}
			return fault.New(fault.Usage, "--from cannot be %q", from).WithHint("Write --from active.")
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&from, "from", "", "with `active`, carry the edits in an agent's copy back to the skill")
	flags.BoolVar(&options.Frozen, "frozen", false, "fail on a missing or stale lockfile; never write it")
	flags.BoolVar(&options.Merge, "merge", false, "carry your edits over to a newly locked version")
	flags.BoolVar(&options.Force, "force", false, "move edits that are in the way to the history")
	flags.BoolVar(&options.AllowRisky, "allow-risky", false, "accept what the audit or the hub objects to")
	cmd.PreRunE = notTogether([2]string{"merge", "force"}, [2]string{"from", "frozen"}, [2]string{"from", "merge"})
	return in.allowDryRun(cmd)
}

// lockChooser asks which side of a merge in the lockfile to keep. It is nil with nobody to ask.
func (in *invocation) lockChooser(ctx context.Context) func(workspace.LockConflict) (bool, error) {
	if !in.out.CanAsk() {
		return nil
	}
	return func(c workspace.LockConflict) (takeOurs bool, err error) {
		side, err := in.out.PickOne(ctx, "Both sides of the merge have changed "+c.Skill+":", [][]string{{"ours", c.Ours}, {"theirs", c.Theirs}})
		return side == 0, err
	}
}

// notTogether refuses each pair of flags, in plainer words than cobra's own check.
func notTogether(pairs ...[2]string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		for _, pair := range pairs {
			if cmd.Flags().Changed(pair[0]) && cmd.Flags().Changed(pair[1]) {
				return fmt.Errorf("--%s and --%s cannot be used together", pair[0], pair[1])
			}
		}
		return nil
	}
}
