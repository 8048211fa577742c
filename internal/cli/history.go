package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newHistoryCommand(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history",
		GroupID: groupSwitch,
		Short:   "List past changes, newest first",
		Example: `  skillctl history
  skillctl history -v    # with the folders that hold what was displaced
  skillctl history restore 12 pdf`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			ws, err := a.Workspace(ctx)
			if err != nil {
				return err
			}
			history, err := ws.History(ctx)
			if err != nil {
				return err
			}
			return in.printHistory(history, a.Short(ws.Root()))
		}),
	}
	cmd.AddCommand(in.allowDryRun(&cobra.Command{
		Use:     "clear",
		Short:   "Delete the history, and the files that it keeps",
		Example: "  skillctl history clear",
		Args:    cobra.NoArgs,
		RunE:    in.run(in.clearHistory),
	}))
	cmd.AddCommand(newRestoreCommand(in))
	return cmd
}

func newRestoreCommand(in *invocation) *cobra.Command {
	return in.allowDryRun(&cobra.Command{
		Use:   "restore ID [NAME…]",
		Short: "Bring back what one change displaced",
		Long: `Bring back what one change displaced, whatever came after it: all of it, or the
named skills. What stands in the way goes to the history in turn.`,
		Example: `  skillctl history restore 12
  skillctl history restore 12 pdf`,
		Args: cobra.MinimumNArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			id, err := strconv.Atoi(args[0])
			if err != nil {
				return fault.New(fault.Usage, "%q is not the number of a change", args[0]).WithHint("`skillctl history` lists them, each with its number.")
			}
			outcome := change.Run(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
				return ws.Restore(ctx, id, args[1:]...)
			}))
			summary := in.did("Restored", "Dry run: this would restore") + " what change " + args[0] + " displaced"
			if !outcome.Wrote {
				summary = "What change " + args[0] + " displaced is back already"
			}
			return in.printOutcome(outcome, summary+" in "+a.Short(outcome.Root))
		}),
	})
}

func (in *invocation) printHistory(history []workspace.Operation, where string) error {
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string][]workspace.Operation{"operations": history})
	}
	var rows [][]string
	for _, op := range history {
		var skills []string
		for _, changed := range op.Changes {
			skills = append(skills, changed.Skill)
		}
		state, kept := "", ""
		if op.Undone {
			state = "undone"
		} else if op.Kept {
			state = "kept"
		}
		if in.out.Verbose {
			kept = op.Path
		}
		rows = append(rows, []string{
			strconv.Itoa(op.ID), in.out.Style.Faint(op.Time.Local().Format(time.DateTime)), in.out.Style.Bold(term.Line(op.Command)),
			state, term.Line(kept), term.Line(strings.Join(skills, ", ")),
		})
	}
	in.out.Table(rows)
	if len(rows) == 0 {
		in.out.Note("Nothing has been changed in " + where + " yet.")
	}
	return nil
}

func (in *invocation) clearHistory(ctx context.Context, a *app.App, _ []string) error {
	ws, err := a.Workspace(ctx)
	if err != nil {
		return err
	}
	count, err := ws.ClearHistory(ctx)
	if err != nil {
		return err
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string]int{"cleared": count})
	}
	in.out.Print(in.did("Deleted", "Would delete") + " " + english.Plural(count, "operation", "") + " from the history of " + term.Line(a.Short(ws.Root())))
	return nil
}

// did picks the words for a real run or for a dry one.
func (in *invocation) did(done, would string) string {
	if in.dryRun {
		return would
	}
	return done
}
