// Package mcptest is a stand-in MCP server for tests. A test binary that calls
// ServeIfAsked can name itself as a server's command.
package mcptest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Mode is the variable that turns a test binary into the server. Its value is
// plain, noisy (prints beside the protocol), stubborn (ignores the end of its
// input and SIGTERM), silent (never answers) or dying (prints $LAST_WORDS and exits).
const Mode = "MCP_STANDIN"

// EchoSchema has its keys out of order and a number that no float64 holds.
const EchoSchema = `{"type":"object","properties":{"text":{"type":"string"},"id":{"type":"integer","maximum":9007199254740993}}}`

// ServeIfAsked does not return if Mode is set.
func ServeIfAsked() {
	mode := os.Getenv(Mode)
	switch mode {
	case "":
		return
	case "dying":
		fmt.Fprintln(os.Stderr, os.Getenv("LAST_WORDS"))
		os.Exit(7)
	case "silent":
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	case "noisy":
		fmt.Println("Stand-in 1.0 is listening\n{\"level\":\"info\"}")
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
	}
	_ = NewServer(os.Getenv("LABEL"), nil).Run(context.Background(), &mcp.StdioTransport{})
	if mode == "stubborn" {
		time.Sleep(time.Minute)
	}
	syscall.Exit(0) // os.Exit would sleep a second under the race detector
}

// Text is a result of one text block.
func Text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

type arguments struct {
	Text   string
	Millis int
}

// NewServer returns the stand-in. By default it lists its tools in pages of three.
func NewServer(label string, options *mcp.ServerOptions) *mcp.Server {
	if options == nil {
		options = &mcp.ServerOptions{PageSize: 3}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "stand-in", Version: "1"}, options)
	add := func(name, description string, run func(context.Context, *mcp.CallToolRequest, arguments) (*mcp.CallToolResult, error)) {
		server.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: json.RawMessage(EchoSchema)},
			func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				var args arguments
				_ = json.Unmarshal(request.Params.Arguments, &args)
				return run(ctx, request, args)
			})
	}
	say := func(name, description string, answer func(arguments) string) {
		add(name, description, func(_ context.Context, _ *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
			return Text(answer(args)), nil
		})
	}
	var cancelled atomic.Int32
	add("echo", "Answers with its arguments", func(_ context.Context, request *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
		result := Text(args.Text)
		result.StructuredContent = request.Params.Arguments
		return result, nil
	})
	add("fail", "Reports a failure", func(context.Context, *mcp.CallToolRequest, arguments) (*mcp.CallToolResult, error) {
		result := Text("the tide is out")
		result.IsError = true
		return result, nil
	})
	add("refuse", "Answers with a protocol error", func(context.Context, *mcp.CallToolRequest, arguments) (*mcp.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: -32042, Message: "not today", Data: json.RawMessage(`{"retry":3}`)}
	})
	add("wait", "Reports three steps, then waits", func(ctx context.Context, request *mcp.CallToolRequest, args arguments) (*mcp.CallToolResult, error) {
		for step := 1.0; step <= 3 && request.Params.GetProgressToken() != nil; step++ {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: step, Total: 3})
		}
		select {
		case <-time.After(time.Duration(args.Millis) * time.Millisecond):
			return Text(label), nil
		case <-ctx.Done():
			cancelled.Add(1)
			return nil, ctx.Err()
		}
	})
	say("cancelled", "Counts the waits that were cancelled", func(arguments) string { return strconv.Itoa(int(cancelled.Load())) })
	say("label", "Tells which server this is", func(arguments) string { return label })
	say("grow", "Adds a tool", func(args arguments) string {
		say(args.Text, "Grown", func(arguments) string { return args.Text })
		return "grown"
	})
	say("surroundings", "Tells its folder and environment", func(arguments) string {
		dir, _ := os.Getwd()
		return strings.Join(append(os.Environ(), "cwd="+dir), "\n")
	})
	say("crash", "Exits at once", func(arguments) string {
		os.Exit(9)
		return ""
	})
	say("spawn", "Starts a stubborn child, and tells both process ids", func(arguments) string {
		self, _ := os.Executable()
		child := exec.Command(self)
		child.Env, child.Stderr = []string{Mode + "=stubborn"}, os.Stderr
		if err := child.Start(); err != nil {
			return err.Error()
		}
		return fmt.Sprint(os.Getpid(), child.Process.Pid)
	})
	return server
}
