package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
)

const maxTools = 10_000

// Tools lists what the server offers. The schemas are json.RawMessage, as the
// server wrote them. The caller must not change the tools.
func (c *Client) Tools() []*mcp.Tool { return *c.tools.Load() }

func (c *Client) listTools(ctx context.Context) error {
	tools, names, cursors := []*mcp.Tool{}, map[string]bool{}, map[string]bool{}
	offered := c.session.InitializeResult().Capabilities
	for cursor := ""; !cursors[cursor]; {
		cursors[cursor] = true
		params := &mcp.ListToolsParams{Cursor: cursor}
		raw, err := c.request(ctx, "tools/list", params, func(ctx context.Context) (mcp.Result, error) {
			return c.session.ListTools(ctx, params)
		})
		if serverError(err) != nil && (offered == nil || offered.Tools == nil) {
			break // a server of prompts or resources only
		} else if err != nil {
			return err
		}
		var page struct {
			Tools []struct {
				mcp.Tool
				Input  json.RawMessage `json:"inputSchema"`
				Output json.RawMessage `json:"outputSchema"`
			}
			NextCursor string
		}
		if err := json.Unmarshal(raw, &page); err != nil {
			return fmt.Errorf("the list of tools is malformed: %w", err)
		}
		for _, listed := range page.Tools {
			if present(listed.Input) {
				listed.InputSchema = listed.Input
			}
			if present(listed.Output) {
				listed.OutputSchema = listed.Output
			}
			if !names[listed.Name] {
				tools, names[listed.Name] = append(tools, &listed.Tool), true
			}
		}
		cursor = page.NextCursor
		if len(tools) > maxTools || len(cursors) > maxTools {
			return fmt.Errorf("the server lists more than %d tools or pages", maxTools)
		}
	}
	c.tools.Store(&tools)
	return nil
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// Call is one call of a tool.
type Call struct {
	Tool string
	// Arguments is a JSON object, or empty.
	Arguments json.RawMessage
	Meta      mcp.Meta
	// Progress, if set, hears of progress in order, and only until the call returns.
	Progress func(*mcp.ProgressNotificationParams)
}

// Result is a tool's answer, left undecoded so that no field or digit is lost.
type Result struct {
	Content           []json.RawMessage          `json:"content"`
	StructuredContent json.RawMessage            `json:"structuredContent,omitempty"`
	IsError           bool                       `json:"isError"`
	Meta              map[string]json.RawMessage `json:"_meta,omitempty"`
}

// Call calls a tool; ending ctx cancels the call at the server. If the server
// answers with a protocol error, that is returned as a *jsonrpc.Error.
func (c *Client) Call(ctx context.Context, call Call) (*Result, error) {
	params := &mcp.CallToolParams{Name: call.Tool, Arguments: json.RawMessage("{}"), Meta: mcp.Meta{}}
	if present(call.Arguments) {
		params.Arguments = call.Arguments
	}
	maps.Copy(params.Meta, call.Meta)
	if call.Progress != nil {
		token, stop := c.router.follow(call.Progress)
		defer stop()
		params.SetProgressToken(token)
	}
	raw, err := c.request(ctx, "tools/call", params, func(ctx context.Context) (mcp.Result, error) {
		return c.session.CallTool(ctx, params)
	})
	switch answer := serverError(err); {
	case answer != nil:
		return nil, answer
	case err != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, c.scrubbed(c.link.explain(err))
	}
	var answer struct {
		Result
		ResultType string
	}
	answer.Content = []json.RawMessage{}
	if err := json.Unmarshal(raw, &answer); err != nil {
		return nil, c.scrubbed(c.link.explain(errors.New("the tool's result is malformed")))
	} else if answer.ResultType == "input_required" {
		return nil, fault.New(fault.Invalid, "the tool asks its caller for input, which skillctl cannot give").
			WithHint("Connect your agent to this server directly.")
	}
	return &answer.Result, nil
}

// request returns a result as the server wrote it. The SDK would decode it into
// maps and floats, so it is used only where it has more to add than a message id.
func (c *Client) request(ctx context.Context, method string, params mcp.Params, viaSDK func(context.Context) (mcp.Result, error)) (json.RawMessage, error) {
	if c.router.stream != nil && c.session.InitializeResult().ProtocolVersion <= handshakeVersion {
		return c.router.exchange(ctx, method, params, c.ended)
	}
	ctx, overheard := overhear(ctx)
	result, err := viaSDK(ctx)
	if raw := overheard.Load(); raw != nil {
		return *raw, nil
	} else if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
