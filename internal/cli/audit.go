package cli

import (
	"context"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
)

func newAuditCommand(in *invocation) *cobra.Command {
	var view findingsView
	return view.bind(&cobra.Command{
		Use:     "audit [NAME|DIR|ADDRESS…]",
		GroupID: groupCheck,
		Short:   "Scan skills for signs of harm",
		Long: `Scan every file of a skill for signs of harm, on this machine, running nothing.
With no argument, scan the skill in this folder, or else all that are installed.
Exit with 5 on an error. A static scan is no guarantee: read what you install.`,
		Example: `  skillctl audit github.com/anthropics/skills/pdf
  skillctl audit ./skills --strict --format github`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			checked, err := inspect.Audit(ctx, a, args)
			if err != nil {
				return err
			}
			view.checked = english.Plural(checked.Skills, "skill", "")
			return in.printFindings(a, checked.Findings, view)
		}),
	}, "fail on warnings too")
}
