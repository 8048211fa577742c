package git

import (
	"context"
	"net/http"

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
		if err := web.Sleep(ctx, web.Backoff(attempt)); err != nil {
			return reply, err
		}
	}
}

// endTurn ends the turn of a request that git carried. Git does not pass on how long a 429 asks to wait.
func endTurn(turn *web.Turn, outcome error) {
	if web.Status(outcome) == http.StatusTooManyRequests {
		turn.BackOff(0)
	}
	turn.End()
}
