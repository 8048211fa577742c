package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
)

func newMCPEnableCommand(in *invocation) *cobra.Command {
	return in.mcpKeysCommand(&cobra.Command{Use: "enable KEY…", Short: "Switch servers on"},
		func(ctx context.Context, a *app.App, keys []string) (servers.Changes, error) {
			return servers.NewList(a).Enable(ctx, true, keys...)
		})
}

func newMCPDisableCommand(in *invocation) *cobra.Command {
	return in.mcpKeysCommand(&cobra.Command{Use: "disable KEY…", Short: "Switch servers off, and keep their settings"},
		func(ctx context.Context, a *app.App, keys []string) (servers.Changes, error) {
			return servers.NewList(a).Enable(ctx, false, keys...)
		})
}

func newMCPRemoveCommand(in *invocation) *cobra.Command {
	return in.mcpKeysCommand(&cobra.Command{Use: "remove KEY…", Aliases: []string{"rm", "delete"}, Short: "Take servers out of the list"},
		func(ctx context.Context, a *app.App, keys []string) (servers.Changes, error) {
			return servers.NewList(a).Remove(ctx, keys...)
		})
}

func (in *invocation) mcpKeysCommand(cmd *cobra.Command, change func(context.Context, *app.App, []string) (servers.Changes, error)) *cobra.Command {
	cmd.Example = "  skillctl mcp " + cmd.Name() + " tides"
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.RunE = in.run(func(ctx context.Context, a *app.App, keys []string) error {
		changes, err := change(ctx, a, keys)
		return in.printMCPChanges(a, changes, err)
	})
	return in.allowDryRun(cmd)
}
