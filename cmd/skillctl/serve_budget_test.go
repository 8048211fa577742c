//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func searchCall(query string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"skills_search","arguments":{"query":"` + query + `"}}}`
}

func TestLargeRequestsPastTheBudgetAreRefusedAndSmallOnesGoOn(t *testing.T) {
	t.Parallel()
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "Text.")
	u.env = append(u.env, "SKILLCTL_API_TOKEN=sesame")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0", "--dir", "tree")
	large := searchCall("tide") + strings.Repeat(" ", 1<<20)

	// Two uploads of 4 MiB fill the budget. "100 Continue" shows that each has been admitted.
	var uploads []net.Conn
	for range 2 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(base, "http://"))
		u.check(err)
		uploads = append(uploads, conn)
		fmt.Fprintf(conn, "POST /api/skills HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer sesame\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", 4<<20)
		if line, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(line, "100 Continue") {
			t.Fatal(line, err)
		}
	}
	var asking sync.WaitGroup
	for _, path := range []string{"/mcp", "/sse?sessionid=x", "/api/skills"} {
		// A MultiReader hides the length, so that body is sent in chunks.
		for _, body := range []io.Reader{strings.NewReader(large), io.MultiReader(strings.NewReader(large))} {
			asking.Go(func() {
				if status, text := u.request(http.MethodPost, base+path, body); status != http.StatusTooManyRequests || !strings.Contains(text, "8 MiB") {
					t.Errorf("%s with a %T: %d %.200s", path, body, status, text)
				}
			})
		}
	}
	if _, text := u.request(http.MethodPost, base+"/mcp", io.MultiReader(strings.NewReader(searchCall("tide")))); !strings.Contains(text, "slug: tide") {
		t.Errorf("a small request got %s", text)
	}
	asking.Wait()
	for _, conn := range uploads {
		u.check(conn.Close())
	}
	if _, text := u.request(http.MethodPost, base+"/mcp", strings.NewReader(large)); !strings.Contains(text, "slug: tide") {
		t.Errorf("once there is room, a large request got %s", text)
	}
	if status, _ := u.request(http.MethodPost, base+"/mcp", strings.NewReader(strings.Repeat(" ", 4<<20)+large)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a request past 4 MiB got %d", status)
	}
}

func TestEveryTransportGivesTheBudgetBack(t *testing.T) {
	t.Parallel()
	u := newMCPUser(t)
	u.writeSkill("tree/tide", "Tide tables", "Text.")
	_, base := u.serveHTTP("--addr", "127.0.0.1:0", "--dir", "tree")
	arguments := `{"query":"tide","padding":"` + strings.Repeat("x", 3<<20) + `"}`
	for _, session := range []*mcp.ClientSession{
		u.serveTree(), u.connectTo(&mcp.SSEClientTransport{Endpoint: base + "/sse"}), u.connectTo(&mcp.StreamableClientTransport{Endpoint: base + "/mcp"}),
	} {
		for range 3 { // the third would not fit beside the other two
			if text, _ := u.reply(session, "skills_search", arguments); !strings.Contains(text, "slug: tide") {
				t.Errorf("got %s", text)
			}
		}
	}
}
