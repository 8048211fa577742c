package mcpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/access"
)

// Answering a request takes several times its size in memory, so the sizes of
// those under way are bounded together.
const (
	// budgetBytes is shared by the requests above smallBody. The small ones have as
	// much again, so that large ones cannot shut them out.
	budgetBytes = 8 << 20
	smallBody   = 64 << 10
	// queueFor is how long a request waits for its share before it is refused.
	queueFor = 2 * time.Second
	// sseHold is the longest that a message over SSE keeps its share.
	sseHold = 10 * time.Second
)

// budget admits requests by their size.
type budget struct {
	small, large *semaphore.Weighted

	mu sync.Mutex
	// accepted holds the shares of large messages over SSE, oldest first. Their
	// POST ends before they are answered, so it cannot give the share back itself.
	accepted []*share
}

// share is one request's part of the budget. release may be called more than once.
type share struct{ release func() }

func newBudget() *budget {
	return &budget{small: semaphore.NewWeighted(budgetBytes), large: semaphore.NewWeighted(budgetBytes)}
}

func (b *budget) take(ctx context.Context, size int64) (*share, error) {
	pool := b.large
	if size <= smallBody {
		pool = b.small
	}
	ctx, cancel := context.WithTimeout(ctx, queueFor)
	defer cancel()
	if pool.Acquire(ctx, size) != nil {
		return nil, fault.New(fault.RateLimited, "the server is busy: it works on at most 8 MiB of requests at a time").
			WithHint("Try again in a moment, or send fewer large requests at once.")
	}
	return &share{release: sync.OnceFunc(func() { pool.Release(size) })}, nil
}

// overSSE marks the context of a legacy SSE session.
type overSSE struct{}

// admit takes a request's share before its body is read. One without the token
// takes none, since it is refused unread.
func (b *budget) admit(rules access.Rules, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isSSE := r.URL.Path == "/sse"
		if isSSE {
			r = r.WithContext(context.WithValue(r.Context(), overSSE{}, true))
		}
		if r.ContentLength == 0 || rules.Of(r) == access.None {
			next.ServeHTTP(w, r)
			return
		}
		size := bodySize(r)
		taken, err := b.take(r.Context(), size)
		if err != nil {
			// A client that is cut off while it sends would see a reset, and not the reason.
			_, _ = io.CopyN(io.Discard, r.Body, maxBody)
			w.Header().Set("Retry-After", "1")
			send(w, http.StatusTooManyRequests, failure{fault.From(err)})
			return
		}
		if !isSSE || size <= smallBody {
			defer taken.release()
			next.ServeHTTP(w, r)
			return
		}
		b.keepUntilAnswered(taken)
		answer := &response{ResponseWriter: w}
		next.ServeHTTP(answer, r)
		if answer.status != http.StatusAccepted {
			b.giveBack(taken)
		}
	})
}

// bodySize counts a body of unknown length as the largest allowed, unless it ends within smallBody.
func bodySize(r *http.Request) int64 {
	if r.ContentLength > 0 {
		return min(r.ContentLength, maxBody)
	}
	var start bytes.Buffer
	size, _ := io.CopyN(&start, r.Body, smallBody+1) // the handler's own read meets any failure again
	r.Body = io.NopCloser(io.MultiReader(&start, r.Body))
	if size > smallBody {
		return maxBody
	}
	return size
}

func (b *budget) keepUntilAnswered(taken *share) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accepted = append(b.accepted, taken)
	time.AfterFunc(sseHold, func() { b.giveBack(taken) }) // it may be no tool call
}

func (b *budget) giveBack(taken *share) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.accepted = slices.DeleteFunc(b.accepted, func(other *share) bool { return other == taken })
	taken.release()
}

// answered gives a share back for each large tool call over SSE. The SDK does not
// say which POST brought a call, so it is the oldest share.
func (b *budget) answered(ctx context.Context, request mcp.Request) {
	call, ok := request.(*mcp.CallToolRequest)
	if !ok || ctx.Value(overSSE{}) == nil || len(call.Params.Arguments) <= smallBody {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.accepted) > 0 {
		b.accepted[0].release()
		b.accepted = b.accepted[1:]
	}
}
