package git

import (
	"context"
	"net/http"
	"time"

	"github.com/skillctl/skillctl/internal/web"
)

// withRetries repeats a request that git carries after a 429 or a 5xx, as often as our own client would.
func withRetries[T any](ctx context.Context, request func() (T, error)) (T, error) {
	for attempt := 0; ; attempt++ {
		reply, err := request()
		status := web.Status(err)
		if attempt == web.Retries || status != http.StatusTooManyRequests && status < 500 {
			return reply, err
		}
		wait := web.Backoff(attempt)
		if status == http.StatusTooManyRequests {
			wait += time.Second // git does not pass on how long the server asks for
		}
		select {
		case <-ctx.Done():
			return reply, ctx.Err()
		case <-time.After(wait):
		}
	}
}
