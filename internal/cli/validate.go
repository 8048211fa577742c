package cli

import (
	"context"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
)

func newValidateCommand(in *invocation) *cobra.Command {
	var view findingsView
	return view.bind(&cobra.Command{
		Use:     "validate [NAME|DIR|ADDRESS…]",
		GroupID: groupCheck,
		Short:   "Check skills against the Agent Skills format",
		Long: `Check skills against the Agent Skills format, and for the mistakes that make an
agent skip one. With no argument, check the skill in this folder, or else all
that are installed. Exit with 5 on an error.`,
		Example: `  skillctl validate ./my-skill
  skillctl validate my-skill.zip
  skillctl validate ./skills --strict --format sarif > skills.sarif`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			checked, err := inspect.Validate(ctx, a, args, view.strict)
			if err != nil {
				return err
			}
			view.checked = english.Plural(checked.Skills, "skill", "")
			return in.printFindings(a, checked.Findings, view)
		}),
	}, "fail on warnings, and on keys outside the format")
}
