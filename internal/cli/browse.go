package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/internal/ui/tui"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newBrowseCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "browse",
		GroupID: groupFind,
		Short:   "See, find and update skills on a full screen",
		Long: `A full-screen view with three tabs: your skills, a search with each skill's text
and audit, and the updates with their diffs. It shows the command for each action,
and prints them all when you leave.`,
		Example: "  skillctl browse",
		Args:    cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			if !in.out.CanDraw() {
				return fault.New(fault.Usage, "browse needs a terminal that can move its cursor, and cannot go with --json").
					WithHint("`skillctl list`, `skillctl search` and `skillctl outdated` print the same.")
			}
			var flags []string
			if in.workDir != "" {
				flags = []string{"-C", a.WorkDir}
			}
			commands, err := tui.Browse(ctx, a, in.out, tui.Wording{
				Change: in.changeLine, Diff: in.diffLines, Remarks: remarks, Abilities: in.abilityLines, Flags: flags,
				Origins: func(result library.SearchResult) string { return strings.Join(origins(result), ", ") },
			})
			for _, command := range commands {
				in.out.Print("$ " + term.Line(command))
			}
			return err
		}),
	}
}

func (in *invocation) changeLine(c workspace.Change) string {
	what, count := describeChange(c)
	if isSkip(c) {
		what = c.Message
	}
	return in.markOf(c) + " " + in.out.Style.Bold(fmt.Sprintf("%-32s", term.Line(c.Skill))) + " " + strings.TrimSpace(term.Line(what)+"  "+in.out.Style.Faint(count))
}

func (in *invocation) diffLines(diff workspace.Diff) []string {
	lines := in.fileDiffLines("Upstream"+versionChange(diff), diff.Upstream, diff.NewAbilities)
	if len(diff.Local) > 0 {
		lines = slices.Concat(lines, in.fileDiffLines("Your edits", diff.Local, nil))
	}
	return lines
}
