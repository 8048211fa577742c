package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/serve/rest"
	"github.com/skillctl/skillctl/internal/serve/site"
)

const (
	maxBody = 4 << 20
	// From this version on, the protocol has no sessions.
	sessionlessVersion = "2026-07-28"
	sessionHeader      = "Mcp-Session-Id"
)

// Listen opens address, which must be on loopback unless there is a token.
func Listen(ctx context.Context, address string, rules access.Rules) (net.Listener, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fault.New(fault.Usage, "%q is not an address to listen on", address).WithHint("Give HOST:PORT, such as 127.0.0.1:3000.")
	}
	if !rules.HasToken() && !isLoopback(host) {
		return nil, fault.New(fault.Usage, "%s can be reached from other machines, and SKILLCTL_API_TOKEN is not set", address).
			WithHint("Set it, or SKILLCTL_READ_TOKEN, to a long random value, or listen on 127.0.0.1.")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fault.New(fault.IO, "cannot listen on %s: %w", address, failure.Err).WithHint("Choose another port with --addr or PORT.")
	}
	return listener, err
}

// ServeOn answers HTTP until ctx ends, and then finishes the calls under way.
func (s *Server) ServeOn(ctx context.Context, listener net.Listener) error {
	host, _, _ := net.SplitHostPort(listener.Addr().String())
	s.remote.Store(!isLoopback(host))
	mux := s.routes(s.signpost(), func(server *mcp.Server) http.Handler { return streamable(server, withSessions(server)) })
	mux.Handle("/sse", s.byLevel(func(server *mcp.Server) http.Handler {
		return mcp.NewSSEHandler(always(server), &mcp.SSEOptions{MaxRequestBodyBytes: maxBody})
	}))
	mux.Handle("GET "+site.Folder+"{file}", s.wellKnown())
	if s.options.Access.HasToken() {
		mux.Handle("/api/", rest.New(rest.Options{App: s.app.Options, Access: s.options.Access, Gateway: s.gateway, Dir: s.options.Dir, Log: s.log}))
	}
	// There is no WriteTimeout, which would end every stream; each write has a deadline instead.
	web := &http.Server{
		Handler: s.logged(checkOrigin(s.budget.admit(s.options.Access, mux))), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	base := "http://" + listener.Addr().String()
	s.log.Info("listening", "url", base+"/mcp", "sse", base+"/sse", "skills", s.Count(), "token", s.options.Access.HasToken(), "read_only", s.options.Access.IsReadOnly())
	select {
	case err := <-failed:
		return fault.New(fault.IO, "cannot accept connections on %s: %w", listener.Addr(), err).WithHint("Start the server again.")
	case <-ctx.Done():
	}
	s.log.Info("stopping", "calls", s.calls.Load())
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
	defer cancel()
	go s.drain(grace)
	if web.Shutdown(grace) != nil {
		s.log.Warn("closing connections that are still busy")
		return web.Close()
	}
	return nil
}

// Stateless is /mcp and /health for a host that may give each request to another process.
func (s *Server) Stateless() http.Handler {
	mux := s.routes("MCP is at /mcp.", func(server *mcp.Server) http.Handler { return streamable(server, nil) })
	return s.logged(checkOrigin(s.budget.admit(s.options.Access, mux)))
}

func always(server *mcp.Server) func(*http.Request) *mcp.Server {
	return func(*http.Request) *mcp.Server { return server }
}

// signpost tells someone who opened the server's address, as in a browser, what it is for.
func (s *Server) signpost() string {
	const start = "MCP is at /mcp. To see the skills, run `skillctl install URL --list` with this server's address. "
	if s.options.Access.HasToken() {
		return start + "The REST API is described at /api/openapi.yaml."
	}
	return start + "There is a REST API only while SKILLCTL_API_TOKEN or SKILLCTL_READ_TOKEN is set."
}

// routes answers an unknown path with the hint signpost.
func (s *Server) routes(signpost string, protocol func(*mcp.Server) http.Handler) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/mcp", s.byLevel(protocol))
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, r *http.Request) {
		health := struct {
			Status  string `json:"status"`
			Version string `json:"version,omitempty"`
			Skills  *int   `json:"skills,omitempty"`
		}{Status: "ok"}
		if s.options.Access.Of(r) != access.None {
			s.catchup(r.Context())
			health.Version = s.app.Version
			health.Skills = new(s.Count())
		}
		send(w, http.StatusOK, health)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		send(w, http.StatusNotFound, failure{fault.New(fault.NotFound, "there is no %s %s", r.Method, prefix(r.URL.Path, mostName)).
			WithHint("%s", signpost)})
	})
	return mux
}

// streamable gives a session, if there are any, to a client that starts with
// initialize. Every other request stands alone, so that one curl command works.
func streamable(server *mcp.Server, sessions http.Handler) http.Handler {
	plain := mcp.NewStreamableHTTPHandler(always(server), &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody})
	streamed := mcp.NewStreamableHTTPHandler(always(server), &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxBody})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if accept := r.Header.Get("Accept"); r.Method == http.MethodPost && r.Header.Get(sessionHeader) == "" && (accept == "" || accept == "application/json") {
			r.Header.Set("Accept", "*/*") // the SDK would refuse it, though the answer is JSON
			plain.ServeHTTP(w, r)
			return
		}
		switch {
		case r.Header.Get("Mcp-Protocol-Version") >= sessionlessVersion:
			streamed.ServeHTTP(w, r)
		case sessions != nil && (r.Header.Get(sessionHeader) != "" || isInitialize(r)):
			sessions.ServeHTTP(w, r)
		default:
			plain.ServeHTTP(w, r)
		}
	})
}

// isInitialize leaves the body as it was, for the SDK to read and to refuse.
func isInitialize(r *http.Request) bool {
	var seen bytes.Buffer
	var message envelope
	err := json.NewDecoder(io.TeeReader(io.LimitReader(r.Body, maxBody), &seen)).Decode(&message)
	r.Body = io.NopCloser(io.MultiReader(&seen, r.Body))
	return err == nil && message.Method == "initialize"
}

func send[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller has gone
}
