package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

const token = "tok-0123456789abcdef"

// serveHTTP demands the token, which the entry has by reference.
func serveHTTP(t *testing.T, transport Transport, handler http.Handler) Config {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return Config{Enabled: true, Transport: transport, URL: server.URL, Headers: map[string]string{"Authorization": "Bearer ${TOKEN}"}}
}

var withToken = Options{Getenv: variables(map[string]string{"TOKEN": token})}

func newStandIn(*http.Request) *mcp.Server { return mcptest.NewServer("", nil) }

func TestEveryTransportCarriesEverythingUnchanged(t *testing.T) {
	for name, config := range map[string]Config{
		"stdio":           standIn("noisy"),
		"streamable http": serveHTTP(t, StreamableHTTP, mcp.NewStreamableHTTPHandler(newStandIn, nil)),
		"sse":             serveHTTP(t, SSE, mcp.NewSSEHandler(newStandIn, nil)),
	} {
		t.Run(name, func(t *testing.T) {
			connecting, connected := context.WithCancel(t.Context())
			client := must(Connect(connecting, config, withToken))
			defer client.Close()
			connected()

			if tools := client.Tools(); len(tools) != 10 || string(tools[9].InputSchema.(json.RawMessage)) != mcptest.EchoSchema {
				t.Errorf("four pages gave %s", must(json.Marshal(tools)))
			}
			arguments := `{"text":"` + strings.Repeat("é", 200_000) + `","id":9007199254740993}`
			if result := must(client.Call(t.Context(), Call{Tool: "echo", Arguments: []byte(arguments)})); string(result.StructuredContent) != arguments {
				t.Errorf("the arguments came back changed: %.60s", result.StructuredContent)
			}
			_, err := client.Call(t.Context(), Call{Tool: "refuse"})
			if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || refusal.Code != -32042 || string(refusal.Data) != `{"retry":3}` {
				t.Errorf("a protocol error became %#v", err)
			}
			for range 50 {
				var steps []float64
				must(client.Call(t.Context(), Call{Tool: "wait", Progress: func(p *mcp.ProgressNotificationParams) { steps = append(steps, p.Progress) }}))
				if !slices.Equal(steps, []float64{1, 2, 3}) {
					t.Fatalf("progress ahead of the result: %v", steps)
				}
			}
			waiting, cancel := context.WithCancel(t.Context())
			_, err = client.Call(waiting, Call{Tool: "wait", Arguments: []byte(`{"millis":40000}`), Progress: func(*mcp.ProgressNotificationParams) { cancel() }})
			if !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled call gave %v", err)
			}
			mcptest.Eventually(t, "the server sees the cancellation", func() bool {
				return textOf(must(client.Call(t.Context(), Call{Tool: "cancelled"}))) == "1"
			})
		})
	}
}

func TestServerWithoutTheHandshake(t *testing.T) {
	modern := mcptest.NewServer("new", nil)
	modern.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "initialize" {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no handshake"}
			}
			return next(ctx, method, request)
		}
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return modern }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	client := must(Connect(t.Context(), serveHTTP(t, StreamableHTTP, handler), withToken))
	defer client.Close()
	if got := must(client.Call(t.Context(), Call{Tool: "echo", Arguments: []byte(`{"id":9007199254740993}`)})); string(got.StructuredContent) != `{"id":9007199254740993}` {
		t.Errorf("got %s", got.StructuredContent)
	}
}

func TestFailuresNameTheirCauseAndNoSecret(t *testing.T) {
	var strangerAsked atomic.Bool
	stranger := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strangerAsked.Store(true) }))
	defer stranger.Close()
	gone := httptest.NewServer(nil)
	gone.Close()
	dying, unset := standIn("dying"), standIn("plain")
	dying.Env["LAST_WORDS"], unset.Env["KEY"] = "${TOKEN}", "${MISSING}"
	unauthorized := serveHTTP(t, StreamableHTTP, nil)
	unauthorized.Headers = nil
	for want, test := range map[string]struct {
		config Config
		code   fault.Code
	}{
		"ended (exit status 7); it printed:\ntok****cdef": {dying, fault.IO},
		"MISSING is not set":                              {unset, fault.Invalid},
		"no-such is not found":                            {Config{Command: "no-such"}, fault.NotFound},
		"is not a folder":                                 {Config{Command: "x", Cwd: t.TempDir() + "/none"}, fault.NotFound},
		"401 Unauthorized":                                {unauthorized, fault.Auth},
		"404 Not Found":                                   {serveHTTP(t, SSE, http.NotFoundHandler()), fault.Network},
		"refused":                                         {Config{URL: gone.URL + "?key=${TOKEN}"}, fault.Network},
		"not the configured host":                         {serveHTTP(t, StreamableHTTP, http.RedirectHandler(stranger.URL, http.StatusTemporaryRedirect)), fault.Network},
	} {
		_, err := Connect(t.Context(), test.config, withToken)
		if !fault.Is(err, test.code) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("want %s with %q, got %v", test.code, want, err)
		}
	}
	if strangerAsked.Load() {
		t.Error("a redirect to another server was followed")
	}
}

func TestOfflineRefusesOtherMachines(t *testing.T) {
	if _, err := newRemote(Config{URL: "https://tides.example/mcp"}, true, nil); !fault.Is(err, fault.Network) {
		t.Errorf("got %v", err)
	}
	must(newRemote(Config{URL: "http://[::1]:8080/mcp"}, true, nil)).close()
}

func TestNoDescendantSurvives(t *testing.T) {
	for name, end := range map[string]func(*Client){
		"close": (*Client).Close,
		"crash": func(c *Client) {
			if _, err := c.Call(t.Context(), Call{Tool: "crash"}); err == nil || !strings.Contains(err.Error(), "exit status 9") {
				t.Errorf("a call that crashed the server gave %v", err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := must(Connect(t.Context(), standIn("stubborn"), Options{}))
			defer client.Close()
			pids := strings.Fields(textOf(must(client.Call(t.Context(), Call{Tool: "spawn"}))))
			if !mcptest.Running(t, pids[0]) || !mcptest.Running(t, pids[1]) {
				t.Fatalf("%v are not both running", pids)
			}
			end(client)
			mcptest.Eventually(t, "child, grandchild and guard are gone", func() bool {
				return !mcptest.Running(t, pids[1]) && len(mcptest.Children(t, os.Getpid())) == 0
			})
		})
	}
}
