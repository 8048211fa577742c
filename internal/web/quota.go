package web

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// maxRefusals is how many rate limits in a row, each after a pause, make a Client stop asking.
// Otherwise every request still in line would be refused in its turn, with a pause after each.
const maxRefusals = 5

// quota is what a Client has learnt of how much a host allows one login, or those without one.
type quota struct {
	host *Host

	mu sync.Mutex
	// renewal is when the host will answer again, if that is too far off to wait for.
	renewal time.Time
	// refusals counts the rate limits in a row. Requests that were refused together count once.
	refusals    int
	lastRefusal time.Time
}

// quotas maps each quotaKey to its *quota.
type quotas struct{ known sync.Map }

type quotaKey struct {
	host          *Host
	authorization string
}

func (q *quotas) of(host *Host, authorization string) *quota {
	known, _ := q.known.LoadOrStore(quotaKey{host, authorization}, &quota{host: host})
	return known.(*quota)
}

// usedUpError stands for a request that is not worth sending. A wait of 0 is one of unknown length.
type usedUpError struct{ wait time.Duration }

func (usedUpError) Error() string { return "the quota is used up" }

// Turn is the host's Turn for a request that another program carries. It fails, in words
// for the user, when ctx ends or the host keeps refusing the service's login.
func (c *Client) Turn(ctx context.Context, host *Host, service Service) (*Turn, error) {
	turn, err := c.transport.quotas.of(host, service.Authorization).turn(ctx)
	if _, usedUp := errors.AsType[usedUpError](err); usedUp {
		return nil, Refusal(service, http.StatusTooManyRequests, "")
	}
	if err != nil {
		return nil, Unreachable(ctx, service.Name, err)
	}
	return turn, nil
}

// turn is the host's Turn, unless the quota is used up before or while the request stands in line.
func (q *quota) turn(ctx context.Context) (*Turn, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	turn, err := q.host.Turn(ctx)
	if err != nil {
		return nil, err
	}
	if err := q.check(); err != nil {
		turn.End()
		return nil, err
	}
	turn.quota = q
	return turn, nil
}

func (q *quota) check() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if wait := time.Until(q.renewal); wait > 0 {
		return usedUpError{wait}
	}
	if q.refusals >= maxRefusals && time.Since(q.lastRefusal) < slowFor {
		return usedUpError{}
	}
	return nil
}

func (q *quota) useUp(wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.renewal = time.Now().Add(wait)
}

func (q *quota) note(ended *Turn) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !ended.refused:
		q.refusals = 0
	case ended.began.After(q.lastRefusal):
		q.refusals++
		q.lastRefusal = time.Now()
	}
}
