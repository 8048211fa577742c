package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/registry"
)

type searchOptions struct {
	library.SearchRequest
	interactive bool
}

func newSearchCommand(in *invocation) *cobra.Command {
	var o searchOptions
	cmd := &cobra.Command{
		Use:     "search QUERY…",
		Aliases: []string{"find"},
		GroupID: groupFind,
		Short:   "Find skills by name, topic or need",
		Long: `Search your skills, your catalogs and the hubs, in one ranked list. The query
is plain text: a name, keywords, a sentence or a whole page. Copies of one skill
are one result; -v and --json list each.`,
		Example: `  skillctl search react
  skillctl search --local my docker image is too big
  skillctl search --dir ./skills --category testing --explain flaky
  skillctl search -i pdf`,
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			o.Text = strings.TrimSpace(strings.Join(args, " "))
			return in.search(ctx, a, o)
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.Local, "local", false, "only your skills and catalogs; send nothing")
	flags.StringSliceVar(&o.Hubs, "hub", nil, "ask only this `HUB`: "+strings.Join(hub.Searchable(), ", "))
	flags.StringVar(&o.Category, "category", "", "only skills of this `CATEGORY`")
	flags.BoolVar(&o.Explain, "explain", false, "show each field's share of the score")
	flags.BoolVarP(&o.interactive, "interactive", "i", false, "pick results to install")
	bindDir(cmd, &o.Dir)
	bindPage(cmd, &o.Query, 10)
	_ = cmd.RegisterFlagCompletionFunc("hub", cobra.FixedCompletions(hub.Searchable(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func bindDir(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "dir", "", "use only the skills below `DIR`")
	_ = cmd.MarkFlagDirname("dir")
}

func bindPage(cmd *cobra.Command, query *registry.Query, limit int) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&query.Risk), "risk", "", "only skills that declare this `RISK`, such as safe")
	flags.IntVar(&query.Limit, "limit", limit, "show at most `N` skills, or all with 0")
	flags.IntVar(&query.Offset, "offset", 0, "skip the first `N` skills")
	_ = cmd.RegisterFlagCompletionFunc("risk", cobra.FixedCompletions([]string{"none", "safe", "critical", "offensive", "unknown"}, cobra.ShellCompDirectiveNoFileComp))
}

func (in *invocation) search(ctx context.Context, a *app.App, o searchOptions) error {
	switch {
	case o.Text == "" && o.Category == "" && o.Risk == "":
		return fault.New(fault.Usage, "search needs a query").WithHint("Try `skillctl search react`, or browse with `skillctl categories`.")
	case len(o.Hubs) > 0 && (o.Local || o.Dir != ""):
		return fault.New(fault.Usage, "--local and --dir ask no hub").WithHint("Leave them out, or leave out --hub.")
	case o.interactive && !in.out.CanAsk():
		return fault.New(fault.Usage, "-i needs a terminal, and cannot go with --json").WithHint("Search without it, and give a result's address to `skillctl install`.")
	}
	o.Fold = !in.out.JSON && !in.out.Verbose
	found, err := library.Search(ctx, a, o.SearchRequest)
	if err != nil {
		return err
	}
	in.warnBriefly(found.Warnings)
	if in.out.JSON {
		return term.PrintJSON(in.out, found)
	}
	if found.Total == 0 && o.Dir == "" && !o.Local {
		added, err := in.offerStarter(ctx, a)
		if err != nil {
			return err
		}
		if added {
			return in.search(ctx, a, o)
		}
	}
	for _, correction := range found.Corrections {
		in.out.Note("No skill has the word " + correction.From + "; searched for " + correction.To + ".")
	}
	if o.interactive && len(found.Results) > 0 {
		return in.pickResults(ctx, a, found.Results)
	}
	in.printResults(a, found)
	in.notePage(found, o.Offset)
	if o.Dir == "" {
		in.adviseOnCatalogs(a)
	}
	return nil
}
