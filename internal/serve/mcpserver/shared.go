package mcpserver

import (
	"context"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/access"
	"github.com/skillctl/skillctl/internal/serve/site"
)

// byLevel gives owners and readers each a handler on their own MCP server. The two share
// no session, so a reader cannot reach an owner's tools with a session's id either.
func (s *Server) byLevel(build func(*mcp.Server) http.Handler) http.Handler {
	handlers := map[access.Level]http.Handler{access.Full: build(s.mcp), access.Read: build(s.readers)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		level := s.options.Access.Of(r)
		if level == access.None {
			w.Header().Set("WWW-Authenticate", "Bearer")
			send(w, http.StatusUnauthorized, failure{access.MissingToken()})
			return
		}
		handlers[level].ServeHTTP(w, access.Admitted(r, level))
	})
}

func (s *Server) wellKnown() http.Handler {
	files := site.New(s.library, s.log)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		level := s.options.Access.OfLogin(r)
		if level == access.None {
			w.Header().Set("WWW-Authenticate", `Basic realm="skillctl"`)
			send(w, http.StatusUnauthorized, failure{access.MissingToken().WithHint("Send the server's token as a bearer token, or as the password of any user.")})
			return
		}
		err := files.Send(w, access.Admitted(r, level), r.PathValue("file"))
		switch {
		case fault.Is(err, fault.NotFound), fault.Is(err, fault.ChoiceNeeded):
			send(w, http.StatusNotFound, failure{explain(err)})
		case err != nil:
			send(w, http.StatusInternalServerError, failure{explain(err)})
		}
	})
}

// refreshCatalogs updates the catalogs every interval, until ctx ends. The library then notices, as after a command.
func (s *Server) refreshCatalogs(ctx context.Context, interval time.Duration) {
	for {
		select {
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
		report, err := library.NewCatalogs(s.app).Refresh(ctx)
		if ctx.Err() != nil {
			return
		}
		for _, warning := range report.Warnings {
			s.log.Warn(warning)
		}
		if err != nil {
			s.log.Warn("cannot update the catalogs", "error", err)
			continue
		}
		for _, change := range report.Changes {
			s.log.Info("catalog updated", "catalog", change.Catalog, "resolved", change.Resolved, "skills", change.Skills)
		}
	}
}
