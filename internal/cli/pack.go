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
	var output, site, plugin string
	var allowRisky bool
	cmd := &cobra.Command{
		Use:     "pack [NAME|DIR…]",
		GroupID: groupAuthor,
		Short:   "Write a skill as a zip, or many as a plugin or a hub",
		Long: `Write a skill as a reproducible zip. With --plugin, add skills to a Claude Code
plugin that is its own marketplace. With --site, add them to a folder that any
static host can serve as a hub; with no name, those are all your installed skills.
Files that .gitignore or .clawhubignore name stay behind.`,
		Example: `  skillctl pack ./tide -o tide.zip
  skillctl pack ./skills --plugin ../sea-kit
  skillctl pack ./skills --site public`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			var packed author.Packed
			var err error
			switch {
			case site != "":
				packed, err = author.PackSite(ctx, a, args, site)
			case plugin != "":
				packed, err = author.PackPlugin(ctx, a, args, plugin, allowRisky)
			default:
				packed, err = author.Pack(ctx, a, args, output)
			}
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
	cmd.Flags().StringVar(&plugin, "plugin", "", "write a plugin and its marketplace into `DIR`")
	cmd.Flags().BoolVar(&allowRisky, "allow-risky", false, "put in a plugin what the audit objects to, except a secret")
	cmd.MarkFlagsMutuallyExclusive("output", "site", "plugin")
	return in.allowDryRun(cmd)
}

func (in *invocation) printPacked(a *app.App, packed author.Packed) {
	var rows [][]string
	for _, archive := range packed.Archives {
		size := english.Plural(archive.Files, "file", "") + ", " + humanize.Bytes(uint64(archive.Bytes))
		rows = append(rows, []string{in.out.Style.Bold(term.Line(archive.Skill)), in.out.Style.Faint(size), term.Line(nearPath(a, archive.Path))})
	}
	if plugin := packed.Plugin; plugin != nil {
		rows = append(rows, []string{in.out.Style.Bold(term.Line(plugin.Name)), in.out.Style.Faint(english.Plural(len(plugin.Skills), "skill", "")), term.Line(nearPath(a, plugin.Path))})
	}
	in.out.Table(rows)
	switch {
	case in.dryRun:
		in.out.Print("Dry run: nothing was written")
	case packed.Index != "":
		in.out.Note("Serve that folder; `skillctl install https://YOUR-HOST` then installs from it.")
	case packed.Plugin != nil:
		in.out.Note("Push that folder as a git repository; `skillctl install OWNER/REPO --plugin " + packed.Plugin.Name + "` then installs it, as does Claude Code.")
	}
}
