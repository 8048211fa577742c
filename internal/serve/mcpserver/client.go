package mcpserver

import (
	"cmp"
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/agents/transcripts"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/pkg/workspace"
	"github.com/skillctl/skillctl/registry"
)

// otherClient stands in `usage` for every client that is not in the table of agents.
const otherClient = "mcp"

func clientName(client *mcp.Implementation) string {
	if client == nil {
		return ""
	}
	return client.Name
}

// clientOf is the name in a client's first request.
func clientOf(request mcp.Request) string {
	if params, ok := request.GetParams().(*mcp.InitializeParams); ok && params != nil {
		return clientName(params.ClientInfo)
	}
	if discover, ok := request.(*mcp.ServerRequest[*mcp.DiscoverParams]); ok {
		return clientName(discover.ClientInfo())
	}
	return ""
}

// foundBy tells which skills a client finds in its own folders. It is nil unless that is a known agent on this machine.
func (s *Server) foundBy(client string) func(name string) bool {
	id := agents.OfClient(client)
	if id == "" || s.remote.Load() || s.options.Dir != "" {
		return nil
	}
	var folders []string
	for _, scope := range []workspace.Scope{workspace.ScopeProject, workspace.ScopeUser} {
		machine := s.app.Machine(scope)
		for _, agent := range agents.On(machine) {
			if agent.ID == id {
				folders = append(append(folders, agent.Dir), machine.AlsoReads(id)...)
			}
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return app.HasSkill(folder, name) })
	}
}

// recordUse lets `usage` count a read of one of the user's own skills. A reader changes nothing, not even that.
func (s *Server) recordUse(ctx context.Context, entry registry.Entry, client string) {
	name := s.library.InstalledName(entry)
	if name == "" || s.options.Access.ReadOnly || access.IsReader(ctx) {
		return
	}
	agent := agents.OfClient(client)
	if err := transcripts.RecordServed(s.app.Home.ServedReads(), name, cmp.Or(agent, otherClient)); err != nil {
		s.log.Debug("cannot record a read", "error", err)
	}
}
