package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newCatalogCommand(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "catalog",
		Aliases: []string{"catalogs"},
		GroupID: groupFind,
		Short:   "Make whole repositories or folders searchable",
		Long: `A catalog is a repository, site or folder whose skills you can search, read and
install by name. Adding one installs nothing.`,
		Example: `  skillctl catalog add --starter
  skillctl catalog add github/awesome-copilot
  skillctl catalog add ~/team-skills --as team
  skillctl catalog update`,
		Args: cobra.NoArgs,
		RunE: in.run(in.listCatalogs),
	}
	cmd.AddCommand(newCatalogAddCommand(in), &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List your catalogs", Args: cobra.NoArgs,
		Example: "  skillctl catalog list",
		RunE:    in.run(in.listCatalogs),
	}, in.allowDryRun(&cobra.Command{
		Use: "update [NAME…]", Short: "Move catalogs to their newest state",
		Example: "  skillctl catalog update",
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			return in.printCatalogChanges(library.NewCatalogs(a).Update(ctx, args))
		}),
	}), in.allowDryRun(&cobra.Command{
		Use: "remove NAME…", Aliases: []string{"rm"}, Short: "Forget catalogs; installed skills stay",
		Example: "  skillctl catalog remove team",
		Args:    cobra.MinimumNArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			return in.printCatalogChanges(library.NewCatalogs(a).Remove(ctx, args))
		}),
	}))
	return cmd
}

func newCatalogAddCommand(in *invocation) *cobra.Command {
	var name string
	var starter bool
	cmd := &cobra.Command{
		Use:   "add [ADDRESS|DIR…]",
		Short: "Index git repositories, sites or folders",
		Example: `  skillctl catalog add --starter
  skillctl catalog add github/awesome-copilot https://docs.example.com`,
		RunE: in.run(func(ctx context.Context, a *app.App, addresses []string) error {
			if starter {
				addresses = append(library.Starter(), addresses...)
			}
			if len(addresses) == 0 {
				return fault.New(fault.Usage, "catalog add needs an address or a folder").WithHint("Give one, or take well-kept public repositories with --starter.")
			}
			return in.printCatalogChanges(library.NewCatalogs(a).Add(ctx, addresses, name))
		}),
	}
	cmd.Flags().StringVar(&name, "as", "", "give the catalog this `NAME`")
	cmd.Flags().BoolVar(&starter, "starter", false, "add a short list of well-kept public repositories")
	return in.allowDryRun(cmd)
}

func (in *invocation) listCatalogs(ctx context.Context, a *app.App, _ []string) error {
	catalogs, warnings, err := library.NewCatalogs(a).List(ctx)
	if err != nil {
		return err
	}
	in.out.Warn(warnings...)
	if in.out.JSON {
		return term.PrintJSON(in.out, struct {
			Catalogs []library.CatalogStatus `json:"catalogs"`
			Warnings []string                `json:"warnings"`
		}{catalogs, warnings})
	}
	var rows [][]string
	for _, c := range catalogs {
		count := skillsAndPlugins(c.Skills, c.Plugins)
		if len(c.Skipped) > 0 {
			count += fmt.Sprintf(", %d skipped", len(c.Skipped))
		}
		rows = append(rows, []string{in.out.Style.Bold(term.Line(c.Name)), count, term.Line(shortVersion(c.Resolved)), term.Line(a.Short(c.Source))})
		for _, reason := range c.Skipped {
			in.out.Detail(reason)
		}
	}
	in.out.Table(rows)
	if len(rows) == 0 {
		in.out.Note(catalogAdvice)
	}
	return nil
}

func skillsAndPlugins(skills, plugins int) string {
	if plugins == 0 {
		return english.Plural(skills, "skill", "")
	}
	return english.Plural(skills, "skill", "") + ", " + english.Plural(plugins, "plugin", "")
}

func (in *invocation) printCatalogChanges(report library.CatalogReport, err error) error {
	in.warnBriefly(report.Warnings)
	if err != nil && len(report.Changes) == 0 {
		return err
	}
	var failure *fault.Error
	if err != nil {
		failure = fault.From(err)
	}
	if in.out.JSON {
		if err := term.PrintJSON(in.out, struct {
			library.CatalogReport
			DryRun bool         `json:"dry_run,omitempty"`
			Error  *fault.Error `json:"error,omitempty"`
		}{report, in.dryRun, failure}); err != nil {
			return err
		}
	} else {
		in.listCatalogChanges(report.Changes)
	}
	if failure != nil {
		in.out.Fail(failure)
		return exitStatus(failure.Code.ExitStatus())
	}
	return nil
}

func (in *invocation) listCatalogChanges(changes []library.CatalogChange) {
	style := in.out.Style
	var rows [][]string
	for _, c := range changes {
		mark := style.Good("+")
		what := shortVersion(c.Resolved)
		count := skillsAndPlugins(c.Skills, c.Plugins)
		switch {
		case c.Action == "remove":
			mark = style.Bad("-")
			what = "removed"
			count = ""
		case c.Action == "skip" && c.Skills+c.Plugins == 0:
			mark = "="
			what = "is a catalog already; `skillctl catalog update` refreshes it"
			count = ""
		case c.Action == "skip":
			mark, what = "=", "up to date"
		case c.Action == "update":
			mark = style.Accent("~")
			if c.Previous != "" {
				what = shortVersion(c.Previous) + " → " + what
			}
			if !in.dryRun {
				count += fmt.Sprintf(", %d indexed", c.Indexed)
			}
		}
		rows = append(rows, []string{mark + " " + style.Bold(term.Line(c.Catalog)), term.Line(what), count})
	}
	for _, line := range term.Align(rows, 0) {
		in.out.Print(line)
	}
	switch {
	case len(changes) == 0:
		in.out.Note(catalogAdvice)
	case in.dryRun:
		in.out.Note("Dry run: nothing was changed.")
	case changes[0].Action == "add":
		in.out.Note("Find skills with `skillctl suggest`, `skillctl search WORDS` or `skillctl browse`.")
	}
}
