package web

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// firstConnections is how many connections are made to a host before it is known whether one can carry
// all requests. With only one, a server without HTTP/2 would keep a second request waiting.
const firstConnections = 2

// politeTransport sends each request, also a repeated or redirected one, in its Host's turn.
type politeTransport struct {
	// direct is not embedded, or retryablehttp would find CloseIdleConnections and call it after each failure.
	direct *http.Transport
	// contacts maps each *Host to its *contact.
	contacts sync.Map
	quotas   quotas
}

func (p *politeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := HostOf(request.URL)
	if pause, _ := host.terms(); !canWait(request.Context(), pause) {
		return stillLimited(request, pause), nil
	}
	quota := p.quotas.of(host, request.Header.Get("Authorization"))
	turn, err := quota.turn(request.Context())
	if usedUp, ok := errors.AsType[usedUpError](err); ok {
		return stillLimited(request, usedUp.wait), nil
	}
	if err != nil {
		return nil, err
	}
	ctx, hangUp := context.WithCancel(request.Context())
	response, err := p.sendShared(host, request.WithContext(ctx))
	if err != nil {
		hangUp()
		turn.End()
		return nil, err
	}
	switch wait := retryAfter(response); {
	case !isRateLimit(response):
	case wait > maxRetryAfter:
		quota.useUp(wait)
	default:
		turn.BackOff(wait)
	}
	if response.StatusCode/100 != 2 {
		// Before a redirect or a retry this body is read with no time-out, so a silent server would keep the turn.
		time.AfterFunc(p.direct.ResponseHeaderTimeout, hangUp)
	}
	response.Body = bodyInTurn{response.Body, turn, hangUp}
	return response, nil
}

// canWait reports whether a wait is short, and ends before ctx does.
func canWait(ctx context.Context, wait time.Duration) bool {
	deadline, hasDeadline := ctx.Deadline()
	return wait == 0 || wait <= maxRetryAfter && (!hasDeadline || wait <= time.Until(deadline))
}

// stillLimited is the answer that a host has given already, for a request that is not sent.
func stillLimited(request *http.Request, wait time.Duration) *http.Response {
	seconds := strconv.Itoa(int((wait + time.Second - 1) / time.Second))
	return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {seconds}}, Body: http.NoBody, Request: request}
}

// contact is the making of the first connection to a host.
type contact struct {
	requests atomic.Int64
	made     chan struct{}
	once     sync.Once
}

func (c *contact) announce() { c.once.Do(func() { close(c.made) }) }

// sendShared holds most requests back until a host's first connection is made. Go would
// make one for each, only to drop all but one on learning that the host speaks HTTP/2.
func (p *politeTransport) sendShared(host *Host, request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return p.direct.RoundTrip(request)
	}
	ctx := request.Context()
	stored, _ := p.contacts.LoadOrStore(host, &contact{made: make(chan struct{})})
	first := stored.(*contact)
	if first.requests.Add(1) > firstConnections {
		select {
		case <-first.made:
			return p.direct.RoundTrip(request)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	defer first.announce() // after a failure, the others try for themselves
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { first.announce() }}
	go loadAuthorities()
	return p.direct.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
}

// loadAuthorities reads the system's certificates while the handshake is on its way. Go keeps
// them, and would otherwise start on them only when the server's has come.
func loadAuthorities() { _, _ = x509.SystemCertPool() }

// bodyInTurn ends a turn when it is closed.
type bodyInTurn struct {
	io.ReadCloser
	turn   *Turn
	hangUp func()
}

func (b bodyInTurn) Close() error {
	defer b.turn.End()
	defer b.hangUp()
	return b.ReadCloser.Close()
}
