package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/agents/mcpfile"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/ui/term"
)

func newMCPExportCommand(in *invocation) *cobra.Command {
	var self bool
	cmd := &cobra.Command{
		Use:   "export [KEY…] -a AGENT",
		Short: "Write servers into an agent's own file",
		Long: `Write the named servers, or all that are enabled, into an agent's own file: the
project's in a project, and otherwise yours. The rest of the file stays as it
is, a project's file never gets a secret, and undo brings the old file back.`,
		Example: `  skillctl mcp export --self -a claude-code,cursor
  skillctl mcp export files -a codex --project`,
	}
	cmd.Flags().BoolVar(&self, "self", false, "write skillctl's own server, with the gateway")
	return in.mcpTransferCommand(cmd, "write to this project, making one if need be", func(ctx context.Context, a *app.App, transfer servers.Transfer) (servers.Changes, error) {
		return servers.NewList(a).Export(ctx, transfer, self)
	})
}

func newMCPUnexportCommand(in *invocation) *cobra.Command {
	var self bool
	cmd := &cobra.Command{
		Use:   "unexport [KEY…] -a AGENT",
		Short: "Take servers out of an agent's own file",
		Long: `Take the named servers out of an agent's own file or, with no name, those that
stand there as export wrote them. Your list and the rest of the file stay as
they are, and undo brings the servers back.`,
		Example: `  skillctl mcp unexport --self -a claude-code
  skillctl mcp unexport files -a '*'`,
	}
	cmd.Flags().BoolVar(&self, "self", false, "take out skillctl's own server")
	return in.mcpTransferCommand(cmd, "use the files in the working folder", func(ctx context.Context, a *app.App, transfer servers.Transfer) (servers.Changes, error) {
		return servers.NewList(a).Unexport(ctx, transfer, self)
	})
}

func newMCPImportCommand(in *invocation) *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "import [KEY…] -a AGENT",
		Short: "Add the servers of an agent's own file to the list",
		Long: `Add the servers of an agent's own files to the list. The files are not changed.
Servers from a project's file arrive disabled, for you to check first.`,
		Example: `  skillctl mcp import -a cursor
  skillctl mcp import -a '*' --dry-run`,
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace a server with the same key")
	return in.mcpTransferCommand(cmd, "also read the files in the working folder", func(ctx context.Context, a *app.App, transfer servers.Transfer) (servers.Changes, error) {
		return servers.NewList(a).Import(ctx, transfer, force)
	})
}

func (in *invocation) mcpTransferCommand(cmd *cobra.Command, projectUsage string, do func(context.Context, *app.App, servers.Transfer) (servers.Changes, error)) *cobra.Command {
	var transfer servers.Transfer
	known := strings.Join(mcpfile.IDs(), ", ")
	cmd.Long += "\n\n" + term.Wrap("The agents are "+known+".", "", 80)
	lists := newListFlags(cmd.Flags())
	cmd.Flags().VarP(&listFlag{lists, &transfer.Agents, func(word string) bool { return slices.Contains(mcpfile.IDs(), word) }},
		"agent", "a", "these `AGENTS`, or '*'")
	cmd.Flags().BoolVar(&transfer.Project, "project", false, projectUsage)
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(mcpfile.IDs(), cobra.ShellCompDirectiveNoFileComp)) // the flag is there
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, keys []string) error {
		transfer.Keys = lists.claim(keys)
		if len(transfer.Agents) == 0 {
			return fault.New(fault.Usage, "no agent is named").WithHint("Give -a and one of %s.", known)
		}
		if transfer.Project && a.Global {
			return fault.New(fault.Usage, "--project and --global name different workspaces").WithHint("Give one of them.")
		}
		changes, err := do(ctx, a, transfer)
		return in.printMCPChanges(a, changes, err)
	})
	return in.allowDryRun(cmd)
}
