package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/registry"
)

func newCategoriesCommand(in *invocation) *cobra.Command {
	var dir string
	var markdown bool
	var query registry.Query
	cmd := &cobra.Command{
		Use:     "categories [NAME]",
		GroupID: groupFind,
		Short:   "Count the skills in each category, or page through one",
		Example: `  skillctl categories
  skillctl categories security --offset 20
  skillctl categories --dir ./skills --markdown`,
	}
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, args []string) error {
		query.Category = strings.TrimSpace(strings.Join(args, " "))
		paged := cmd.Flags().Changed("risk") || cmd.Flags().Changed("limit") || cmd.Flags().Changed("offset")
		if markdown && (query.Category != "" || paged) {
			return fault.New(fault.Usage, "--markdown writes every skill of every category").WithHint("Leave out the name and the filters.")
		} else if paged && query.Category == "" {
			return fault.New(fault.Usage, "--risk, --limit and --offset need a category").WithHint("Name one, as in `skillctl categories testing --limit 5`.")
		}
		lib, err := library.Open(ctx, a, library.Options{Dir: dir})
		if err != nil {
			return err
		}
		defer lib.Close()
		in.warnBriefly(lib.Warnings())
		switch {
		case markdown:
			return in.printCatalogFile(ctx, lib)
		case query.Category != "":
			return in.printCategory(ctx, lib, query)
		}
		return in.printCategories(lib)
	})
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print a CATALOG.md")
	bindDir(cmd, &dir)
	bindPage(cmd, &query, 20)
	return cmd
}

func (in *invocation) printCategories(lib *library.Library) error {
	categories := lib.Categories()
	if in.out.JSON {
		return term.PrintJSON(in.out, struct {
			Categories []registry.Category `json:"categories"`
			Total      int                 `json:"total"`
			Warnings   []string            `json:"warnings"`
		}{categories, lib.Count(), append([]string{}, lib.Warnings()...)})
	}
	var rows [][]string
	for _, category := range categories {
		rows = append(rows, []string{fmt.Sprintf("%5d", category.Count), term.Line(category.Name)})
	}
	in.out.Table(rows)
	if len(rows) == 0 {
		in.out.Note("There are no skills.")
	} else {
		in.out.Note("List a category's skills with `skillctl categories NAME`.")
	}
	return nil
}

func (in *invocation) printCategory(ctx context.Context, lib *library.Library, query registry.Query) error {
	if err := lib.CheckCategory(query.Category); err != nil {
		return err
	}
	found, err := lib.Search(ctx, query)
	if err != nil {
		return err
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, found)
	}
	var rows [][]string
	for _, result := range found.Results {
		rows = append(rows, []string{in.out.Style.Bold(term.Line(result.Slug)), term.Line(result.Description)})
	}
	in.out.Table(rows)
	in.notePage(found, query.Offset)
	return nil
}

func (in *invocation) printCatalogFile(ctx context.Context, lib *library.Library) error {
	text, err := lib.Markdown(ctx)
	if err != nil {
		return err
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string]string{"markdown": text})
	}
	in.out.Print(strings.TrimSuffix(term.Text(text), "\n"))
	return nil
}
