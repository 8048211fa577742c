package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/skillctl/skillctl/internal/testkit/mcptest"
	"github.com/skillctl/skillctl/pkg/mcpclient"
)

func TestMain(m *testing.M) {
	mcptest.ServeIfAsked()
	goleak.VerifyTestMain(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func standIn(mode, label string) mcpclient.Config {
	return mcpclient.Config{Enabled: true, Command: must(os.Executable()), Env: map[string]string{mcptest.Mode: mode, "LABEL": label}}
}

// agent is a client of a server that has one tool of its own, and a gateway.
type agent struct {
	*mcp.ClientSession
	t        *testing.T
	file     mcpclient.File
	gateway  *Gateway
	server   *mcp.Server
	notices  atomic.Int32
	progress chan *mcp.ProgressNotificationParams
}

func start(t *testing.T, list mcpclient.List) *agent {
	a := &agent{t: t, server: mcp.NewServer(&mcp.Implementation{Name: "gateway"}, nil), progress: make(chan *mcp.ProgressNotificationParams, 10)}
	a.file.Path = filepath.Join(t.TempDir(), "config.json")
	a.save(list)
	a.addTo(a.server, "own")
	a.gateway = Attach(a.server, a.file, mcpclient.Options{Log: slog.New(slog.DiscardHandler)})
	near, far := mcp.NewInMemoryTransports()
	must(a.server.Connect(t.Context(), far, nil))
	a.ClientSession = must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { a.notices.Add(1) },
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { a.progress <- r.Params },
	}).Connect(t.Context(), near, nil))
	t.Cleanup(func() {
		a.gateway.Close()
		a.Close()
	})
	return a
}

func (a *agent) save(list mcpclient.List) {
	must(0, os.WriteFile(a.file.Path, []byte(`{"mcp":{"clients":`+string(must(json.Marshal(list)))+`}}`), 0o600))
}

func (a *agent) addTo(server *mcp.Server, name string) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcptest.Text(name), nil
		})
}

func (a *agent) names() (names []string) {
	for tool, err := range a.Tools(a.t.Context(), nil) {
		names = append(names, must(tool, err).Name)
	}
	return names
}

func (a *agent) await(name string) {
	a.t.Helper()
	mcptest.Eventually(a.t, name+" is offered", func() bool { return slices.Contains(a.names(), name) })
}

// say gives a tool's text, after "failed: " if the call went wrong in any way.
func (a *agent) say(name, arguments string) string {
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "failed: " + err.Error()
	} else if result.IsError {
		return "failed: " + result.Content[0].(*mcp.TextContent).Text
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestErrorsProgressAndCancellationPassThrough(t *testing.T) {
	a := start(t, mcpclient.List{"a": standIn("plain", "A"), "dying": standIn("dying", "")})
	a.await("a__wait")
	if got := a.say("own", "{}") + ", " + a.say("a__label", "{}") + ", " + a.say("a__fail", "{}"); got != "own, A, failed: the tide is out" {
		t.Error(got)
	}
	_, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "a__refuse"})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != -32042 || refusal.Message != "not today" || string(refusal.Data) != `{"retry":3}` {
		t.Errorf("a protocol error became %#v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	var waiting sync.WaitGroup
	waiting.Go(func() {
		_, _ = a.CallTool(ctx, &mcp.CallToolParams{Name: "a__wait", Arguments: json.RawMessage(`{"millis":40000}`), Meta: mcp.Meta{"progressToken": "mine"}})
	})
	for step := 1.0; step <= 3; step++ {
		if got := <-a.progress; got.ProgressToken != "mine" || got.Progress != step || got.Total != 3 {
			t.Errorf("step %g is %+v", step, got)
		}
	}
	cancel()
	waiting.Wait()
	mcptest.Eventually(t, "the server sees the cancellation", func() bool { return a.say("a__cancelled", "{}") == "1" })
}

func TestAgentIsToldOfChangesAndSurvivesACrash(t *testing.T) {
	a := start(t, mcpclient.List{"a": standIn("plain", "A")})
	a.await("a__grow")
	before := a.notices.Load()
	a.say("a__grow", `{"text":"leaf"}`)
	a.await("a__leaf")
	mcptest.Eventually(t, "the agent is told", func() bool { return a.notices.Load() > before })

	if got := a.say("a__crash", "{}"); !strings.Contains(got, "failed: MCP server a: ") || !strings.Contains(got, "exit status 9") {
		t.Errorf("the crash reads %q", got)
	}
	mcptest.Eventually(t, "it is back, as new", func() bool { return a.say("a__label", "{}") == "A" && !slices.Contains(a.names(), "a__leaf") })
}

func serve(t *testing.T, server func() *mcp.Server) mcpclient.Config {
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server() }, nil))
	t.Cleanup(web.Close)
	return mcpclient.Config{Enabled: true, URL: web.URL}
}

func TestOddToolsAreRepairedOrLeftOut(t *testing.T) {
	odd := mcptest.NewServer("", nil)
	odd.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method != "tools/list" {
				return next(ctx, method, request)
			}
			// The cursor never ends, either.
			return &mcp.ListToolsResult{NextCursor: "again", Tools: []*mcp.Tool{
				{Name: "label"}, {Name: "untyped", InputSchema: json.RawMessage(`{"properties":{}}`)},
				{Name: "list", InputSchema: json.RawMessage(`{"type":"array"}`)}, {Name: "a.b", InputSchema: json.RawMessage(`7`)},
			}}, nil
		}
	})
	a := start(t, mcpclient.List{"odd": serve(t, func() *mcp.Server { return odd })})
	a.await("odd__untyped")
	if got, want := a.names(), []string{hashedName("odd", "a.b"), "odd__label", "odd__untyped", "own"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGatewaysThatListEachOtherDoNotLoop(t *testing.T) {
	var servers [2]atomic.Pointer[mcp.Server]
	first, second := serve(t, servers[0].Load), serve(t, servers[1].Load)
	a, b := start(t, mcpclient.List{"self": first, "b": second}), start(t, mcpclient.List{"a": first})
	servers[0].Store(a.server)
	servers[1].Store(b.server)
	a.await("self__own")
	b.await("a__self__own")
	// A change that has gone all the way round shows that the lists have come to rest.
	b.addTo(b.server, "late")
	a.await("b__late")
	a.addTo(a.server, "later")
	a.await("self__later")
	b.await("a__self__later")
	a.await("b__a__later")
	want := []string{"b__a__later", "b__a__own", "b__late", "b__own", "later", "own", "self__later", "self__own"}
	if got := a.names(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNamesFitEveryClientAndStayDistinct(t *testing.T) {
	random, allowed := rand.New(rand.NewPCG(7, 7)), regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	word := func(stem string) string {
		return strings.Repeat(stem, 1+random.IntN(90)) + []string{"", ".", "/", " ", "é", "报表", "-x"}[random.IntN(7)]
	}
	owners := map[string]string{}
	for range 5000 {
		key, tool := word("k"), word("t")
		name := toolName(key, tool)
		if owner, taken := owners[name]; !allowed.MatchString("mcp__skillctl__"+name) || taken && owner != key+"\n"+tool {
			t.Fatalf("%q and %q give %q", key, tool, name)
		}
		if whole := key + "__" + tool; allowed.MatchString("mcp__skillctl__"+whole) && name != whole {
			t.Fatalf("%q fits, but became %q", whole, name)
		}
		owners[name] = key + "\n" + tool
	}
}

// TestMain's check for goroutines is part of this test.
func TestHundredReloadsDropNoCallAndLeakNothing(t *testing.T) {
	list := mcpclient.List{"steady": standIn("plain", "steady"), "changing": standIn("plain", "0")}
	a := start(t, list)
	a.await("steady__wait")
	a.await("changing__wait")
	descriptors := len(must(os.ReadDir("/dev/fd")))

	var callers sync.WaitGroup
	var done atomic.Bool
	var calls atomic.Int32
	for _, name := range []string{"steady__wait", "steady__wait", "changing__wait", "changing__wait"} {
		callers.Go(func() {
			for ; !done.Load(); calls.Add(1) {
				if got := a.say(name, `{"millis":5}`); strings.HasPrefix(got, "failed") {
					t.Errorf("%s %s", name, got)
					return
				}
			}
		})
	}
	for reload := 1; reload <= 100; reload++ {
		label := strconv.Itoa(reload)
		list["changing"] = standIn("plain", label)
		list["passing"] = standIn([]string{"plain", "dying", "silent"}[reload%3], label)
		if reload%4 == 0 {
			delete(list, "passing")
		}
		a.save(list)
		a.gateway.Reload()
		mcptest.Eventually(t, "server "+label+" answers", func() bool { return a.say("changing__label", "{}") == label })
	}
	done.Store(true)
	callers.Wait()
	t.Log(calls.Load(), "calls")

	mcptest.Eventually(t, "two servers and their guards are all that is left", func() bool {
		return len(mcptest.Children(t, os.Getpid())) == 4 && len(must(os.ReadDir("/dev/fd"))) <= descriptors
	})
	a.gateway.Close()
	if left := mcptest.Children(t, os.Getpid()); len(left) > 0 {
		t.Errorf("processes left: %v", left)
	}
}
