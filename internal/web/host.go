package web

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// MaxAtOnce is how many requests one host gets at the same time.
	MaxAtOnce = 32
	// maxLogins stays below the 10 unfinished logins at which sshd starts to drop connections (MaxStartups).
	maxLogins = 8
	// usualPause follows a rate limit that does not say how long to wait.
	usualPause = time.Second
	// Each rate limit divides the number of requests at once by slowdown, until none has come for slowFor.
	slowdown = 4
	slowFor  = time.Minute
)

// hosts maps HOST:PORT to its *Host. One command may have several Clients, and a host feels their sum.
var hosts sync.Map

// Host paces this process's requests to one server, whichever program carries them.
type Host struct {
	// places has MaxAtOnce. A request takes one, or several after a rate limit, so that fewer fit.
	places *semaphore.Weighted
	logins *semaphore.Weighted

	mu sync.Mutex
	// resume is when the last rate limit ends.
	resume time.Time
	// slowSize is how many places a request takes now.
	slowSize int64
}

// HostAt gives the Host of a name and a port.
func HostAt(name, port string) *Host {
	fresh := &Host{places: semaphore.NewWeighted(MaxAtOnce), logins: semaphore.NewWeighted(maxLogins)}
	host, _ := hosts.LoadOrStore(net.JoinHostPort(strings.ToLower(name), port), fresh)
	return host.(*Host)
}

// HostOf gives the Host of a URL.
func HostOf(u *url.URL) *Host {
	if u.Scheme == "https" {
		return HostAt(u.Hostname(), cmp.Or(u.Port(), "443"))
	}
	return HostAt(u.Hostname(), cmp.Or(u.Port(), "80"))
}

// terms are how long a request must wait, and how many places it then takes.
func (h *Host) terms() (pause time.Duration, size int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.resume) > slowFor {
		h.slowSize = 1
	}
	return max(0, time.Until(h.resume)), h.slowSize
}

// Turn is the right to one request and its reply. Whoever holds one must not wait for another.
type Turn struct {
	host  *Host
	size  int64
	began time.Time
	// quota, if there is one, is told at the end whether the request was refused.
	quota   *quota
	refused bool
	ended   sync.Once
}

// Turn waits until the host may be sent another request. It fails only when ctx ends.
func (h *Host) Turn(ctx context.Context) (*Turn, error) {
	for {
		pause, size := h.terms()
		if err := Sleep(ctx, pause); err != nil {
			return nil, err
		}
		if err := h.places.Acquire(ctx, size); err != nil {
			return nil, err
		}
		// A rate limit may have come while this request stood in line.
		if pauseNow, sizeNow := h.terms(); pauseNow == 0 && sizeNow == size {
			return &Turn{host: h, size: size, began: time.Now()}, nil
		}
		h.places.Release(size)
	}
}

// End lets the next request go. It may be called again.
func (t *Turn) End() {
	t.ended.Do(func() {
		if t.quota != nil {
			t.quota.note(t)
		}
		t.host.places.Release(t.size)
	})
}

// BackOff is for a request that met a rate limit: all requests to the host wait, and fewer go at once
// afterwards. A wait of 0 stands for a server that named none. Call it before End.
func (t *Turn) BackOff(wait time.Duration) {
	t.refused = true
	h := t.host
	h.mu.Lock()
	defer h.mu.Unlock()
	if resume := time.Now().Add(cmp.Or(wait, usualPause)); resume.After(h.resume) {
		h.resume = resume
	}
	// Requests that were refused together slow the host down once.
	h.slowSize = max(h.slowSize, min(t.size*slowdown, MaxAtOnce))
}

// Login waits until another SSH connection may be made. Call done once it is let in or refused.
func (h *Host) Login(ctx context.Context) (done func(), err error) {
	if err := h.logins.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { h.logins.Release(1) }, nil
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	if wait <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
