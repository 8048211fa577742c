package web_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
	"github.com/skillctl/skillctl/internal/web"
)

func answer(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write([]byte("ok")) }

func refuse(out http.ResponseWriter, seconds string) {
	out.Header().Set("Retry-After", seconds)
	http.Error(out, "Slow down", http.StatusTooManyRequests)
}

func serve(t *testing.T, protocol standin.Protocol, handler http.Handler) (*standin.Distant, *httptest.Server) {
	distant := &standin.Distant{Handler: handler}
	server := distant.Start(protocol)
	t.Cleanup(server.Close)
	return distant, server
}

func clientOf(t *testing.T, server *httptest.Server) *web.Client {
	c := web.New(web.Options{})
	c.Trust(server.Client().Transport.(*http.Transport).TLSClientConfig)
	t.Cleanup(c.Close)
	return c
}

// getAtOnce has each client make count requests, all at the same time.
func getAtOnce(t *testing.T, url string, count int, clients ...*web.Client) {
	var all sync.WaitGroup
	for _, c := range clients {
		for range count {
			all.Go(func() {
				if _, err := c.Get(t.Context(), web.Service{}, url, 10); err != nil {
					t.Error(err)
				}
			})
		}
	}
	all.Wait()
}

func TestAHostGets32RequestsAtOnceOnSharedConnections(t *testing.T) {
	for protocol, mostConnections := range map[standin.Protocol]int{standin.Plain: 32, standin.HTTP1: 32, standin.HTTP2: 2} {
		waves := &standin.Waves{Handler: http.HandlerFunc(answer)}
		waves.Expect(32, 32, 32)
		distant, server := serve(t, protocol, waves)
		distant.SetRoundTrip(20 * time.Millisecond)
		getAtOnce(t, server.URL, 96, clientOf(t, server))
		if got := distant.Traffic(); got.Requests != 96 || got.MostAtOnce != 32 || got.Connections > mostConnections {
			t.Errorf("%s: %+v", protocol, got)
		}
	}
}

func TestTheLimitHoldsAcrossClientsAndRedirects(t *testing.T) {
	waves := &standin.Waves{Handler: http.HandlerFunc(answer)}
	waves.Expect(32, 28)
	distant, target := serve(t, standin.Plain, waves)
	distant.SetRoundTrip(50 * time.Millisecond)
	_, former := serve(t, standin.Plain, http.RedirectHandler(target.URL, http.StatusFound))
	getAtOnce(t, former.URL, 20, clientOf(t, former), clientOf(t, former), clientOf(t, former))
	if got := distant.Traffic(); got.MostAtOnce != 32 {
		t.Errorf("%+v", got)
	}
}

func TestFewerGoAtOnceAfterARateLimit(t *testing.T) {
	var requests atomic.Int64
	later := &standin.Distant{Handler: http.HandlerFunc(answer)}
	later.SetRoundTrip(20 * time.Millisecond)
	waves := &standin.Waves{Handler: http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= 32 {
			refuse(out, "1")
		} else {
			later.ServeHTTP(out, r)
		}
	})}
	waves.Expect(32)
	_, server := serve(t, standin.Plain, waves)
	getAtOnce(t, server.URL, 64, clientOf(t, server))
	if got := later.Traffic(); got.Requests != 64 || got.MostAtOnce > 8 {
		t.Errorf("%+v", got)
	}
}

func TestARateLimitHoldsBackOtherRequests(t *testing.T) {
	distant, server := serve(t, standin.Plain, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { refuse(out, "10") }))
	_, elsewhere := serve(t, standin.Plain, http.HandlerFunc(answer))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second) // too soon to wait
	defer cancel()
	for range 3 {
		if _, err := clientOf(t, server).Get(ctx, web.Service{}, server.URL, 10); !fault.Is(err, fault.RateLimited) {
			t.Errorf("got %v", err)
		}
	}
	if got := distant.Traffic(); got.Requests != 1 {
		t.Errorf("%+v", got)
	}
	if _, err := clientOf(t, elsewhere).Get(ctx, web.Service{}, elsewhere.URL, 10); err != nil {
		t.Errorf("another host: %v", err)
	}
}

func TestAUsedUpQuotaIsNotAskedAgainButALoginIs(t *testing.T) {
	distant, server := serve(t, standin.Plain, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			refuse(out, "7200")
		}
	}))
	c := clientOf(t, server)
	for range 3 {
		if _, err := c.Get(t.Context(), web.Service{}, server.URL, 10); !fault.Is(err, fault.RateLimited) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := c.Get(t.Context(), web.Service{Base: server.URL, Authorization: web.Bearer("token")}, server.URL, 10); err != nil {
		t.Errorf("with a login: %v", err)
	}
	if got := distant.Traffic(); got.Requests != 2 {
		t.Errorf("%+v", got)
	}
}

func isIdle(server *httptest.Server) bool {
	return web.HostOf(httptest.NewRequest(http.MethodGet, server.URL, nil).URL).IsIdle()
}

func TestNoOutcomeKeepsItsTurn(t *testing.T) {
	flaky := &standin.Flaky{Handler: http.HandlerFunc(answer)}
	server := httptest.NewServer(flaky)
	defer server.Close()
	c := web.New(web.Options{Timeout: 100 * time.Millisecond})
	defer c.Close()
	for _, failure := range []string{"none", "404", "503", "cut", "endless", "trickle", "hang", "quota", "quota"} {
		flaky.Fail(failure, "")
		_, _ = c.Get(t.Context(), web.Service{}, server.URL, 10)
		if !isIdle(server) {
			t.Fatalf("a turn is still held after %s", failure)
		}
	}
}

// interrupting answers a request just as its caller gives up.
type interrupting struct{ interrupt func() }

func (i interrupting) RoundTrip(request *http.Request) (*http.Response, error) {
	i.interrupt()
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("ok")), Request: request}, nil
}

func TestAReplyThatComesWithAnInterruptionEndsItsTurn(t *testing.T) {
	_, server := serve(t, standin.Plain, http.HandlerFunc(answer))
	ctx, cancel := context.WithCancel(t.Context())
	c := clientOf(t, server)
	c.Intercept(interrupting{cancel})
	if _, err := c.Get(ctx, web.Service{}, server.URL, 10); err == nil || !isIdle(server) {
		t.Errorf("got %v, and the host is idle: %t", err, isIdle(server))
	}
}

func TestARedirectOrFailureThatStallsEndsItsTurn(t *testing.T) {
	for _, status := range []int{http.StatusFound, http.StatusServiceUnavailable} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if requests.Add(1) > 1 {
				answer(out, r)
				return
			}
			out.Header().Set("Location", "/moved")
			out.WriteHeader(status)
			_ = http.NewResponseController(out).Flush()
			<-r.Context().Done()
		}))
		c := web.New(web.Options{Timeout: 2 * time.Second})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if _, err := c.Get(ctx, web.Service{}, server.URL, 10); err != nil || !isIdle(server) {
			t.Errorf("%d: got %v, and the host is idle: %t", status, err, isIdle(server))
		}
		cancel()
		c.Close()
		server.Close()
	}
}

func TestAFailureKeepsTheConnections(t *testing.T) {
	failing := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusBadGateway) }))
	defer failing.Close()
	distant, server := serve(t, standin.HTTP2, http.HandlerFunc(answer))
	c := clientOf(t, server)
	for range 3 {
		getAtOnce(t, server.URL, 1, c)
		_, _ = c.Get(t.Context(), web.Service{NoRetry: true}, failing.URL, 10)
	}
	if got := distant.Traffic(); got.Connections != 1 {
		t.Errorf("%+v", got)
	}
}

func TestAHostThatKeepsRefusingIsLeftAloneButALoginIsTried(t *testing.T) {
	t.Parallel()
	distant, server := serve(t, standin.Plain, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "" {
			refuse(out, "1")
		}
	}))
	c := clientOf(t, server)
	var all sync.WaitGroup
	for range 40 {
		all.Go(func() {
			if _, err := c.Get(t.Context(), web.Service{}, server.URL, 10); !fault.Is(err, fault.RateLimited) {
				t.Errorf("got %v", err)
			}
		})
	}
	all.Wait()
	if got := distant.Traffic(); got.Requests >= 60 { // five rounds of 32, 8, 2, 1 and 1, and not three tries for each
		t.Errorf("%+v", got)
	}
	if _, err := c.Get(t.Context(), web.Service{Base: server.URL, Authorization: web.Bearer("token")}, server.URL, 10); err != nil {
		t.Errorf("with a login: %v", err)
	}
}
