package standin

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// Distant puts a handler at a distance, and counts the traffic to it. Each request waits one round
// trip, and each new TLS connection two: one for TCP, and one for TLS 1.3. Bandwidth costs nothing.
type Distant struct {
	http.Handler

	mu        sync.Mutex
	roundTrip time.Duration
	traffic   Traffic
	atOnce    int
}

// Traffic is what reached a server.
type Traffic struct {
	Requests, Connections int
	// MostAtOnce is the highest number of requests that were waiting for their answers to start.
	MostAtOnce int
}

// Protocol is how a Distant is reached.
type Protocol string

// The protocols. Only over Plain does a connection cost nothing.
const (
	Plain Protocol = "plain HTTP"
	HTTP1 Protocol = "HTTP/1.1 over TLS"
	HTTP2 Protocol = "HTTP/2 over TLS"
)

// Start serves on loopback. Every TLS server has the same certificate.
func (d *Distant) Start(protocol Protocol) *httptest.Server {
	server := httptest.NewUnstartedServer(d)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a client may drop a connection that it turns out not to need
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if state == http.StateNew {
			d.traffic.Connections++
		}
	}
	if protocol == Plain {
		server.Start()
		return server
	}
	server.EnableHTTP2 = protocol == HTTP2
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		time.Sleep(2 * d.distance())
		return nil, nil
	}}
	server.StartTLS()
	return server
}

// SetRoundTrip sets the distance from now on.
func (d *Distant) SetRoundTrip(roundTrip time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.roundTrip = roundTrip
}

func (d *Distant) distance() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.roundTrip
}

// Traffic gives the counts since the last call.
func (d *Distant) Traffic() Traffic {
	d.mu.Lock()
	defer d.mu.Unlock()
	counted := d.traffic
	d.traffic = Traffic{}
	return counted
}

func (d *Distant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	d.atOnce++
	d.traffic.Requests++
	d.traffic.MostAtOnce = max(d.traffic.MostAtOnce, d.atOnce)
	d.mu.Unlock()
	// The end of the handler would be too late: the client may have its answer, and have asked again.
	answered := sync.OnceFunc(func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.atOnce--
	})
	defer answered()
	time.Sleep(d.distance())
	d.Handler.ServeHTTP(announcedResponse{w, answered}, r)
}

// announcedResponse calls announce before each write.
type announcedResponse struct {
	http.ResponseWriter
	announce func()
}

func (r announcedResponse) Write(p []byte) (int, error) {
	r.announce()
	return r.ResponseWriter.Write(p)
}
