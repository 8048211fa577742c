package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newCacheCommand(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cache",
		GroupID: groupCheck,
		Short:   "Show the size of the cache, or clean it",
		Example: `  skillctl cache
  skillctl cache clean`,
		Args: cobra.NoArgs,
		RunE: in.run(func(_ context.Context, a *app.App, _ []string) error {
			use, err := a.Cache()
			return in.printCache(a, use, err, "%s in %s")
		}),
	}
	cmd.AddCommand(in.allowDryRun(&cobra.Command{
		Use:     "clean",
		Aliases: []string{"clear"},
		Short:   "Delete the downloads and search indexes; no skill or edit is in there",
		Example: "  skillctl cache clean",
		Args:    cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			use, err := a.CleanCache(ctx)
			return in.printCache(a, use, err, in.did("Deleted", "Would delete")+" %s from %s")
		}),
	}))
	return cmd
}

func (in *invocation) printCache(a *app.App, use app.CacheUse, err error, summary string) error {
	if err != nil {
		return err
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, use)
	}
	var rows [][]string
	for _, part := range slices.Sorted(maps.Keys(use.Parts)) {
		rows = append(rows, []string{term.Line(part), humanize.Bytes(uint64(use.Parts[part]))})
	}
	in.out.Table(rows)
	in.out.Print(fmt.Sprintf(summary, humanize.Bytes(uint64(use.Bytes)), term.Line(a.Short(use.Path))))
	return nil
}
