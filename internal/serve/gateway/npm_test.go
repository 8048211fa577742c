package gateway

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

func npmServer(t *testing.T, name string, args ...string) mcpclient.Config {
	command := mcptest.NPMServer(t, name, args...)
	return mcpclient.Config{Enabled: true, Command: command[0], Args: command[1:]}
}

func TestRealServersAnswerAsTheyDoDirectly(t *testing.T) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "tide.txt"), []byte("high at six"), 0o644))
	list := mcpclient.List{"all": npmServer(t, "everything"), "files": npmServer(t, "filesystem", dir)}
	a := start(t, list)
	for key, calls := range map[string][][2]string{
		"all": {
			{"echo", `{"message":"héllo"}`}, {"get-sum", `{"a":2,"b":"three"}`}, {"get-tiny-image", `{}`}, {"get-resource-links", `{"count":2}`},
			{"get-annotated-message", `{"messageType":"error","includeImage":true}`}, {"get-structured-content", `{"location":"Chicago"}`},
		},
		"files": {
			{"read_text_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(dir, "tide.txt"))},
			{"read_text_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(dir, "none.txt"))}, {"list_allowed_directories", `{}`},
		},
	} {
		a.await(key + "__" + calls[0][0])
		direct := must(mcp.NewClient(&mcp.Implementation{Name: "direct", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}).
			Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command(list[key].Command, list[key].Args...)}, nil))
		defer direct.Close()

		offered := map[string]*mcp.Tool{}
		for _, tool := range must(a.ListTools(t.Context(), nil)).Tools {
			tool.Meta, offered[tool.Name] = nil, tool
		}
		for _, tool := range must(direct.ListTools(t.Context(), nil)).Tools {
			tool.Name = key + "__" + tool.Name
			if diff := cmp.Diff(tool, offered[tool.Name]); diff != "" {
				t.Errorf("%s:\n%s", tool.Name, diff)
			}
		}
		for _, call := range calls {
			answer := func(session *mcp.ClientSession, name string) string {
				result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(call[1])}))
				return string(must(json.Marshal([]any{result.Content, result.StructuredContent, result.IsError})))
			}
			if diff := cmp.Diff(answer(direct, call[0]), answer(a.ClientSession, key+"__"+call[0])); diff != "" {
				t.Errorf("%s:\n%s", call[0], diff)
			}
		}
	}
}

// onLoopback makes server-everything, which has no setting for it, listen on loopback only.
const onLoopback = `data:text/javascript,import {Server} from "node:net"; const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ready) { return listen.call(this, Number(port), "127.0.0.1", ready) }`

func TestRealServerOverHTTPIsFoundAgainAfterARestart(t *testing.T) {
	for transport, route := range map[mcpclient.Transport][2]string{mcpclient.StreamableHTTP: {"streamableHttp", "/mcp"}, mcpclient.SSE: {"sse", "/sse"}} {
		t.Run(string(transport), func(t *testing.T) {
			command := mcptest.NPMServer(t, "everything", route[0])
			free := must(net.Listen("tcp", "127.0.0.1:0"))
			free.Close()
			run := func() (stop func()) {
				server := exec.CommandContext(t.Context(), command[0], append([]string{"--import", onLoopback}, command[1:]...)...)
				server.Env = []string{"PORT=" + strconv.Itoa(free.Addr().(*net.TCPAddr).Port)}
				must(0, server.Start())
				mcptest.Eventually(t, "it listens", func() bool {
					connection, err := net.Dial("tcp", free.Addr().String())
					return err == nil && connection.Close() == nil
				})
				return func() { _, _ = server.Process.Kill(), server.Wait() }
			}
			stop := run()
			a := start(t, mcpclient.List{"all": {Enabled: true, Transport: transport, URL: "http://" + free.Addr().String() + route[1]}})
			a.await("all__echo")
			must(a.CallTool(t.Context(), &mcp.CallToolParams{
				Name: "all__trigger-long-running-operation", Arguments: json.RawMessage(`{"duration":0.02,"steps":2}`), Meta: mcp.Meta{"progressToken": 7},
			}))
			if first, second := <-a.progress, <-a.progress; first.Progress != 1 || second.Progress != 2 {
				t.Errorf("progress: %+v, %+v", first, second)
			}
			stop()
			if got := a.say("all__echo", `{"message":"x"}`); !strings.HasPrefix(got, "failed: MCP server all: ") {
				t.Errorf("while it is down: %s", got)
			}
			defer run()()
			mcptest.Eventually(t, "it answers again", func() bool { return a.say("all__echo", `{"message":"x"}`) == "Echo: x" })
		})
	}
}
