package mcpclient

import (
	"context"
	"errors"
	"time"
)

const (
	attempts   = 3
	retryPause = 2 * time.Second

	firstBackoff = 500 * time.Millisecond
	// A server that has run for lastBackoff counts as healthy again.
	lastBackoff = 30 * time.Second
)

// want starts to connect an entry that is new or has changed. The caller holds the lock.
func (m *Manager) want(s *slot, config Config) {
	s.abandon()
	s.wanted, s.refusal = config, nil
	// An edit that is taken back leaves the running server as it is.
	s.trying = s.serving == nil || !config.SameServer(*s.serving)
	if !s.trying {
		return
	}
	ctx, abandon := context.WithCancel(m.life)
	s.abandon = abandon
	m.workers.Go(func() {
		defer abandon()
		m.establish(ctx, s, config)
	})
}

func (m *Manager) establish(ctx context.Context, s *slot, config Config) {
	for attempt := 1; ; attempt++ {
		client, err := m.connect(ctx, s.key, config)
		if err == nil {
			if !m.update(ctx, func() { m.swap(s, config, client) }) {
				client.Close()
			}
			return
		}
		if !m.update(ctx, func() { s.refusal, s.trying = err, attempt < attempts }) {
			return
		}
		m.options.Log.Warn("MCP server failed", "key", s.key, "attempt", attempt, "error", err)
		if attempt == attempts || !pause(ctx, retryPause) {
			return
		}
	}
}

func (m *Manager) connect(ctx context.Context, key string, config Config) (*Client, error) {
	options := m.options
	options.Log = options.Log.With("key", key)
	client, err := Connect(ctx, config, options)
	if err == nil {
		options.Log.Info("MCP server connected", "tools", len(client.Tools()))
	}
	return client, err
}

// swap sends new calls to client. The caller holds the lock.
func (m *Manager) swap(s *slot, config Config, client *Client) {
	s.retire()
	ctx, retire := context.WithCancel(m.life)
	s.serving, s.retire, s.client, s.tools = &config, retire, client, client.Tools()
	s.trying, s.refusal, s.loss = false, nil, nil
	m.workers.Go(func() { m.keep(ctx, s, config, client) })
}

// keep restarts the server whenever it is lost, until ctx ends.
func (m *Manager) keep(ctx context.Context, s *slot, config Config, client *Client) {
	backoff := firstBackoff
	for {
		started := time.Now()
		if lost := m.serve(ctx, s, client); !lost {
			m.drain(client)
			return
		}
		loss := client.scrubbed(client.link.explain(errors.New("the connection was lost")))
		// Its tools stay listed through a quick restart, so that agents need not reload them.
		m.update(ctx, func() { s.client, s.loss = nil, loss })
		m.options.Log.Warn("MCP server lost", "key", s.key, "error", loss)
		client.Close()
		if time.Since(started) >= lastBackoff {
			backoff = firstBackoff
		}
		for client = nil; client == nil; backoff = min(2*backoff, lastBackoff) {
			if !pause(ctx, backoff) {
				return
			}
			var err error
			if client, err = m.connect(ctx, s.key, config); err != nil {
				m.update(ctx, func() { s.tools, s.loss = nil, err })
			}
		}
		m.update(ctx, func() { s.client, s.tools, s.loss = client, client.Tools(), nil })
	}
}

// serve follows the server's list of tools until the server is lost or retired.
func (m *Manager) serve(ctx context.Context, s *slot, client *Client) (lost bool) {
	for {
		select {
		case <-ctx.Done():
			return false
		case <-client.ended:
			return true
		case <-client.stale:
			listing, cancel := context.WithTimeout(ctx, connectTimeout)
			if client.listTools(listing) == nil {
				m.update(ctx, func() { s.tools = client.Tools() })
			}
			cancel()
		}
	}
}

// drain closes a retired client when its calls have finished, or the manager closes.
func (m *Manager) drain(client *Client) {
	idle := make(chan struct{})
	m.workers.Go(func() {
		client.calls.Wait()
		close(idle)
	})
	select {
	case <-idle:
	case <-m.life.Done():
	}
	client.Close()
}

// pause reports whether the whole time passed before ctx ended.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
