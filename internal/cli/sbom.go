package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newSBOMCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "sbom",
		GroupID: groupCheck,
		Short:   "Print an inventory of the skills, as CycloneDX",
		Long: `Print the project's skills, or with -g your own, as CycloneDX 1.6 JSON. The same
skills always give the same bytes; there is a time only if SOURCE_DATE_EPOCH is set.`,
		Example: "  skillctl sbom > skills.cdx.json",
		Args:    cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			bom, warnings, err := inspect.SBOM(ctx, a)
			if err != nil {
				return err
			}
			in.out.Warn(warnings...)
			return term.PrintJSON(in.out, bom)
		}),
	}
}
