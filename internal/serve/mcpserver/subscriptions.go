package mcpserver

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// mostWatched bounds the files that are read again at every glance.
const mostWatched = 1000

// subscriptions are the resources whose changes someone waits for. One that
// does not exist yet may be among them.
type subscriptions struct {
	mu    sync.Mutex
	byURI map[string]*subscription
}

type subscription struct {
	sessions map[*mcp.ServerSession]bool
	sum      [sha256.Size]byte
}

func (s *Server) subscribe(ctx context.Context, request *mcp.SubscribeRequest) error {
	uri := request.Params.URI
	sum := s.checksum(ctx, uri)
	s.watched.mu.Lock()
	defer s.watched.mu.Unlock()
	if s.watched.byURI[uri] == nil {
		if len(s.watched.byURI) >= mostWatched || len(uri) > fullFiles {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the URI is too long, or too many resources are watched; unsubscribe from some"}
		}
		s.watched.byURI[uri] = &subscription{map[*mcp.ServerSession]bool{}, sum}
	}
	s.watched.byURI[uri].sessions[request.Session] = true
	return nil
}

func (s *Server) unsubscribe(_ context.Context, request *mcp.UnsubscribeRequest) error {
	s.watched.mu.Lock()
	defer s.watched.mu.Unlock()
	if watched := s.watched.byURI[request.Params.URI]; watched != nil {
		delete(watched.sessions, request.Session)
	}
	return nil
}

// checksum hashes a resource. One that is not on this machine counts as empty.
func (s *Server) checksum(ctx context.Context, uri string) [sha256.Size]byte {
	var data []byte
	slug, file, _ := parseResourceURI(uri)
	if found, _ := s.library.Find(ctx, slug); len(found) == 1 && slices.Contains(s.library.Files(found[0]), file) {
		data, _ = s.fileBytes(ctx, found[0], file)
	}
	return sha256.Sum256(data)
}

func (s *Server) tellSubscribers(ctx context.Context) {
	s.watched.mu.Lock()
	live := s.sessions()
	maps.DeleteFunc(s.watched.byURI, func(_ string, watched *subscription) bool {
		maps.DeleteFunc(watched.sessions, func(session *mcp.ServerSession, _ bool) bool { return !slices.Contains(live, session) })
		return len(watched.sessions) == 0
	})
	all := maps.Clone(s.watched.byURI)
	s.watched.mu.Unlock()
	for uri, watched := range all {
		s.catchup(ctx)
		if sum := s.checksum(ctx, uri); sum != watched.sum {
			watched.sum = sum
			for _, server := range []*mcp.Server{s.mcp, s.readers} {
				_ = server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri}) // the SDK logs a client's failure, and returns nil
			}
		}
	}
}
