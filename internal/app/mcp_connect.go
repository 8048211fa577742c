package app

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// mcpParentsVariable tells a child which lists the skillctl processes above it
// are running, so that a skillctl among the children does not run them again.
const mcpParentsVariable = "SKILLCTL_MCP_PARENTS"

// MCPOptions is how this process connects to MCP servers; log may be nil.
func (a *App) MCPOptions(log *slog.Logger) mcpclient.Options {
	parents := append(strings.Fields(a.Getenv(mcpParentsVariable)), a.mcpListID())
	return mcpclient.Options{
		Getenv: a.Getenv, Dir: a.WorkDir, Offline: a.Offline, Version: a.Version, Log: log,
		ChildEnv: []string{mcpParentsVariable + "=" + strings.Join(parents, " ")},
	}
}

// IsOwnMCPClient reports whether this process was started from its own list.
func (a *App) IsOwnMCPClient() bool {
	return slices.Contains(strings.Fields(a.Getenv(mcpParentsVariable)), a.mcpListID())
}

func (a *App) mcpListID() string {
	path := a.Home.Config()
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:6])
}

// connectMCP also connects a disabled entry, so that it can be tried before it is enabled.
func (a *App) connectMCP(ctx context.Context, key string) (*mcpclient.Client, error) {
	config, err := a.mcpConfig(key)
	if err != nil {
		return nil, err
	}
	a.Status("Connecting to " + key + "…")
	client, err := mcpclient.Connect(ctx, config, a.MCPOptions(nil))
	if err != nil {
		return nil, aboutMCP(key, err)
	}
	return client, nil
}

// MCPTools connects to a server, and lists what it offers.
func (a *App) MCPTools(ctx context.Context, key string) ([]*mcp.Tool, error) {
	client, err := a.connectMCP(ctx, key)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Tools(), nil
}

// CallMCP connects to a server, and calls one of its tools.
func (a *App) CallMCP(ctx context.Context, key string, call mcpclient.Call) (*mcpclient.Result, error) {
	client, err := a.connectMCP(ctx, key)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var offered []string
	for _, tool := range client.Tools() {
		offered = append(offered, tool.Name)
	}
	if !slices.Contains(offered, call.Tool) {
		return nil, fault.New(fault.NotFound, "MCP server %s has no tool %s", key, call.Tool).
			WithHint("%s", fault.DidYouMean(call.Tool, offered, "See `skillctl mcp tools "+key+"`."))
	}
	a.Status("Calling " + call.Tool + "…")
	result, err := client.Call(ctx, call)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, fault.New(fault.Invalid, "MCP server %s refused the call: %s (code %d)", key, refusal.Message, refusal.Code).
			WithHint("See the tool's arguments with `skillctl mcp tools %s -v`.", key)
	} else if err != nil {
		return nil, aboutMCP(key, err)
	}
	return result, nil
}
