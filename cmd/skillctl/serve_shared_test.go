package main

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

func init() {
	scriptCommands["awaitlog"] = scriptAwaitLog
	scriptCommands["askserver"] = scriptAskServer
}

// awaitlog FILE TEXT waits for a server's log to hold TEXT, and sets $SERVER to its HOST:PORT.
func scriptAwaitLog(ts *testscript.TestScript, _ bool, args []string) {
	var log []byte
	for deadline := time.Now().Add(30 * time.Second); !strings.Contains(string(log), args[1]); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("%s never held %s:\n%s", args[0], args[1], log)
		}
		log, _ = os.ReadFile(ts.MkAbs(args[0])) // the server may not have made it yet
	}
	_, rest, _ := strings.Cut(string(log), `"url":"http://`)
	address, _, _ := strings.Cut(rest, "/")
	ts.Setenv("SERVER", address)
}

// askserver TOKEN STATUS METHOD PATH [BODY] sends a request to $SERVER, and prints the answer.
func scriptAskServer(ts *testscript.TestScript, _ bool, args []string) {
	request, err := http.NewRequestWithContext(context.Background(), args[2], "http://"+ts.Getenv("SERVER")+args[3], strings.NewReader(strings.Join(args[4:], "")))
	ts.Check(err)
	request.Header.Set("Content-Type", "application/json")
	answer, err := bearer(args[0]).RoundTrip(request)
	ts.Check(err)
	defer answer.Body.Close()
	_, err = io.Copy(ts.Stdout(), answer.Body)
	ts.Check(err)
	if !strings.HasPrefix(answer.Status, args[1]) {
		ts.Fatalf("status %s, want %s", answer.Status, args[1])
	}
}

// bearer sends its token with every request.
type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

// filesBeside reads every file of the home but the cache's.
func (u *mcpUser) filesBeside() map[string]string {
	found := map[string]string{}
	u.check(filepath.WalkDir(u.home, func(path string, _ os.DirEntry, err error) error {
		if path == filepath.Join(u.home, ".skillctl", "cache") {
			return filepath.SkipDir
		}
		data, _ := os.ReadFile(path) // a folder counts by its name
		found[path] = string(data)
		return err
	}))
	return found
}

// The table is the owner's own list of tools, so a new tool is in it.
func TestNoToolChangesOrStartsAnythingForAReader(t *testing.T) {
	u := newMCPUser(t)
	u.writeSkill("team/tide", "Tide tables", "High at six.")
	u.run("install", "./team/tide")
	u.add("sea", u.standIn("plain")...)
	u.env = append(u.env, "SKILLCTL_API_TOKEN=sesame", "SKILLCTL_READ_TOKEN=peek")
	_, base := u.serveHTTP("--gateway", "--addr", "127.0.0.1:0")
	readOnly, readOnlyBase := u.serveHTTP("--read-only", "--addr", "127.0.0.1:0")
	as := func(token bearer) *http.Client { return &http.Client{Transport: token} }
	owner := u.connectTo(&mcp.StreamableClientTransport{Endpoint: base + "/mcp", HTTPClient: as("sesame")})
	tools := u.await(owner, "sea__echo")

	before := u.filesBeside()
	arguments := json.RawMessage(`{"query":"tide","category":"sea","slug":"tide","slugs":["tide"],"name":"tide"}`)
	for who, transport := range map[string]mcp.Transport{
		"the read token":     &mcp.StreamableClientTransport{Endpoint: base + "/mcp", HTTPClient: as("peek")},
		"the same, over SSE": &mcp.SSEClientTransport{Endpoint: base + "/sse", HTTPClient: as("peek")},
		"--read-only":        &mcp.StreamableClientTransport{Endpoint: readOnlyBase + "/mcp", HTTPClient: as("sesame")},
		"the same, on stdio": &mcp.CommandTransport{Command: u.command(binary, "serve", "--read-only")},
	} {
		reader := u.connectTo(transport)
		offered := u.await(reader, "skills_read")
		for _, tool := range tools {
			result, err := reader.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			isOffered := slices.Contains(offered, tool)
			switch {
			case isOffered && strings.Contains(tool, "__"):
				t.Errorf("%s is offered the gateway's %s", who, tool)
			case isOffered && (err != nil || result.IsError):
				t.Errorf("%s cannot call %s: %v, %+v", who, tool, err, result)
			case !isOffered && (err == nil || !strings.Contains(err.Error(), "unknown tool")):
				t.Errorf("%s called %s: %v", who, tool, err)
			}
			if !maps.Equal(before, u.filesBeside()) {
				t.Fatalf("%s changed a file with %s", who, tool)
			}
		}
	}
	if started := mcptest.Children(t, readOnly.Process.Pid); len(started) > 0 {
		t.Errorf("--read-only started %v", started)
	}

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, base+"/mcp",
		strings.NewReader(`{"jsonrpc":"2.0","id":99,"method":"tools/call","params":{"name":"sea__echo","arguments":{}}}`))
	u.check(err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {owner.ID()}}
	answer, err := as("peek").Do(request)
	u.check(err)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusNotFound {
		t.Errorf("the owner's session answered the read token with %s", answer.Status)
	}
}
