package cli

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newImportCommand(in *invocation) *cobra.Command {
	var options workspace.ImportOptions
	var project bool
	cmd := &cobra.Command{
		Use:     "import [NAME…]",
		GroupID: groupGet,
		Short:   "Take over skills that other tools, or you, installed",
		Long: `Take over the skills that skills, clawhub, openskills, gh skill, QwenPaw or you
installed, as one operation that undo reverses. The files on disk win, and the
other tools' lockfiles stay as they are. A folder with skills of its own becomes
a project; -g imports those in your home.`,
		Example: `  skillctl import --dry-run
  skillctl import -g
  skillctl import --prefer claude-code`,
		RunE: in.run(func(ctx context.Context, a *app.App, names []string) error {
			ws, found, err := a.Importables(ctx)
			if project && err == nil && ws.Scope() == workspace.ScopeUser {
				found = nil
				ws, err = a.ProjectWorkspace()
			}
			options.Names = names
			if err == nil && len(found) > 0 && in.out.CanAsk() && !in.out.Yes && !a.DryRun {
				err = in.agreeOnImport(ctx, a, found, &options)
			}
			if err != nil {
				return err
			}
			in.whenEmpty = "There is nothing to take over for %s. `skillctl agents` shows the folders that were searched."
			if ws.Scope() == workspace.ScopeProject && !project {
				defer in.mentionHome(ctx, a)
			}
			return in.apply(ctx, a, change.Call(ws, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
				return ws.Import(ctx, options)
			}))
		}),
	}
	cmd.Flags().StringArrayVar(&options.Prefer, "prefer", nil, "where copies differ, keep this `AGENT`'s or folder's")
	cmd.Flags().BoolVar(&options.AllowRisky, "allow-risky", false, "accept what the audit finds in a download")
	cmd.Flags().BoolVar(&project, "project", false, "import only this folder's skills, into a project")
	return in.allowDryRun(cmd)
}

// agreeOnImport asks which copy to keep where they differ, then shows the plan and asks about it.
func (in *invocation) agreeOnImport(ctx context.Context, a *app.App, found []workspace.Importable, options *workspace.ImportOptions) error {
	ask := len(options.Prefer) == 0
	for _, skill := range found {
		if !ask || len(skill.Dirs) < 2 || len(options.Names) > 0 && !slices.Contains(options.Names, skill.Name) {
			continue
		}
		var rows [][]string
		for _, dir := range skill.Dirs {
			rows = append(rows, []string{a.Short(dir)})
		}
		picked, err := in.out.PickOne(ctx, "The copies of "+skill.Name+" differ. One is kept, and the others go to the history.", rows)
		if err != nil {
			return err
		}
		options.Prefer = append(options.Prefer, skill.Dirs[picked])
	}
	preview := *a
	preview.DryRun = true
	ws, _, err := preview.Importables(ctx)
	if err != nil {
		return err
	}
	plan, err := ws.Import(ctx, *options)
	if !plan.Wrote {
		return err
	}
	in.printChanges(plan.Changes)
	in.printSkips(plan.Changes)
	if agreed, err := in.out.Confirm(ctx, "Import these into "+a.Short(ws.Root())+"?"); agreed || err != nil {
		return err
	}
	return fault.New(fault.ChoiceNeeded, "nothing was imported").WithHint("To take over only some skills, name them.")
}

// mentionHome says, after an import into a project, that the user's home has skills to import too.
func (in *invocation) mentionHome(ctx context.Context, a *app.App) {
	if count := a.ImportablesAtHome(ctx); count > 0 {
		in.out.Note("Your home has " + english.Plural(count, "skill", "") + " to take over too, with `skillctl import -g`.")
	}
}

// mentionImport tells a newcomer, once, that there are skills to take over.
func (in *invocation) mentionImport(ctx context.Context, a *app.App) {
	if in.out.Quiet {
		return
	}
	if count := a.OfferImport(ctx); count > 0 {
		in.out.Note("Found " + english.Plural(count, "skill", "") + " that skillctl does not manage. `skillctl import` takes over what is there, and can be undone.")
	}
}
