// Package web is the one HTTP client: time-outs, retries, size caps, a limit for each
// host, and tokens that stay with their own service.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/skillctl/skillctl/internal/fault"
)

const (
	// Retries is how often a request is repeated after a failure that may pass.
	Retries = 2
	// maxRetryAfter is the longest wait that a server can ask for and get.
	maxRetryAfter = 10 * time.Second
	firstBackoff  = 100 * time.Millisecond
	maxRedirects  = 10
	// maxUnreadBytes bounds what an HTTP/2 connection holds in memory for all its replies. Go allows 4 MiB for each.
	maxUnreadBytes = 16 << 20
)

// Options configure a Client.
type Options struct {
	Offline   bool
	UserAgent string
	// Timeout is how long a server may stay silent.
	Timeout  time.Duration
	Progress func(string)
}

// Client sends requests. It is safe for concurrent use.
type Client struct {
	Options
	transport *politeTransport
}

// New makes a Client, which follows the proxy variables.
func New(options Options) *Client {
	options.Timeout = cmp.Or(options.Timeout, 30*time.Second)
	options.UserAgent = cmp.Or(options.UserAgent, "skillctl")
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: options.Timeout}).DialContext,
		TLSHandshakeTimeout:   options.Timeout,
		ResponseHeaderTimeout: options.Timeout,
		IdleConnTimeout:       time.Minute,
		MaxConnsPerHost:       MaxAtOnce,
		MaxIdleConnsPerHost:   MaxAtOnce,
		ForceAttemptHTTP2:     true,
		HTTP2:                 &http.HTTP2Config{MaxReceiveBufferPerConnection: maxUnreadBytes},
	}
	return &Client{Options: options, transport: &politeTransport{direct: transport}}
}

// Close drops idle connections.
func (c *Client) Close() { c.transport.direct.CloseIdleConnections() }

// Service is a server that requests go to.
type Service struct {
	// Name stands for the service in messages.
	Name string
	// Base is the URL at or below which Authorization is sent, and nowhere else.
	Base          string
	Authorization string
	// TokenVariable is what users set to be let in, or to get a higher limit.
	TokenVariable string
	// NoRetry is for a service that counts failed requests against a small quota.
	NoRetry bool
}

// Bearer is the Authorization for a token, if there is one.
func Bearer(token string) string {
	if token = strings.TrimSpace(token); token == "" {
		return ""
	}
	return "Bearer " + token
}

// Basic is the Authorization for the user and password of a URL, if there are any.
func Basic(user *url.Userinfo) string {
	if user == nil {
		return ""
	}
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// Origin is a URL's scheme and host.
func Origin(location string) string {
	u, err := url.Parse(location)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

// WithoutLogin is a URL without its user and password.
func WithoutLogin(location string) string {
	u, err := url.Parse(location)
	if err != nil || u.User == nil {
		return location
	}
	u.User = nil
	return u.String()
}

func (s Service) authorize(request *http.Request) {
	request.Header.Del("Authorization")
	base, err := url.Parse(s.Base)
	if to := request.URL; err == nil && s.Authorization != "" && to.Scheme == base.Scheme && strings.EqualFold(to.Host, base.Host) &&
		strings.HasPrefix(to.JoinPath("/").Path, strings.TrimRight(base.Path, "/")+"/") {
		request.Header.Set("Authorization", s.Authorization)
	}
}

// Request is what is sent. It must be safe to repeat, unless Once is set.
type Request struct {
	// Method is GET by default, or POST if there is a Body.
	Method string
	URL    string
	Header http.Header
	Body   []byte
	// Once is for a request that changes something. It is sent again only after
	// a rate limit, which says that it was not carried out.
	Once bool
}

// CheckOnline refuses to reach a service while offline.
func (c *Client) CheckOnline(name string) error {
	if c.Offline {
		return fault.New(fault.Network, "cannot reach %s while offline", name).WithHint("Run it again without --offline or SKILLCTL_OFFLINE.")
	}
	return nil
}

// Open sends a request and gives the reply if it is a success; any other status is a *StatusError.
func (c *Client) Open(ctx context.Context, service Service, request Request) (*Stream, error) {
	if err := c.CheckOnline(service.Name); err != nil {
		return nil, err
	}
	method := http.MethodGet
	if request.Body != nil {
		method = http.MethodPost
	}
	attempt, cancel := context.WithCancel(ctx)
	outgoing, err := retryablehttp.NewRequestWithContext(attempt, cmp.Or(request.Method, method), request.URL, request.Body)
	if err != nil || outgoing.URL.Host == "" {
		cancel()
		return nil, fault.New(fault.Invalid, "the URL for %s is not valid", service.Name).WithHint("Check the address, and any variable that names a mirror.")
	}
	if request.Header != nil {
		outgoing.Header = request.Header.Clone()
	}
	outgoing.Header.Set("User-Agent", cmp.Or(outgoing.Header.Get("User-Agent"), c.UserAgent))
	service.authorize(outgoing.Request)
	waiting := c.Waiting(service.Name)
	defer waiting.Stop()
	client := c.retrying(service, waiting)
	if request.Once {
		client.CheckRetry = shouldRetryUnheard
	}
	response, err := client.Do(outgoing)
	if err != nil {
		if response != nil { // it came just as ctx ended, and holds a turn
			_ = response.Body.Close()
		}
		cancel()
		return nil, Unreachable(ctx, service.Name, err)
	}
	stream := c.Watch(ctx, service.Name, response.Body, cancel)
	stream.URL, stream.Header, stream.Length = response.Request.URL, response.Header, response.ContentLength
	if response.StatusCode/100 != 2 {
		defer stream.Close()
		return nil, statusError(service, response, stream)
	}
	return stream, nil
}

func (c *Client) retrying(service Service, waiting *time.Timer) *retryablehttp.Client {
	client := &retryablehttp.Client{
		HTTPClient: &http.Client{Transport: c.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if len(via) >= maxRedirects {
				return errRedirect("it redirects without end")
			}
			if via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
				return errRedirect("it redirects from HTTPS to an unprotected URL")
			}
			next.Header.Del("Referer") // it would carry a token in the query along
			service.authorize(next)
			return nil
		}},
		RetryMax:     Retries,
		CheckRetry:   shouldRetry,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		Backoff: func(_, _ time.Duration, attempt int, response *http.Response) time.Duration {
			wait := retryAfter(response)
			if wait > 0 {
				waiting.Stop()
				c.Report(service.Name + " is busy; trying again in " + wait.String())
			}
			return wait + Backoff(attempt)
		},
	}
	if service.NoRetry {
		client.RetryMax = 0
	}
	return client
}

// Backoff is the wait before a repeated request. The first attempt is 0.
func Backoff(attempt int) time.Duration {
	wait := firstBackoff << attempt
	return wait + rand.N(wait)
}

type errRedirect string

func (e errRedirect) Error() string { return string(e) }

func shouldRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	if err != nil {
		_, redirect := errors.AsType[errRedirect](err)
		_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
		dns, _ := errors.AsType[*net.DNSError](err)
		return !redirect && !certificate && !hasTimedOut(err) && (dns == nil || !dns.IsNotFound), nil
	}
	if !canWait(ctx, retryAfter(response)) {
		return false, nil
	}
	return isRateLimit(response) || response.StatusCode >= 500 && response.StatusCode != http.StatusNotImplemented, nil
}

func shouldRetryUnheard(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err != nil || !isRateLimit(response) {
		return false, ctx.Err()
	}
	return shouldRetry(ctx, response, nil)
}

// GitHub also says it with a 403.
func isRateLimit(response *http.Response) bool {
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusForbidden &&
		(response.Header.Get("Retry-After") != "" || response.Header.Get("X-RateLimit-Remaining") == "0")
}

// retryAfter is how long the server asks us to wait, or 0.
func retryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	header := response.Header.Get("Retry-After")
	if header == "" && isRateLimit(response) {
		header = response.Header.Get("RateLimit-Reset")
	}
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(header)
	if err != nil {
		epoch, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
		if err != nil || !isRateLimit(response) {
			return 0
		}
		until = time.Unix(epoch, 0)
	}
	return max(0, time.Until(until).Round(time.Second))
}

// Waiting reports a slow answer, unless the timer is stopped soon.
func (c *Client) Waiting(name string) *time.Timer {
	return time.AfterFunc(2*reportEvery, func() { c.Report("Waiting for " + name) })
}

// Report passes on a line of progress.
func (c *Client) Report(line string) {
	if c.Progress != nil {
		c.Progress(line)
	}
}
