package web

import (
	"crypto/tls"
	"net/http"
)

// Trust replaces the system's certificates.
func (c *Client) Trust(config *tls.Config) { c.transport.direct.TLSClientConfig = config.Clone() }

// Intercept hands plain HTTP requests to a stand-in for the network.
func (c *Client) Intercept(network http.RoundTripper) {
	c.transport.direct.RegisterProtocol("http", network)
}

// IsIdle reports whether no turn is held.
func (h *Host) IsIdle() bool {
	if !h.places.TryAcquire(MaxAtOnce) {
		return false
	}
	h.places.Release(MaxAtOnce)
	return true
}
