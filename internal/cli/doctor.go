package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newDoctorCommand(in *invocation) *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:     "doctor",
		GroupID: groupCheck,
		Short:   "Check links, copies, MCP servers and what skills require",
		Long: `Check the set-up: links, copies, the lockfile, shadowed names, MCP servers, and
the programs and variables that enabled skills require. Exit with 5 on any
finding. --fix never overwrites an edit, and never installs a program.`,
		Example: `  skillctl doctor
  skillctl doctor --fix`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			if fix {
				return in.repair(ctx, a)
			}
			findings, err := inspect.Doctor(ctx, a)
			if err != nil {
				return err
			}
			return in.printFindings(a, findings, findingsView{strict: true})
		}),
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what is safe to repair")
	return in.allowDryRun(cmd)
}

// repair prints what it changed, and then what is left.
func (in *invocation) repair(ctx context.Context, a *app.App) error {
	report, err := inspect.Repair(ctx, a)
	if err != nil {
		return err
	}
	findings, err := inspect.Doctor(ctx, a)
	if err != nil {
		return err
	}
	in.out.Warn(report.Warnings...)
	in.printSkips(report.Changes)
	if !in.out.JSON {
		in.printChanges(report.Changes)
		if in.dryRun {
			in.out.Note("Dry run: nothing was changed.")
		}
		return in.printFindings(a, findings, findingsView{strict: true})
	}
	finding.Sort(findings)
	err = term.PrintJSON(in.out, struct {
		Findings []finding.Finding  `json:"findings"`
		Changes  []workspace.Change `json:"changes"`
		Warnings []string           `json:"warnings"`
	}{append([]finding.Finding{}, findings...), report.Changes, report.Warnings})
	if err != nil {
		return err
	}
	return findingsStatus(findings, true)
}
