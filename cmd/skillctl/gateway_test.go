package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

// mcpUser is a throwaway home, and the agent of its owner.
type mcpUser struct {
	testing.TB
	home string
	env  []string
}

func newMCPUser(t testing.TB) *mcpUser {
	home := t.TempDir()
	return &mcpUser{t, home, environment(home)}
}

func (u *mcpUser) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *mcpUser) command(words ...string) *exec.Cmd {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

func (u *mcpUser) run(args ...string) {
	u.Helper()
	out, err := u.command(append([]string{binary}, args...)...).CombinedOutput()
	if err != nil {
		u.Fatalf("skillctl %q: %v\n%s", args, err, out)
	}
}

func (u *mcpUser) add(key string, command ...string) {
	u.run(append([]string{"mcp", "add", key, "--"}, command...)...)
}

func (u *mcpUser) standIn(mode string) []string {
	program, err := os.Executable()
	u.check(err)
	return []string{"env", mcptest.Mode + "=" + mode, program}
}

func (u *mcpUser) connect(cmd *exec.Cmd) *mcp.ClientSession {
	u.Helper()
	return u.connectTo(&mcp.CommandTransport{Command: cmd})
}

// connectTo speaks the protocol version that npm's servers do, so that both sides of a comparison are alike.
func (u *mcpUser) connectTo(transport mcp.Transport) *mcp.ClientSession {
	u.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}).
		Connect(u.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	u.check(err)
	u.Cleanup(func() { session.Close() })
	return session
}

func (u *mcpUser) await(session *mcp.ClientSession, tool string) (names []string) {
	u.Helper()
	mcptest.Eventually(u, tool+" is offered", func() bool {
		names = nil
		for tool, err := range session.Tools(u.Context(), nil) {
			u.check(err)
			names = append(names, tool.Name)
		}
		return slices.Contains(names, tool)
	})
	return names
}

func (u *mcpUser) call(session *mcp.ClientSession, tool, arguments string) string {
	result, err := session.CallTool(u.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil || result.IsError {
		u.Fatalf("%s: %v, %+v", tool, err, result)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestGatewayWithTheOfficialClientAndServers(t *testing.T) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			u := newMCPUser(t)
			u.add("all", mcptest.NPMServer(t, "everything")...)
			u.run("mcp", "export", "--self", "-a", "cursor")
			script, err := filepath.Abs(filepath.Join("testdata", "gateway_agent.cjs"))
			u.check(err)
			agent := u.node(append([]string{script}, mcptest.NPMServer(t, "filesystem", u.home)...)...)
			if transport == "http" {
				_, base := u.serveHTTP("--gateway", "--addr", "127.0.0.1:0")
				agent.Env = append(agent.Env, "GATEWAY_URL="+base+"/mcp")
			}
			if out, err := agent.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "done\n") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func TestGatewayListedAsItsOwnClientDoesNotLoop(t *testing.T) {
	u := newMCPUser(t)
	u.add("sea", u.standIn("plain")...)
	u.add("me", binary, "serve", "--gateway")
	serve := u.command(binary, "serve", "--gateway")
	session := u.connect(serve)
	u.await(session, "sea__echo")
	for _, name := range u.await(session, "me__skills_search") {
		if strings.Count(name, "__") > 1 {
			t.Errorf("%s came round again", name)
		}
	}
	for _, child := range mcptest.Children(t, serve.Process.Pid) {
		var pid int
		_, err := fmt.Sscan(child, &pid)
		u.check(err)
		if len(mcptest.Children(t, pid)) > 0 {
			t.Errorf("process %d started servers of its own", pid)
		}
	}
}

func TestNoServerOutlivesTheGateway(t *testing.T) {
	for name, end := range map[string]func(*exec.Cmd, *mcp.ClientSession) error{
		"the agent leaves": func(_ *exec.Cmd, session *mcp.ClientSession) error { return session.Close() },
		"Ctrl-C":           func(serve *exec.Cmd, _ *mcp.ClientSession) error { return serve.Process.Signal(os.Interrupt) },
		"kill -9":          func(serve *exec.Cmd, _ *mcp.ClientSession) error { return serve.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newMCPUser(t)
			u.add("sea", u.standIn("stubborn")...)
			serve := u.command(binary, "serve", "--gateway")
			session := u.connect(serve)
			u.await(session, "sea__spawn")
			family := append(strings.Fields(u.call(session, "sea__spawn", "{}")), mcptest.Children(t, serve.Process.Pid)...)
			running := func(pid string) bool { return mcptest.Running(t, pid) }
			if !running(family[0]) || !running(family[1]) {
				t.Fatalf("%v are not running", family)
			}
			u.check(end(serve, session))
			mcptest.Eventually(t, "child and grandchild are gone", func() bool { return !slices.ContainsFunc(family, running) })
		})
	}
}

// BenchmarkGatewayCall makes the same call directly and through the gateway, in
// turns, so that both meet the same load.
func BenchmarkGatewayCall(b *testing.B) {
	compare := func(b *testing.B, u *mcpUser, server []string, tool, arguments string) {
		u.add("s", server...)
		direct, gateway := u.connect(u.command(server...)), u.connect(u.command(binary, "serve", "--gateway"))
		u.await(gateway, "s__"+tool)
		var directly, proxied time.Duration
		turn := func() {
			start := time.Now()
			u.call(direct, tool, arguments)
			middle := time.Now()
			u.call(gateway, "s__"+tool, arguments)
			directly, proxied = directly+middle.Sub(start), proxied+time.Since(middle)
		}
		for range 200 {
			turn() // Node compiles its hot paths
		}
		for directly, proxied = 0, 0; b.Loop(); {
			turn()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(directly.Microseconds())/float64(b.N), "direct-µs")
		b.ReportMetric(float64(proxied.Microseconds())/float64(b.N), "proxied-µs")
		b.ReportMetric(float64(proxied)/float64(directly), "ratio")
	}
	b.Run("everything-echo", func(b *testing.B) {
		compare(b, newMCPUser(b), mcptest.NPMServer(b, "everything"), "echo", `{"message":"hello"}`)
	})
	b.Run("filesystem-read-20KB", func(b *testing.B) {
		u := newMCPUser(b)
		u.check(os.WriteFile(filepath.Join(u.home, "tides.txt"), []byte(strings.Repeat("high at six, low at noon\n", 800)), 0o644))
		compare(b, u, mcptest.NPMServer(b, "filesystem", u.home), "read_text_file", `{"path":"tides.txt"}`)
	})
	b.Run("go-echo", func(b *testing.B) {
		u := newMCPUser(b)
		compare(b, u, u.standIn("plain"), "echo", `{"text":"hello"}`)
	})
}
