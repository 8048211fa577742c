package web

import (
	"errors"
	"net/http"
)

// These are the refusals of `skillctl serve` that its client knows by their words. Other releases send and expect the same.
const (
	WrongToken = "the token is missing or wrong"
	WrongHost  = "the Host header does not name this machine"
)

// WrongHostHint is the remedy for WrongHost.
const WrongHostHint = "Have the proxy in front of the server send `Host: localhost`. With no proxy, connect to localhost or 127.0.0.1."

// IsWrongHost reports whether skillctl's server refused the name that it was reached by.
func IsWrongHost(err error) bool {
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && refusal.Status == http.StatusForbidden && refusal.Said == WrongHost
}
