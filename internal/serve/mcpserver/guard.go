package mcpserver

import (
	"cmp"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// writeWithin is how long a client may leave an answer unread.
const writeWithin = 30 * time.Second

// isLoopback takes a host, with or without a port.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// checkOrigin keeps web pages out: those of another site, and those whose name was made to point at this machine.
func checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
		onLoopback := local != nil && isLoopback(local.String())
		origin := r.Header.Get("Origin")
		page, err := url.Parse(origin)
		switch {
		case onLoopback && !isLoopback(r.Host):
			send(w, http.StatusForbidden, failure{fault.New(fault.Auth, web.WrongHost).WithHint(web.WrongHostHint)})
		case origin == "", err == nil && (strings.EqualFold(page.Host, r.Host) || onLoopback && isLoopback(page.Host)):
			next.ServeHTTP(w, r)
		default:
			send(w, http.StatusForbidden, failure{fault.New(fault.Auth, "the Origin header names another site").
				WithHint("Use an MCP client, not a web page.")})
		}
	})
}

// logged records each request, but no header, query or body, where secrets would be.
func (s *Server) logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		answer := &response{ResponseWriter: w}
		answer.extendDeadline() // the connection's last request left one
		next.ServeHTTP(answer, r)
		answer.extendDeadline()
		level := slog.LevelInfo
		if r.URL.Path == "/health" {
			level = slog.LevelDebug
		}
		s.log.Log(r.Context(), level, "request", "method", r.Method, "path", prefix(r.URL.Path, mostName),
			"status", cmp.Or(answer.status, http.StatusOK), "ms", milliseconds(started), "client", r.RemoteAddr)
	})
}

// response notes its status, and gives each write a deadline.
type response struct {
	http.ResponseWriter
	status int
}

func (r *response) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *response) WriteHeader(status int) {
	r.status = cmp.Or(r.status, status)
	r.ResponseWriter.WriteHeader(status)
}

func (r *response) Write(data []byte) (int, error) {
	r.extendDeadline()
	return r.ResponseWriter.Write(data)
}

// Lambda's writer has neither deadlines nor a buffer, so these two ignore errors.
func (r *response) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

func (r *response) extendDeadline() {
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(time.Now().Add(writeWithin))
}
