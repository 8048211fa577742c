package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newMCPCommand(in *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp",
		GroupID: groupServe,
		Short:   "Keep one list of MCP servers for all your agents",
		Example: `  skillctl mcp add tides --env TIDE_KEY -- tide-mcp --metric
  skillctl mcp tools tides
  skillctl mcp export --self -a claude-code`,
		Args: cobra.NoArgs,
		RunE: showHelp,
	}
	cmd.AddCommand(
		newMCPAddCommand(in), newMCPListCommand(in), newMCPShowCommand(in),
		newMCPEnableCommand(in), newMCPDisableCommand(in), newMCPRemoveCommand(in),
		newMCPToolsCommand(in), newMCPCallCommand(in), newMCPImportCommand(in), newMCPExportCommand(in),
		newMCPUnexportCommand(in),
	)
	return cmd
}

// printMCPChanges prints what was done beside the failure, if there was one.
func (in *invocation) printMCPChanges(a *app.App, result servers.Changes, err error) error {
	in.out.Warn(result.Warnings...)
	if in.out.JSON {
		var failure *fault.Error
		if err != nil {
			failure = fault.From(err)
		}
		if err := term.PrintJSON(in.out, struct {
			servers.Changes
			Error *fault.Error `json:"error,omitempty"`
		}{result, failure}); err != nil || failure == nil {
			return err
		}
		in.out.Fail(failure)
		return exitStatus(failure.Code.ExitStatus())
	}
	style := in.out.Style
	words := map[string][2]string{
		"add": {style.Good("+"), "added"}, "update": {style.Accent("~"), "updated"}, "remove": {style.Bad("-"), "removed"},
		"enable": {style.Good("+"), "enabled"}, "disable": {style.Bad("-"), "disabled"}, "skip": {style.Faint("="), "unchanged"},
	}
	var rows [][]string
	for _, change := range result.Changes {
		word := words[change.Action]
		file := ""
		if change.File != "" {
			file = a.Short(change.File)
		}
		if change.Reason != "" {
			word[1], file = "skipped", ""
		}
		rows = append(rows, []string{word[0] + " " + term.Line(change.Key), word[1], change.Agent,
			style.Faint(term.Line(strings.TrimSpace(file + " " + change.Reason)))})
	}
	for _, line := range term.Align(rows, 0) {
		in.out.Print(line)
	}
	if in.dryRun && len(rows) > 0 {
		in.out.Note("Dry run: nothing was changed.")
	}
	return err
}
