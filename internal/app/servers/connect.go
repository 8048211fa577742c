package servers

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

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// parentsVariable tells a child which lists the skillctl processes above it
// are running, so that a skillctl among the children does not run them again.
const parentsVariable = "SKILLCTL_MCP_PARENTS"

// ConnectOptions is how this process connects to MCP servers; log may be nil.
func (l List) ConnectOptions(log *slog.Logger) mcpclient.Options {
	parents := append(strings.Fields(l.app.Getenv(parentsVariable)), l.id())
	return mcpclient.Options{
		Getenv: l.app.Getenv, Dir: l.app.WorkDir, Offline: l.app.Offline, Version: l.app.Version, Log: log,
		ChildEnv: []string{parentsVariable + "=" + strings.Join(parents, " ")},
	}
}

// StartedThisProcess reports whether this process was started from its own list.
func (l List) StartedThisProcess() bool {
	return slices.Contains(strings.Fields(l.app.Getenv(parentsVariable)), l.id())
}

func (l List) id() string {
	path := l.app.Home.Config()
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:6])
}

// connect also connects a disabled entry, so that it can be tried before it is enabled.
func (l List) connect(ctx context.Context, key string) (*mcpclient.Client, error) {
	config, err := l.config(key)
	if err != nil {
		return nil, err
	}
	l.app.Tell(app.Connecting{Server: key})
	client, err := mcpclient.Connect(ctx, config, l.ConnectOptions(nil))
	if err != nil {
		return nil, AboutServer(key, err)
	}
	return client, nil
}

// Tools connects to a server, and lists what it offers.
func (l List) Tools(ctx context.Context, key string) ([]*mcp.Tool, error) {
	client, err := l.connect(ctx, key)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.Tools(), nil
}

// Call connects to a server, and calls one of its tools.
func (l List) Call(ctx context.Context, key string, call mcpclient.Call) (*mcpclient.Result, error) {
	client, err := l.connect(ctx, key)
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
	l.app.Tell(app.Calling{Tool: call.Tool})
	result, err := client.Call(ctx, call)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return nil, fault.New(fault.Invalid, "MCP server %s refused the call: %s (code %d)", key, refusal.Message, refusal.Code).
			WithHint("See the tool's arguments with `skillctl mcp tools %s -v`.", key)
	} else if err != nil {
		return nil, AboutServer(key, err)
	}
	return result, nil
}
