package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/pkg/mcpclient"
)

func (g *Gateway) forward(key, tool string) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		call := mcpclient.Call{Tool: tool, Arguments: request.Params.Arguments, Meta: onward(request.Params.Meta)}
		if token := request.Params.GetProgressToken(); token != nil {
			call.Progress = func(progress *mcp.ProgressNotificationParams) {
				progress.ProgressToken = token
				_ = request.Session.NotifyProgress(ctx, progress) // if the agent has gone, ctx ends too
			}
		}
		result, err := g.manager.Call(ctx, key, call)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
			return nil, refusal
		} else if err != nil {
			// As a result, not a protocol error, it reaches the model, which can then try again.
			failed := new(mcp.CallToolResult)
			failed.SetError(fmt.Errorf("MCP server %s: %w", key, err))
			return failed, nil
		}
		return relay(result), nil
	}
}

// onward leaves out the metadata that describes one connection rather than the call.
func onward[V any](meta map[string]V) mcp.Meta {
	kept := mcp.Meta{}
	for name, value := range meta {
		if name != "progressToken" && !strings.HasPrefix(name, "io.modelcontextprotocol/") {
			kept[name] = value
		}
	}
	return kept
}

func relay(result *mcpclient.Result) *mcp.CallToolResult {
	relayed := &mcp.CallToolResult{IsError: result.IsError, Meta: onward(result.Meta)}
	if len(result.StructuredContent) > 0 {
		relayed.StructuredContent = result.StructuredContent
	}
	for _, block := range result.Content {
		relayed.Content = append(relayed.Content, verbatim{raw: block})
	}
	return relayed
}

// verbatim is a content block of any kind, written out as it came in. The SDK's
// interface is closed, so it embeds one.
type verbatim struct {
	mcp.Content
	raw json.RawMessage
}

func (v verbatim) MarshalJSON() ([]byte, error) { return v.raw, nil }
