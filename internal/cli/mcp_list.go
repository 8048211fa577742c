package cli

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/ui/term"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

func newMCPListCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the servers",
		Example: "  skillctl mcp list",
		Args:    cobra.NoArgs,
		RunE: in.run(func(_ context.Context, a *app.App, _ []string) error {
			clients, err := servers.NewList(a).Entries()
			if err != nil {
				return err
			}
			for _, key := range servers.NewList(a).Misplaced() {
				in.out.Warn(key + " in " + a.Short(a.Home.Config()) + " is not read; servers belong under mcp.clients")
			}
			if in.out.JSON {
				return term.PrintJSON(in.out, map[string][]servers.Entry{"clients": clients})
			}
			var rows [][]string
			for _, client := range clients {
				rows = append(rows, []string{in.out.Style.Bold(term.Line(client.Key)), mcpStanding(in.out.Style, client), term.Line(mcpTarget(client))})
			}
			in.out.Table(rows)
			for _, client := range clients {
				if client.Problem != "" {
					in.out.Warn("MCP server " + client.Key + " in " + a.Short(a.Home.Config()) + ": " + client.Problem)
				} else if client.Awaits != "" {
					in.out.Note(client.Key + " is off while " + client.Awaits + " is not set.")
				}
			}
			if len(clients) == 0 {
				in.out.Note("There are no MCP servers. Add one with `skillctl mcp add`.")
			}
			return nil
		}),
	}
}

func newMCPShowCommand(in *invocation) *cobra.Command {
	return &cobra.Command{
		Use:     "show KEY",
		Short:   "Show a server's settings, with secrets masked",
		Example: "  skillctl mcp show tides",
		Args:    cobra.ExactArgs(1),
		RunE: in.run(func(_ context.Context, a *app.App, args []string) error {
			client, err := servers.NewList(a).Entry(args[0])
			if err != nil {
				return err
			}
			if in.out.JSON {
				return term.PrintJSON(in.out, client)
			}
			printMCPClient(in.out, client)
			return nil
		}),
	}
}

func printMCPClient(out *term.Terminal, client servers.Entry) {
	out.Print(out.Style.Bold(term.Line(client.Key)) + "  " + mcpStanding(out.Style, client))
	var rows [][]string
	row := func(label, value string) {
		if value != "" {
			rows = append(rows, []string{"  " + out.Style.Faint(label), term.Line(value)})
		}
	}
	if client.Name != client.Key {
		row("name", client.Name)
	}
	row("description", client.Description)
	row("transport", string(client.Transport))
	if client.Transport == mcpclient.Stdio {
		row("command", mcpTarget(client))
	}
	row("cwd", client.Cwd)
	row("url", client.URL)
	for _, name := range slices.Sorted(maps.Keys(client.Env)) {
		row("env", name+"="+client.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(client.Headers)) {
		row("header", name+": "+client.Headers[name])
	}
	row("awaits", client.Awaits)
	row("problem", client.Problem)
	out.Print(strings.Join(term.Align(rows, 0), "\n"))
}

func mcpStanding(style term.Style, client servers.Entry) string {
	switch {
	case !client.Enabled:
		return style.Faint("disabled")
	case client.Problem != "":
		return style.Bad("invalid")
	}
	return style.Good("enabled")
}

// mcpTarget is the address or the command line.
func mcpTarget(client servers.Entry) string {
	if client.Transport != mcpclient.Stdio {
		return client.URL
	}
	words := []string{client.Command}
	for _, arg := range client.Args {
		if arg == "" || strings.ContainsAny(arg, " \t\n\"") {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}
