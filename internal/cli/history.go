package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newHistoryCommand(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history",
		GroupID: groupSwitch,
		Short:   "List past changes, newest first",
		Example: `  skillctl history
  skillctl history -v    # with the folders that hold what was displaced`,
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
	return cmd
}

func (in *invocation) printHistory(history []workspace.Operation, where string) error {
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string][]workspace.Operation{"operations": history})
	}
	var rows [][]string
	for _, op := range history {
		var skills []string
		for _, change := range op.Changes {
			skills = append(skills, change.Skill)
		}
		state, kept := "", ""
		if op.Undone {
			state = "undone"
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
