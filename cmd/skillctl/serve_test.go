package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
	"github.com/skillctl/skillctl/internal/testkit/testenv"
)

func (u *mcpUser) write(path, text string) {
	u.Helper()
	path = filepath.Join(u.home, path)
	u.check(os.MkdirAll(filepath.Dir(path), 0o755))
	u.check(os.WriteFile(path, []byte(text), 0o644))
}

func (u *mcpUser) writeSkill(dir, description, body string) {
	u.write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: %s\ncategory: sea\n---\n%s\n", filepath.Base(dir), description, body))
}

// serveHTTP starts the server, and returns once it has logged its address.
func (u *mcpUser) serveHTTP(args ...string) (serve *exec.Cmd, base string) {
	u.Helper()
	serve = u.command(append([]string{binary, "serve"}, args...)...)
	logs, err := serve.StderrPipe()
	u.check(err)
	u.check(serve.Start())
	u.Cleanup(func() {
		_ = serve.Process.Kill() // the test may have stopped it
		_ = serve.Wait()
	})
	lines := bufio.NewReader(logs)
	for base == "" {
		line, err := lines.ReadBytes('\n')
		var record struct{ URL string }
		if err != nil || json.Unmarshal(line, &record) != nil {
			u.Fatalf("the server said %q: %v", line, err)
		}
		base = strings.TrimSuffix(record.URL, "/mcp")
	}
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	return serve, base
}

func (u *mcpUser) node(args ...string) *exec.Cmd {
	tools := testenv.NodeTools(u)
	guard, err := filepath.Abs(filepath.Join("..", "..", "testdata", "loopback-only.cjs"))
	u.check(err)
	cmd := u.command(append([]string{filepath.Join(tools, "bin", "node"), "--require", guard}, args...)...)
	cmd.Env = append(slices.Clone(cmd.Env), "NODE_PATH="+filepath.Join(tools, "node_modules"))
	return cmd
}

func TestOfficialClientCallsEveryToolOnEveryTransport(t *testing.T) {
	testenv.NodeTools(t)
	script, err := filepath.Abs(filepath.Join("testdata", "skills_agent.cjs"))
	u := newMCPUser(t)
	u.check(err)
	u.writeSkill("tree/tide", "Tide tables for harbours", "High at six.")
	u.write("tree/tide/references/guide.md", "Wear boots.\n")
	u.writeSkill("tree/swell", "Swell near harbours", strings.Repeat("🌊\"", 20_000))
	u.env = append(u.env, "SKILLS_DIR="+filepath.Join(u.home, "tree"), "SKILLCTL_API_TOKEN=sesame")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0")
	for _, transport := range []string{"stdio", "http", "sse"} {
		if out, err := u.node(script, transport, base).CombinedOutput(); err != nil || string(out) != "done\n" {
			t.Errorf("%s: %v\n%s", transport, err, out)
		}
	}
}

// The newest protocol has no initialize, and no sessions.
func TestNewestProtocol(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "High at six.")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0", "--dir", "tree")
	for _, transport := range []mcp.Transport{
		&mcp.CommandTransport{Command: u.command(binary, "serve", "--dir", "tree")}, &mcp.StreamableClientTransport{Endpoint: base + "/mcp"},
	} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil).Connect(t.Context(), transport, nil)
		u.check(err)
		hello := session.InitializeResult()
		if text, _ := u.reply(session, "Skill", `{"name":"tide"}`); hello.ProtocolVersion < "2026-07-28" ||
			!strings.Contains(hello.Instructions, "<name>tide</name>") || !strings.Contains(text, "High at six.") {
			t.Errorf("%T: %+v, %s", transport, hello, text)
		}
		u.check(session.Close())
	}
}

func TestConformance(t *testing.T) {
	protocol := []string{
		"server-initialize", "ping", "logging-set-level", "completion-complete", "tools-list", "prompts-list", "resources-list",
		"resources-subscribe", "resources-unsubscribe", "server-sse-multiple-streams", "dns-rebinding-protection",
	}
	suite := filepath.Join(testenv.NodeTools(t), "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js")
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "High at six.")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0", "--dir", "tree")
	// It exits with 1, for the scenarios that need its fixtures.
	out, _ := u.node(suite, "server", "--url", base+"/mcp", "--suite", "all", "--output-dir", "results").CombinedOutput()
	results, err := filepath.Glob(filepath.Join(u.home, "results", "*", "checks.json"))
	u.check(err)
	for _, file := range results {
		var checks []struct{ ID, Status, ErrorMessage string }
		data, err := os.ReadFile(file)
		u.check(err)
		u.check(json.Unmarshal(data, &checks))
		for _, check := range checks {
			lacksFixture := slices.ContainsFunc([]string{`unknown tool "test_`, `unknown prompt "test_`, "Resource not found", "'json_schema_2020_12_tool' not found"},
				func(cause string) bool { return strings.Contains(check.ErrorMessage, cause) })
			if check.Status == "FAILURE" && !lacksFixture {
				t.Errorf("%s: %s", check.ID, check.ErrorMessage)
			}
		}
	}
	for _, scenario := range protocol {
		if !bytes.Contains(out, []byte("✓ "+scenario+": ")) || bytes.Contains(out, []byte(scenario+": 0 passed")) {
			t.Fatalf("%s did not pass:\n%s", scenario, out)
		}
	}
}

func TestServerFollowsTheCommandLine(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("team/tide", "Tide tables", "High at six.")
	u.write("team/tide/references/guide.md", "Wear boots.\n")
	u.writeSkill("team/moon", "Lunar phases", "Full.")
	session := u.connect(u.command(binary, "serve"))
	ask := func(tool, arguments string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		u.check(err)
		return result.Content[0].(*mcp.TextContent).Text
	}
	// On a busy machine the old index may answer first.
	await := func(tool, arguments, want string) {
		t.Helper()
		mcptest.Eventually(t, tool+" says "+want, func() bool { return strings.Contains(ask(tool, arguments), want) })
	}
	await("skills_browse_categories", `{}`, "no skills yet")
	await("skills_search", `{"query":"tides"}`, "no skills yet")

	u.run("catalog", "add", "team")
	await("skills_search", `{"query":"tides"}`, "slug: tide")
	await("skills_read", `{"slug":"tide"}`, "High at six.")
	await("skills_read", `{"slug":"tide","file":"references/guide.md"}`, "Wear boots.")
	await("Skill", `{"name":"tide"}`, "is not enabled")

	u.run("install", "tide")
	await("Skill", `{"name":"tide"}`, "High at six.")
	await("skills_search", `{"query":"tides"}`, "1 to 1 of 1 in total")
	listed := u.connect(u.command(binary, "serve")).InitializeResult().Instructions
	if !strings.Contains(listed, "<name>tide</name>") || strings.Contains(listed, "moon") || strings.Contains(listed, "High at six") {
		t.Errorf("the instructions are %s", listed)
	}

	u.writeSkill(".skillctl/customized_skills/tide", "Estuary currents", "Low at noon.")
	await("skills_search", `{"query":"estuary"}`, "slug: tide")
	await("Skill", `{"name":"tide"}`, "Low at noon.")

	u.run("disable", "tide")
	await("Skill", `{"name":"tide"}`, "there is no skill tide")
	for tool, arguments := range map[string]string{
		"skills_search": `{"query":"tide estuary"}`, "skills_list_by_category": `{"category":"sea"}`,
		"skills_read": `{"slug":"tide","section":"full"}`, "skills_inspect": `{"slugs":["tide","moon"]}`,
	} {
		if got := ask(tool, arguments); strings.Contains(got, "Estuary") || strings.Contains(got, "Tide tables") {
			t.Errorf("%s shows the disabled skill, or the catalog's copy of it: %s", tool, got)
		}
	}
	if _, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skill://tide/SKILL.md"}); err == nil {
		t.Error("the disabled skill is still a resource")
	}

	u.write(".skillctl/config.json", `{"catalogs": [`)
	await("skills_refresh_index", `{}`, "config.json")
	await("skills_search", `{"query":"lunar"}`, "slug: moon")
}

func TestServerTakesPortAndStopsGracefully(t *testing.T) {
	u := newMCPUser(t)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	u.check(err)
	address := free.Addr().(*net.TCPAddr)
	u.env = append(u.env, fmt.Sprint("PORT=", address.Port))
	if out, err := u.command(binary, "serve", "--http").CombinedOutput(); err == nil || !bytes.Contains(out, []byte("Choose another port")) {
		t.Errorf("on a port that is taken: %v, %s", err, out)
	}
	u.check(free.Close())
	serve, base := u.serveHTTP("--http")
	if base != "http://"+address.String() {
		t.Errorf("it listens at %s, not %s", base, address)
	}
	for _, transport := range []mcp.Transport{&mcp.StreamableClientTransport{Endpoint: base + "/mcp", MaxRetries: -1}, &mcp.SSEClientTransport{Endpoint: base + "/sse"}} {
		u.call(u.connectTo(transport), "skills_browse_categories", "{}") // and its stream stays open
	}
	u.check(serve.Process.Signal(syscall.SIGTERM))
	u.check(serve.Wait())
}
