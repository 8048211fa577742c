package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/skillctl/skillctl/internal/fault"
)

const (
	reportEvery = 200 * time.Millisecond
	// A reply that brings less than this in a whole time-out counts as silent, so
	// that a trickle cannot hold a command for ever.
	minProgress = 1024
)

// Stream is a reply on its way. Its read errors are ready for the user.
type Stream struct {
	// URL is where the redirects ended. It may hold a secret.
	URL    *url.URL
	Header http.Header
	// Length is what the server announced, or -1.
	Length int64

	ctx      context.Context
	client   *Client
	name     string
	body     io.ReadCloser
	abort    func()
	watchdog *time.Timer
	timedOut atomic.Bool
	// ended is the first error, which every later Read gives again.
	ended error

	received, atLastProgress int64
	reported                 time.Time
}

// Watch reports the progress of body, and calls abort when it stalls or is closed.
func (c *Client) Watch(ctx context.Context, name string, body io.ReadCloser, abort func()) *Stream {
	s := &Stream{ctx: ctx, client: c, name: name, body: body, abort: abort, reported: time.Now()}
	s.watchdog = time.AfterFunc(c.Timeout, func() {
		s.timedOut.Store(true)
		abort()
	})
	return s
}

// ReportDownload passes on how much has come from a service.
func (c *Client) ReportDownload(name string, received int64) {
	c.Report("Downloading from " + name + ": " + humanize.Bytes(uint64(received)))
}

// Alive restarts the time-out, for a protocol with keep-alive messages of its own.
func (s *Stream) Alive() { s.watchdog.Reset(s.client.Timeout) }

func (s *Stream) Read(p []byte) (int, error) {
	if s.ended != nil {
		return 0, s.ended
	}
	n, err := s.body.Read(p)
	s.received += int64(n)
	if s.received-s.atLastProgress >= minProgress {
		s.atLastProgress = s.received
		s.Alive()
	}
	if time.Since(s.reported) > reportEvery {
		s.reported = time.Now()
		s.client.ReportDownload(s.name, s.received)
	}
	_, described := errors.AsType[*fault.Error](err)
	switch {
	case described:
	case err != nil && s.timedOut.Load():
		err = Unreachable(s.ctx, s.name, os.ErrDeadlineExceeded)
	case err != nil && (!errors.Is(err, io.EOF) || s.ctx.Err() != nil):
		err = CutOff(s.ctx, s.name)
	}
	s.ended = err
	return n, err
}

// Close ends the reply, whether or not it was read.
func (s *Stream) Close() error {
	s.watchdog.Stop()
	defer s.abort()
	return s.body.Close()
}
