package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/app/suggest"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newSuggestCommand(in *invocation) *cobra.Command {
	var askHubs bool
	cmd := &cobra.Command{
		Use:     "suggest [DIR]",
		GroupID: groupFind,
		Short:   "Offer a few skills that fit this project",
		Long: `Read the project's manifests, and offer the skills that its dependencies ship,
then your catalogs' best for each major technology. Nothing is run, and nothing
is sent without --hub. In a terminal, pick those to install in the project.`,
		Example: `  skillctl suggest
  skillctl suggest ../api --hub --json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			if len(args) > 0 {
				a.WorkDir = a.Abs(args[0])
			}
			if !app.IsFolder(a.WorkDir) {
				return fault.New(fault.NotFound, "%s is not a folder", a.WorkDir).WithHint("Name a project's folder.")
			}
			return in.suggest(ctx, a, askHubs, args)
		}),
	}
	cmd.Flags().BoolVar(&askHubs, "hub", false, "also ask the hubs, sending them the technologies' names")
	return cmd
}

func (in *invocation) suggest(ctx context.Context, a *app.App, askHubs bool, dir []string) error {
	if _, err := in.offerStarter(ctx, a); err != nil {
		return err
	}
	lib, err := library.Open(ctx, a, library.Options{})
	if err != nil {
		return err
	}
	defer lib.Close()
	report, err := suggest.Suggest(ctx, a, lib, askHubs)
	if err != nil {
		return err
	}
	in.warnBriefly(report.Warnings)
	if in.out.JSON {
		return term.PrintJSON(in.out, report)
	}
	in.adviseOnCatalogs(a)
	switch {
	case !report.HasManifests:
		in.out.Note("No file in " + a.Short(a.WorkDir) + " says what it is built with, as package.json or go.mod would. Look for skills with `skillctl search WORDS`.")
		return nil
	case len(report.Results) == 0:
		in.out.Note("There is no skill to suggest for " + a.Short(a.WorkDir) + ".")
		return nil
	case in.out.CanAsk():
		return in.pickOffers(ctx, a, report.Results, dir)
	}
	in.printSuggestions(a, report.Results, dir)
	return nil
}

func (in *invocation) printSuggestions(a *app.App, offers []suggest.Offer, dir []string) {
	style := in.out.Style
	command := []string{"skillctl", "install", "--project"}
	if len(dir) > 0 || in.workDir != "" {
		command = append(command, "-C", a.WorkDir)
	}
	var rows [][]string
	for _, offer := range offers {
		rows = append(rows, []string{style.Bold(term.Line(offer.Name)), term.Line(offer.Owner), style.Faint(offer.Tokens()), term.Line(offer.Because)})
		command = append(command, offer.AddressFor(workspace.ScopeProject))
	}
	in.out.Table(rows)
	in.out.Note("Tokens are those of every turn, plus those of the text when it is used. To install them all:")
	in.out.NoteCommand(shell.Command(command...))
}

func (in *invocation) pickOffers(ctx context.Context, a *app.App, offers []suggest.Offer, dir []string) error {
	choice := term.Choice{Title: "Skills for " + a.Short(a.WorkDir) + ". Install which?"}
	var found []library.Found
	for _, offer := range offers {
		choice.Rows = append(choice.Rows, []string{offer.Name, offer.Owner, offer.Because})
		found = append(found, offer.Found)
	}
	text := in.previewer(a, found)
	choice.Preview = func(ctx context.Context, row, width int) string {
		offer := offers[row]
		return term.Wrap(term.Line("For "+offer.Because+". "+offer.InWords()+"."), "", width) + "\n" + text(ctx, row, width)
	}
	picked, err := in.out.Choose(ctx, choice)
	if fault.Is(err, fault.ChoiceNeeded) { // looking and taking nothing is no failure
		in.printSuggestions(a, offers, dir)
		return nil
	} else if err != nil {
		return err
	}
	o := installOptions{project: !a.Global}
	o.Pick.Needs = true
	for _, i := range picked {
		o.Addresses = append(o.Addresses, offers[i].AddressFor(workspace.ScopeProject))
	}
	return in.install(ctx, a, o)
}
