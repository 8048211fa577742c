package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/eject"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newEjectCommand(in *invocation) *cobra.Command {
	return in.allowDryRun(&cobra.Command{
		Use:     "eject",
		GroupID: groupOther,
		Short:   "Leave skillctl, and keep your skills",
		Long: `Turn every enabled skill into a real folder for its agents, and take skillctl's
server and its list of skills out of their files. After that you can delete
skillctl and its home. It names what it does not carry over, and undo reverses
it. In a project it ejects the project; add -g for your own skills.`,
		Example: `  skillctl eject --dry-run
  skillctl eject -g`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			outcome := eject.Run(ctx, a)
			in.shortenPaths(a, outcome.Changes)
			return printOutcomeAs(in, outcome.Outcome, outcome, func() { in.printLeftBehind(a, outcome.LeftBehind) }, ejectionSummary(a, outcome))
		}),
	})
}

func (in *invocation) printLeftBehind(a *app.App, left []workspace.LeftBehind) {
	if len(left) == 0 {
		return
	}
	in.out.Print(in.out.Style.Bold("Not carried over:"))
	for _, l := range left {
		names := make([]string, len(l.Names))
		for i, name := range l.Names {
			names[i] = a.Short(name)
		}
		in.out.Print(term.Wrap(term.Line(l.Message+": "+strings.Join(names, ", ")), "  ", in.out.Width))
		if l.Hint != "" {
			in.out.Print(in.out.Style.Faint(term.Wrap(term.Line(l.Hint), "    ", in.out.Width)))
		}
	}
}

func ejectionSummary(a *app.App, outcome eject.Outcome) string {
	where := a.Short(outcome.Root)
	switch {
	case outcome.DryRun:
		return "Dry run: nothing was changed in " + where
	case outcome.Error != nil:
		return "Not everything was ejected, so keep " + where + " for now. Mend what failed, then run `skillctl eject` again."
	case outcome.Scope == workspace.ScopeProject:
		return "Ejected " + where + ". You can now delete skillctl.yaml, skillctl.lock and .skillctl" + string(filepath.Separator) +
			" there. For your own skills, run `skillctl eject -g`."
	}
	return "Ejected. Your agents need neither skillctl nor " + where + " now, and their skills get no more updates."
}
