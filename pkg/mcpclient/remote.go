package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/go-cleanhttp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
)

// remote is the link to a server over Streamable HTTP or SSE.
type remote struct {
	config   Config
	endpoint *url.URL
	router   *router
	http     *http.Transport
	// life is cancelled when the link closes, which cancels every request.
	life context.Context
	end  context.CancelFunc
	// status is the HTTP status of the last request that carried a message.
	status atomic.Int32
}

func newRemote(config Config, offline bool, router *router) (link, error) {
	endpoint, err := url.Parse(config.URL)
	if err != nil {
		return nil, fault.New(fault.Invalid, "the url is not valid").WithHint("Correct it.")
	}
	if host := endpoint.Hostname(); offline && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fault.New(fault.Network, "cannot reach %s while offline", host).WithHint("Drop --offline, and unset SKILLCTL_OFFLINE.")
	}
	r := &remote{config: config, endpoint: endpoint, router: router, http: cleanhttp.DefaultPooledTransport()}
	r.life, r.end = context.WithCancel(context.Background())
	return r, nil
}

func (r *remote) Connect(ctx context.Context) (mcp.Connection, error) {
	client := &http.Client{Transport: r}
	if r.config.Transport == SSE {
		// This transport's stream lasts only as long as the context that opened it.
		return (&mcp.SSEClientTransport{Endpoint: r.config.URL, HTTPClient: client}).Connect(r.life)
	}
	return (&mcp.StreamableClientTransport{Endpoint: r.config.URL, HTTPClient: client}).Connect(ctx)
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	// Neither the headers nor a tool's arguments follow a redirect to someone else.
	if request.URL.Scheme != r.endpoint.Scheme || !strings.EqualFold(request.URL.Host, r.endpoint.Host) {
		return nil, errors.New("it points on to " + request.URL.Scheme + "://" + request.URL.Host + ", which is not the configured host")
	}
	ctx, cancel := context.WithCancel(request.Context())
	unhook := context.AfterFunc(r.life, cancel)
	release := func() {
		unhook()
		cancel()
	}
	request = request.Clone(ctx)
	for name, value := range r.config.Headers {
		if request.Header.Get(name) == "" || strings.EqualFold(name, "Authorization") {
			request.Header.Set(name, value)
		}
	}
	response, err := r.http.RoundTrip(request)
	if err != nil {
		r.status.Store(0)
		release()
		return nil, err
	}
	if request.Method == http.MethodPost || r.config.Transport == SSE {
		r.status.Store(int32(response.StatusCode))
	}
	body := &tappedBody{ReadCloser: response.Body, release: release}
	if r.config.Transport == StreamableHTTP {
		body.events = strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
		body.hear = func(message jsonrpc.Message) {
			result, wanted := ctx.Value(overheardKey{}).(*atomic.Pointer[json.RawMessage])
			if answer, ok := message.(*jsonrpc.Response); ok && wanted && answer.Error == nil {
				result.Store(&answer.Result)
			}
			r.router.take(message)
		}
	}
	response.Body = body
	return response, nil
}

func (r *remote) explain(err error) *fault.Error {
	host := r.endpoint.Host
	switch status := int(r.status.Load()); {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fault.New(fault.Auth, "%s answered %d %s", host, status, http.StatusText(status)).
			WithHint("Check the server's headers, such as `Authorization: Bearer ${TOKEN}`.")
	case status == http.StatusTooManyRequests:
		return fault.New(fault.RateLimited, "%s answered 429 Too Many Requests", host).WithHint("Try again later.")
	case status >= http.StatusBadRequest:
		return fault.New(fault.Network, "%s answered %d %s", host, status, http.StatusText(status)).
			WithHint("Check the url's path, and whether the transport is streamable_http or sse.")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the whole address
	}
	return fault.New(fault.Network, "cannot use %s: %w", host, err).WithHint("Check the url, and that the server is running.")
}

func (r *remote) close() {
	r.end()
	r.http.CloseIdleConnections()
}

type overheardKey struct{}

// overhear asks for the undecoded result of the HTTP request that is made with the returned context.
func overhear(ctx context.Context) (context.Context, *atomic.Pointer[json.RawMessage]) {
	result := new(atomic.Pointer[json.RawMessage])
	return context.WithValue(ctx, overheardKey{}, result), result
}

// tappedBody calls hear with each message of a response, as the SDK reads the body.
type tappedBody struct {
	io.ReadCloser
	release func()
	hear    func(jsonrpc.Message)
	// events tells a stream of server-sent events from a single JSON message.
	events     bool
	line, data []byte
}

func (b *tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	switch {
	case b.hear == nil:
	case len(b.line)+len(b.data) > maxMessage:
		return 0, errTooLong
	case b.events:
		for piece := range bytes.Lines(p[:n]) {
			b.line = append(b.line, piece...)
			if piece[len(piece)-1] == '\n' {
				b.endLine()
			}
		}
	default:
		b.data = append(b.data, p[:n]...)
		if err == io.EOF {
			b.endMessage()
		}
	}
	return n, err
}

func (b *tappedBody) endLine() {
	if data, ok := bytes.CutPrefix(b.line, []byte("data:")); ok {
		b.data = append(b.data, data...)
	} else if len(bytes.TrimSpace(b.line)) == 0 {
		b.endMessage()
	}
	b.line = b.line[:0]
}

func (b *tappedBody) endMessage() {
	if message, err := jsonrpc.DecodeMessage(b.data); err == nil {
		b.hear(message)
	}
	b.data = nil
}

func (b *tappedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
