package mcpserver

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Most clients leave without ending their session. Of those with no request or
// stream open, the server keeps the mostIdle that were used last, for a day.
const (
	mostIdle    = 256
	longestIdle = 24 * time.Hour
)

// sessionTable stands in for the SDK's time-out, which would also end the
// session of an agent that is connected but has nothing to ask.
type sessionTable struct {
	server *mcp.Server
	next   http.Handler
	mu     sync.Mutex
	uses   map[string]*sessionUse
}

type sessionUse struct {
	open int
	last time.Time
}

func withSessions(server *mcp.Server) http.Handler {
	next := mcp.NewStreamableHTTPHandler(always(server), &mcp.StreamableHTTPOptions{MaxRequestBodyBytes: maxBody})
	return &sessionTable{server: server, next: next, uses: map[string]*sessionUse{}}
}

func (t *sessionTable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(sessionHeader)
	t.mu.Lock()
	use, known := t.uses[id]
	if !known {
		t.sweep()
		use = &sessionUse{}
		t.uses[id] = use
	}
	use.open++
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		use.open--
		use.last = time.Now()
		if id == "" {
			delete(t.uses, id) // so that every new client sweeps
		}
	}()
	t.next.ServeHTTP(w, r)
}

// sweep forgets the sessions that have ended, and ends those that have been idle longest.
func (t *sessionTable) sweep() {
	live := map[string]*sessionUse{}
	var idle []*mcp.ServerSession
	for session := range t.server.Sessions() {
		if id := session.ID(); id != "" {
			if live[id] = cmp.Or(t.uses[id], &sessionUse{last: time.Now()}); live[id].open == 0 {
				idle = append(idle, session)
			}
		}
	}
	t.uses = live
	slices.SortFunc(idle, func(a, b *mcp.ServerSession) int { return live[b.ID()].last.Compare(live[a.ID()].last) })
	for i, session := range idle {
		if i >= mostIdle || time.Since(live[session.ID()].last) > longestIdle {
			go session.Close() // it waits for a call whose client has left
		}
	}
}
