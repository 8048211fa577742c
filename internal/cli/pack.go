package cli

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newPackCommand(in *invocation) *cobra.Command {
	var output, site string
	cmd := &cobra.Command{
		Use:     "pack [NAME|DIR…]",
		GroupID: groupAuthor,
		Short:   "Write a skill as a zip, or many as a private hub",
		Long: `Write a skill as a reproducible zip. With --site, add skills to a folder that any
static host can serve as a hub; with no name, those are all your installed skills.`,
		Example: `  skillctl pack ./tide -o tide.zip
  skillctl pack ./skills --site public`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			pack, target := author.Pack, output
			if site != "" {
				pack, target = author.PackSite, site
			}
			packed, err := pack(ctx, a, args, target)
			if err != nil {
				return err
			}
			in.out.Warn(packed.Warnings...)
			if in.out.JSON {
				return term.PrintJSON(in.out, packed)
			}
			in.printPacked(a, packed)
			return nil
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the zip `FILE` (default NAME.zip)")
	cmd.Flags().StringVar(&site, "site", "", "write a well-known index and archives into `DIR`")
	cmd.MarkFlagsMutuallyExclusive("output", "site")
	return in.allowDryRun(cmd)
}

func (in *invocation) printPacked(a *app.App, packed author.Packed) {
	var rows [][]string
	for _, archive := range packed.Archives {
		size := english.Plural(archive.Files, "file", "") + ", " + humanize.Bytes(uint64(archive.Bytes))
		rows = append(rows, []string{in.out.Style.Bold(term.Line(archive.Skill)), in.out.Style.Faint(size), term.Line(nearPath(a, archive.Path))})
	}
	in.out.Table(rows)
	if in.dryRun {
		in.out.Print("Dry run: nothing was written")
	} else if packed.Index != "" {
		in.out.Note("Serve that folder; `skillctl install https://YOUR-HOST` then installs from it.")
	}
}
