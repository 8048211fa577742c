package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/author"
	"github.com/skillctl/skillctl/internal/app/change"
	"github.com/skillctl/skillctl/internal/check/finding"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/workspace"
)

func newEditCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "edit NAME",
		GroupID: groupAuthor,
		Short:   "Open a skill in your editor, then validate and sync it",
		Long: `Open a skill's SKILL.md in $VISUAL or $EDITOR, then validate it and refresh its
copies. Editing a builtin makes an override of it.`,
		Example: `  skillctl edit house-style
  EDITOR="code --wait" skillctl edit writing-skills`,
		Args: cobra.ExactArgs(1),
		RunE: in.run(func(ctx context.Context, a *app.App, args []string) error {
			ws, err := a.WorkspaceOf(ctx, args[0])
			if err != nil {
				return err
			}
			var findings []finding.Finding
			outcome := change.Run(ctx, a, change.Call(ws, func(ctx context.Context, ws *workspace.Workspace) (report workspace.Report, err error) {
				report, findings, err = author.Edit(ctx, a, ws, args[0], func(path string) error { return in.openEditor(a, path) })
				return report, err
			}))
			if outcome.Error == nil && finding.Fails(findings, false) {
				return in.printFindings(a, findings, findingsView{})
			}
			for _, found := range findings {
				if found.Severity == finding.Warning {
					outcome.Warnings = append(outcome.Warnings, found.String())
				}
			}
			return in.printOutcome(outcome, args[0]+" is valid and in sync in "+a.Short(outcome.Root))
		}),
	}
}

// openEditor runs the user's editor as git does: through the shell, with the path as an argument.
func (in *invocation) openEditor(a *app.App, path string) error {
	editor := strings.TrimSpace(cmp.Or(a.Getenv("VISUAL"), a.Getenv("EDITOR")))
	if editor == "" && !in.out.CanAsk() {
		return fault.New(fault.Usage, "no editor is set, and there is no terminal").WithHint("Set EDITOR, or change %s yourself and run `skillctl sync`.", path)
	}
	cmd := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", path)
	if runtime.GOOS == "windows" {
		words := strings.Fields(cmp.Or(editor, "notepad"))
		cmd = exec.Command(words[0], append(words[1:], path)...)
	}
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if in.out.JSON {
		cmd.Stdout = os.Stderr
	}
	if err := cmd.Run(); err != nil {
		return fault.New(fault.IO, "the editor failed on %s: %w", path, err).WithHint("Set EDITOR to a program that waits until you close the file.")
	}
	return nil
}
