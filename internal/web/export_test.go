package web

import "crypto/tls"

// Trust replaces the system's certificates.
func (c *Client) Trust(config *tls.Config) { c.transport.TLSClientConfig = config.Clone() }

// IsIdle reports whether no turn is held.
func (h *Host) IsIdle() bool {
	if !h.places.TryAcquire(MaxAtOnce) {
		return false
	}
	h.places.Release(MaxAtOnce)
	return true
}
