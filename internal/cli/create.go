package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newCreateCommand(in *invocation) *cobra.Command {
	var draft author.Draft
	var how workspace.Installation
	var dir string
	cmd := &cobra.Command{
		Use:     "create NAME",
		Aliases: []string{"new"},
		GroupID: groupAuthor,
		Short:   "Start a skill of your own, and enable it",
		Example: `  skillctl create release-notes --description "Draft release notes"
  skillctl create house-style --from notes.md -d "Our writing rules"
  skillctl create tide -d "Look up tides" --scripts --dir skills`,
		Args: cobra.ExactArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) (err error) {
			draft.Name = args[0]
			if draft.From != "" {
				if draft.Text, err = in.readInput(a, draft.From); err != nil {
					return err
				}
			}
			if draft.From == "-" {
				draft.From = "standard input"
			}
			if dir != "" {
				return in.createIn(a, dir, draft)
			}
			err = in.apply(ctx, a, change.Call(nil, func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
				return author.Create(ctx, a, ws, draft, how)
			}))
			if err == nil && !a.DryRun && !in.out.JSON && draft.Text == nil {
				in.out.Note("Write it with `skillctl edit " + draft.Name + "`.")
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&draft.Description, "description", "d", "", "`TEXT` that says what it does and when to use it")
	flags.StringVar(&draft.From, "from", "", "take its text from a `FILE`, or - for standard input")
	flags.BoolVar(&draft.References, "references", false, "add a references/ folder")
	flags.BoolVar(&draft.Scripts, "scripts", false, "add a scripts/ folder")
	flags.StringVar(&dir, "dir", "", "write it to `DIR`/NAME, and install nothing")
	flags.BoolVar(&how.NoEnable, "no-enable", false, "leave it disabled")
	flags.BoolVar(&how.AllowRisky, "allow-risky", false, "accept what the audit objects to")
	newListFlags(flags).agents(&how.Agents, "enable for these agents (default: those found)")
	cmd.PreRunE = notTogether([2]string{"dir", "agent"})
	return in.allowDryRun(cmd)
}

// readInput reads one byte past the limit, so that parsing can refuse the file.
func (in *invocation) readInput(a *app.App, from string) ([]byte, error) {
	source := in.out.In
	if from != "-" {
		file, err := os.Open(a.Abs(from))
		if err != nil {
			return nil, fault.Disk("read", a.Abs(from), err)
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, a.Limits.SkillFileBytes+1))
	if err != nil {
		return nil, fault.Disk("read", from, err)
	}
	return data, nil
}

func (in *invocation) createIn(a *app.App, dir string, draft author.Draft) error {
	path, err := author.CreateIn(a, dir, draft)
	if err != nil {
		return err
	}
	if in.out.JSON {
		return term.PrintJSON(in.out, map[string]string{"skill": draft.Name, "path": path})
	}
	in.out.Print(in.did("Wrote ", "Would write ") + term.Line(a.Short(path)))
	in.out.Note("Try it in place with `skillctl install --link " + a.Short(path) + "`.")
	return nil
}
