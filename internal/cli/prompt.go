package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newPromptCommand(in *invocation) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:     "prompt",
		GroupID: groupServe,
		Short:   "Print the list of enabled skills for a system prompt",
		Long: `Print each enabled skill's name, description and location, for an agent that has
no MCP. --write keeps that list in one marked block of a file, and touches
nothing else. A file in a project gets the project's skills, by relative paths.`,
		Example: `  skillctl prompt
  skillctl prompt --write AGENTS.md`,
		Args: cobra.NoArgs,
		RunE: in.run(func(ctx context.Context, a *app.App, _ []string) error {
			if file != "" && file != "-" {
				return in.writePrompt(ctx, a, file)
			}
			return in.printPrompt(ctx, a)
		}),
	}
	cmd.Flags().StringVar(&file, "write", "", "keep the list current in `FILE`")
	return in.allowDryRun(cmd)
}

func (in *invocation) printPrompt(ctx context.Context, a *app.App) error {
	prompt, err := a.Prompt(ctx)
	if err != nil {
		return err
	}
	in.out.Warn(prompt.Warnings...)
	if in.out.JSON {
		return term.PrintJSON(in.out, prompt)
	}
	in.out.Print(strings.TrimSuffix(prompt.Text, "\n"))
	if len(prompt.Skills) == 0 {
		in.out.Note("No skill is enabled. `skillctl list` shows those that you have.")
	}
	return nil
}

func (in *invocation) writePrompt(ctx context.Context, a *app.App, file string) error {
	prompt, changed, err := a.WritePrompt(ctx, file)
	if err != nil {
		return err
	}
	in.out.Warn(prompt.Warnings...)
	if in.out.JSON {
		return term.PrintJSON(in.out, struct {
			app.Prompt
			File    string `json:"file"`
			Changed bool   `json:"changed"`
			DryRun  bool   `json:"dry_run,omitempty"`
		}{prompt, a.Abs(file), changed, in.dryRun})
	}
	outcome := "already lists"
	if changed && in.dryRun {
		outcome = "would list"
	} else if changed {
		outcome = "now lists"
	}
	if !in.out.Quiet {
		in.out.Print(fmt.Sprintf("%s %s %s", term.Line(file), outcome, english.Plural(len(prompt.Skills), "skill", "")))
	}
	return nil
}
