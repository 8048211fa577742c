package cli

import (
	"context"
	"io"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

// printPatch is `diff --format patch`.
func (in *invocation) printPatch(ctx context.Context, a *app.App, args []string) error {
	if len(args) != 1 {
		return fault.New(fault.Usage, "a patch is for one skill").WithHint("Name it, as in `skillctl diff pdf --format patch`.")
	}
	ws, err := a.WorkspaceOf(ctx, args[0])
	if err != nil {
		return err
	}
	patch, err := author.MakePatch(ctx, a, ws, args[0])
	switch {
	case err != nil:
		return err
	case in.out.JSON:
		return term.PrintJSON(in.out, patch)
	case patch.Text == "":
		in.out.Note("You have not edited " + patch.Skill + ".")
		return nil
	case in.out.Width > 0:
		patch.Text = term.Text(patch.Text) // a file or a pipe needs every byte
	}
	in.out.Status("")
	if _, err := io.WriteString(in.out.Out, patch.Text); err != nil {
		return fault.Disk("write", "the patch", err)
	}
	return nil
}
