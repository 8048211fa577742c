// Package gateway offers the tools of a manager's servers on another MCP server, as KEY__tool.
package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/pkg/mcpclient"
)

// startGrace is how long the first requests wait for servers that are still
// starting, for the sake of agents that list the tools only once.
const startGrace = 3 * time.Second

// viaKey, in a tool's _meta, lists the gateways that the tool has come through.
const viaKey = "skillctl/via"

// Gateway keeps a server's tools in step with the list in a file.
type Gateway struct {
	manager *mcpclient.Manager
	watcher *mcpclient.Watcher
	server  *mcp.Server
	log     *slog.Logger
	id      string
	// offered is what was last given to the server, by name.
	offered map[string]string
	started context.Context
	close   func()
	// ballast makes garbage collections rarer. The SDK takes a fresh buffer for each
	// value that it decodes, so a small heap would be collected every few calls.
	ballast []byte
}

// Attach starts the servers that file lists, and follows the file until Close.
// Call it before server has sessions. options.Log must be set.
func Attach(server *mcp.Server, file mcpclient.File, options mcpclient.Options) *Gateway {
	g := &Gateway{manager: mcpclient.NewManager(options), server: server, log: options.Log, id: rand.Text()[:10]}
	g.ballast = make([]byte, 16<<20)
	ctx, stop := context.WithCancel(context.Background())
	var markStarted context.CancelFunc
	g.started, markStarted = context.WithTimeout(ctx, startGrace)
	server.AddReceivingMiddleware(g.awaitStart)

	g.watcher = &mcpclient.Watcher{File: file, Apply: g.manager.Apply, Report: func(err error) {
		g.log.Warn("keeping the last good list of MCP servers", "error", err)
	}}
	g.Reload()
	var workers sync.WaitGroup
	workers.Go(func() { g.follow(ctx, markStarted) })
	workers.Go(func() { g.watcher.Run(ctx) })
	g.close = func() {
		stop()
		workers.Wait()
		g.manager.Close()
	}
	return g
}

// Reload takes up a change to the file now, without waiting for the watcher.
func (g *Gateway) Reload() { g.watcher.Look() }

// Status describes the connection of each enabled server.
func (g *Gateway) Status() []mcpclient.Status {
	statuses, _ := g.manager.Status()
	return statuses
}

// Close stops every server, and returns when none of their processes is left.
func (g *Gateway) Close() { g.close() }

func (g *Gateway) awaitStart(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		call, isCall := request.(*mcp.CallToolRequest)
		if g.started.Err() == nil && (method == "tools/list" || isCall && call.Params != nil && strings.Contains(call.Params.Name, separator)) {
			select {
			case <-g.started.Done():
			case <-ctx.Done():
			}
		}
		return next(ctx, method, request)
	}
}

func (g *Gateway) follow(ctx context.Context, markStarted func()) {
	for {
		statuses, changed := g.manager.Status()
		g.offer(statuses)
		if !slices.ContainsFunc(statuses, func(s mcpclient.Status) bool { return s.State == mcpclient.Connecting && s.Err == nil }) {
			markStarted()
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// offer touches only the tools that differ, since each change is announced to the agents.
func (g *Gateway) offer(statuses []mcpclient.Status) {
	offered := map[string]string{}
	for _, status := range statuses {
		for _, original := range status.Tools {
			tool, looped := g.relabel(status.Key, original)
			if _, taken := offered[tool.Name]; taken {
				tool.Name = hashedName(status.Key, original.Name)
			}
			if looped {
				continue
			}
			definition, _ := json.Marshal(tool) // it was decoded from JSON
			offered[tool.Name] = fmt.Sprintf("%q %q %s", status.Key, original.Name, definition)
			if offered[tool.Name] != g.offered[tool.Name] {
				g.add(tool, status.Key, original.Name)
			}
		}
	}
	for name := range g.offered {
		if _, kept := offered[name]; !kept {
			g.server.RemoveTools(name)
		}
	}
	g.offered = offered
}

// relabel makes the gateway's version of a tool. looped is set for one that
// came from this gateway, as happens when its own address is in the list.
func (g *Gateway) relabel(key string, original *mcp.Tool) (_ *mcp.Tool, looped bool) {
	tool := *original
	tool.Name = toolName(key, original.Name)
	tool.InputSchema = objectSchema(original.InputSchema)
	via, _ := original.Meta[viaKey].(string)
	tool.Meta = mcp.Meta{}
	maps.Copy(tool.Meta, original.Meta)
	tool.Meta[viaKey] = strings.TrimSpace(via + " " + g.id)
	return &tool, strings.Contains(via, g.id)
}

// objectSchema supplies the "type": "object" that the protocol demands and some servers leave out.
func objectSchema(schema any) json.RawMessage {
	raw, _ := schema.(json.RawMessage)
	members := map[string]json.RawMessage{}
	if json.Unmarshal(raw, &members) == nil && members["type"] != nil {
		return raw
	}
	members["type"] = json.RawMessage(`"object"`)
	raw, _ = json.Marshal(members) // its members were decoded from JSON
	return raw
}

func (g *Gateway) add(tool *mcp.Tool, key, name string) {
	// The SDK panics at a schema that it finds wrong, and these come from other people's servers.
	defer func() {
		if reason := recover(); reason != nil {
			g.server.RemoveTools(tool.Name)
			g.log.Warn("leaving out an MCP tool", "key", key, "tool", name, "error", reason)
		}
	}()
	g.server.AddTool(tool, g.forward(key, name))
}
