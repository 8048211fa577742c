package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
)

const (
	connectTimeout = 60 * time.Second
	// handshakeVersion is the last protocol version that opens with `initialize`.
	// It is tried first, because some servers exit on any other first message.
	handshakeVersion = "2025-11-25"
)

// Options are what a connection needs from the program around it. The zero value works.
type Options struct {
	// Getenv fills in ${VAR}, and supplies the few variables that every child gets.
	Getenv func(string) string
	// ChildEnv is added to the environment of every child, as NAME=value.
	ChildEnv []string
	// Dir is the folder that a child starts in, and that a relative Cwd starts from.
	Dir string
	// Offline refuses any URL that is not on this machine.
	Offline bool
	// Version is the program's own, which servers are told.
	Version string
	// Log hears of connections made and lost and, at debug level, of what children print.
	Log *slog.Logger

	// link replaces processes and sockets in tests.
	link func(Config) (link, error)
}

func (o Options) withDefaults() Options {
	o.Getenv, o.Version = orEmpty(o.Getenv), cmp.Or(o.Version, "0")
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	return o
}

// link is the process or the HTTP client under a session.
type link interface {
	mcp.Transport
	// explain adds to err what the link knows of its cause.
	explain(err error) *fault.Error
	// close frees everything, and may be called again.
	close()
}

// Client is a connection to one server. Its methods may be called concurrently.
type Client struct {
	link    link
	session *mcp.ClientSession
	router  *router
	scrub   *strings.Replacer
	tools   atomic.Pointer[[]*mcp.Tool]
	// stale is signalled when the server says that its tools have changed.
	stale chan struct{}
	// ended is closed when the session is over, for whatever reason.
	ended chan struct{}
	calls sync.WaitGroup
}

// Connect starts or reaches the server and lists its tools, within 60 s.
// The connection outlasts ctx; end it with Close.
func Connect(ctx context.Context, c Config, options Options) (*Client, error) {
	options = options.withDefaults()
	if err := c.Validate(); err != nil {
		return nil, err
	}
	resolved, secrets, err := c.resolve(options.Getenv)
	if err != nil {
		return nil, err
	}
	scrub := newScrubber(secrets)
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	client, err := open(ctx, resolved, options, scrub, handshakeVersion)
	if errors.Is(err, errHandshakeRefused) {
		client, err = open(ctx, resolved, options, scrub, "")
	}
	return client, err
}

var (
	errHandshakeRefused = errors.New("the server refused the handshake")
	errSilent           = errors.New("the server did not answer in time")
)

func open(ctx context.Context, config Config, options Options, scrub *strings.Replacer, version string) (*Client, error) {
	c := &Client{router: newRouter(), scrub: scrub, stale: make(chan struct{}, 1), ended: make(chan struct{})}
	var err error
	switch {
	case options.link != nil:
		c.link, err = options.link(config)
	case config.Transport == Stdio:
		c.link, err = startChild(config, options, scrub)
	default:
		c.link, err = newRemote(config, options.Offline, c.router)
	}
	if err != nil {
		return nil, c.scrubbed(fault.From(err))
	}
	// Closing the link frees whatever waits on a server that has stopped reading.
	keep := context.AfterFunc(ctx, c.link.close)
	if err = c.greet(ctx, config.Transport, options.Version, version); err == nil {
		err = c.listTools(ctx)
	}
	if keep() && err == nil {
		return c, nil
	}
	c.Close()
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err()
	case ctx.Err() != nil:
		err = errSilent
	case c.session == nil && version != "" && serverError(err) != nil:
		return nil, errHandshakeRefused
	}
	return nil, c.scrubbed(c.link.explain(err))
}

func (c *Client) greet(ctx context.Context, kind Transport, ownVersion, protocolVersion string) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "skillctl", Version: ownVersion}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{}, // no roots: servers keep to the folders in their arguments
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case c.stale <- struct{}{}:
			default:
			}
		},
	})
	var transport mcp.Transport = c.link
	if kind != StreamableHTTP {
		transport = routedTransport{c.link, c.router}
	}
	if c.session, err = client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion}); err != nil {
		return err
	}
	go func() {
		_ = c.session.Wait() // the link has the better account of why
		close(c.ended)
	}()
	return nil
}

// Close ends the session and, for stdio, the server and every process that it started.
func (c *Client) Close() {
	if c.session == nil {
		c.link.close()
		return
	}
	// Over HTTP, closing a session tells the server, but would wait without limit for the calls under way.
	var patience time.Duration
	if c.router.stream == nil {
		patience = time.Second
	}
	impatient := time.AfterFunc(patience, c.link.close)
	defer impatient.Stop()
	_ = c.session.Close() // nothing is left to do about a failure
	c.link.close()
	<-c.ended
}

// scrubbed drops the chain of causes too, since their messages are not masked.
func (c *Client) scrubbed(err *fault.Error) error {
	return fault.New(err.Code, "%s", c.scrub.Replace(err.Message)).WithHint("%s", err.Hint)
}

// serverError is the error that the server itself answered with, if err holds one.
func serverError(err error) *jsonrpc.Error {
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		return nil
	}
	// The SDK gives its own failures the same type.
	switch answer.Message {
	case "rejected by transport", "client is closing", "server is closing":
		return nil
	}
	return answer
}
