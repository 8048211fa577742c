package change

import (
	"context"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// PointingToServers makes a request point to `mcp COMMAND` for each name that is no skill's, but an MCP server's.
func PointingToServers(a *app.App, command string, request Request) Request {
	verb := request.Verb
	request.Verb = func(ctx context.Context, ws *workspace.Workspace) (workspace.Report, error) {
		report, err := verb(ctx, ws)
		for i, c := range report.Changes {
			if c.Code != string(fault.NotFound) || !isOnlyAServer(ctx, a, ws, c.Skill) {
				continue
			}
			hint := c.Skill + " is an MCP server. Use `skillctl " + shell.Command("mcp", command, c.Skill) + "`."
			report.Changes[i].Hint = hint
			if err != nil && err.Error() == c.Message {
				err = fault.From(err).WithHint("%s", hint)
			}
		}
		return report, err
	}
	return request
}

func isOnlyAServer(ctx context.Context, a *app.App, ws *workspace.Workspace, name string) bool {
	if _, err := servers.NewList(a).Entry(name); err != nil {
		return false
	}
	_, err := ws.Select(ctx, name)
	return fault.Is(err, fault.NotFound)
}
