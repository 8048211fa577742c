package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/skillctl/skillctl/internal/fault"
)

const tryAgain = "Check your connection and proxy settings, then try again."

// StatusError is a reply that is not a success. It wraps a *fault.Error.
type StatusError struct {
	Status int
	Body   []byte
	// Said is the server's own explanation, fit to be shown.
	Said  string
	fault *fault.Error
}

func (e *StatusError) Error() string { return e.fault.Error() }
func (e *StatusError) Unwrap() error { return e.fault }

// Status is the HTTP status behind err, or 0.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Status
	}
	return 0
}

// Refusal is the error for a status that another program was answered with.
func Refusal(service Service, status int, said string) *StatusError {
	return statusError(service, &http.Response{StatusCode: status}, strings.NewReader(said))
}

func statusError(service Service, response *http.Response, body io.Reader) *StatusError {
	e := &StatusError{Status: response.StatusCode}
	e.Body, _ = io.ReadAll(io.LimitReader(body, 64<<10))
	e.Said = Excerpt(service.withoutSecrets(explanation(e.Body)))
	answer := fmt.Sprintf("%s answered %d %s", service.Name, e.Status, http.StatusText(e.Status))
	if e.Said != "" {
		answer += ": " + e.Said
	}
	switch {
	case isRateLimit(response):
		hint := "Try again in a minute."
		if wait := retryAfter(response); wait > 0 {
			hint = "Try again in " + shortDuration(wait) + "."
			answer = fmt.Sprintf("%s is limiting requests, and asks for a wait of %s", service.Name, shortDuration(wait))
		}
		if service.TokenVariable != "" && service.Authorization == "" {
			hint += " A token in " + service.TokenVariable + " raises the limit."
		}
		e.fault = fault.New(fault.RateLimited, "%s", answer).WithHint("%s", hint)
	case IsWrongHost(e):
		e.fault = fault.New(fault.Auth, "%s", answer).WithHint(WrongHostHint)
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusForbidden, e.Status == http.StatusProxyAuthRequired:
		hint := "Check that you have access to it."
		if service.TokenVariable != "" {
			hint = "Put a valid token in " + service.TokenVariable + "."
		}
		e.fault = fault.New(fault.Auth, "%s", answer).WithHint("%s", hint)
	case e.Status == http.StatusNotFound, e.Status == http.StatusGone:
		e.fault = fault.New(fault.NotFound, "%s", answer).WithHint("Check the address.")
	case e.Status >= 500, e.Status == http.StatusRequestTimeout:
		e.fault = fault.New(fault.Network, "%s", answer).WithHint("The fault is on its side; try again later.")
	default:
		e.fault = fault.New(fault.Invalid, "%s", answer).WithHint("Check the address.")
	}
	return e
}

// withoutSecrets hides the credential, which a server may quote when it refuses it.
func (s Service) withoutSecrets(said string) string {
	if said == WrongToken || said == WrongHost {
		return said // these quote nothing, and a gap in them would give the password away
	}
	for _, secret := range s.secrets() {
		said = strings.ReplaceAll(said, secret, "…")
	}
	return said
}

// secrets are the Authorization's token, and the user and password in it.
func (s Service) secrets() []string {
	scheme, token, _ := strings.Cut(s.Authorization, " ")
	secrets := []string{token}
	if decoded, err := base64.StdEncoding.DecodeString(token); err == nil && scheme == "Basic" {
		user, password, _ := strings.Cut(string(decoded), ":")
		secrets = append(secrets, cmp.Or(password, user))
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}

// shortDuration writes 2h0m0s as 2h.
func shortDuration(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

// explanation finds the message in an error's body: plain text, or one of the hubs' JSON shapes.
func explanation(body []byte) string {
	text := strings.TrimSpace(string(body))
	if strings.HasPrefix(text, "<") {
		return ""
	}
	if !strings.HasPrefix(text, "{") {
		return text
	}
	var shaped struct {
		Message string
		Error   struct{ Message string }
	}
	_ = json.Unmarshal(body, &shaped) // a field of another type is no message
	return cmp.Or(shaped.Message, shaped.Error.Message)
}

// Excerpt makes a server's words one short line with no control characters.
func Excerpt(text string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(runes) > 200 {
		return string(runes[:200]) + "…"
	}
	return string(runes)
}

func hasTimedOut(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout()
}

// Unreachable describes a failure to get an answer. It never quotes the URL.
func Unreachable(ctx context.Context, name string, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if hasTimedOut(err) || ctx.Err() != nil {
		return timeoutError{fault.New(fault.Network, "%s timed out", name).WithHint(tryAgain)}
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if errors.Is(err, io.EOF) {
		return Empty(name)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return BadCertificate(name, certificate.Err)
	}
	failure := fault.New(fault.Network, "cannot reach %s: %w", name, err).WithHint(tryAgain)
	if strings.Contains(err.Error(), "tls: ") { // the package has no type for a failed handshake
		return tlsError{failure}
	}
	return failure
}

type timeoutError struct{ error }

func (e timeoutError) Unwrap() error { return e.error }

// IsTimeout reports whether a server stayed silent for too long.
func IsTimeout(err error) bool {
	_, ok := errors.AsType[timeoutError](err)
	return ok
}

// tlsError is a failure to secure a connection.
type tlsError struct{ error }

func (e tlsError) Unwrap() error { return e.error }

// IsTLS reports whether a server was reached, and the connection could not be secured.
func IsTLS(err error) bool {
	_, ok := errors.AsType[tlsError](err)
	return ok
}

// BadCertificate describes a certificate that was not accepted.
func BadCertificate(name string, reason error) error {
	// Go reads SSL_CERT_FILE except where it leaves the check to the system.
	return badCertificate(name, reason, runtime.GOOS != "darwin" && runtime.GOOS != "windows")
}

// BadCertificateForGit describes a certificate that git did not accept. Not every build of git reads SSL_CERT_FILE.
func BadCertificateForGit(name string, reason error) error {
	return badCertificate(name, reason, false)
}

func badCertificate(name string, reason error, readsVariable bool) error {
	trust := "add it to the system's"
	if readsVariable {
		trust += ", or set SSL_CERT_FILE to its PEM file"
	}
	return tlsError{fault.New(fault.Network, "the certificate of %s is not trusted: %w", name, reason).
		WithHint("If your company has its own certificate authority, %s. For a git repository, `git config --global http.sslCAInfo FILE` works too.", trust)}
}

// CutOff describes a reply that ended too soon.
func CutOff(ctx context.Context, name string) error {
	if ctx.Err() != nil {
		return Unreachable(ctx, name, ctx.Err())
	}
	return fault.New(fault.Network, "the reply from %s was cut off", name).WithHint(tryAgain)
}

// Empty describes a reply with nothing in it.
func Empty(name string) error {
	return fault.New(fault.Network, "%s sent an empty reply", name).WithHint(tryAgain)
}

// Garbled describes a reply that is not what the service should send.
func Garbled(name, expected string) error {
	return garbledError{fault.New(fault.Network, "the reply from %s is not %s", name, expected).
		WithHint("A proxy or a sign-in page may be in the way; check that, and any variable that names a mirror.")}
}

type garbledError struct{ error }

func (e garbledError) Unwrap() error { return e.error }

// IsGarbled reports whether err comes from Garbled.
func IsGarbled(err error) bool {
	_, ok := errors.AsType[garbledError](err)
	return ok
}
