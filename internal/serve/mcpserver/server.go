// Package mcpserver offers skills to agents over MCP: one server for stdio,
// Streamable HTTP, legacy SSE and Lambda.
package mcpserver

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/gateway"
)

const (
	// glanceEvery is how soon an idle client is told of an install, or of a change to a resource that it watches.
	glanceEvery = 2 * time.Second
	// stopWithin is how long calls under way may take once the server is to stop.
	stopWithin = 10 * time.Second
	// methodListen is a call that lasts as long as its client does.
	methodListen = "subscriptions/listen"
)

// Options choose what is served.
type Options struct {
	// Dir is a tree to serve alone, in place of the enabled skills and the catalogs.
	Dir string
	// IndexDir holds the index of a Dir that was packaged with it, and so never changes.
	IndexDir string
	// Gateway adds the tools of the user's MCP servers.
	Gateway bool
	Log     *slog.Logger
}

// Server is the skills of one App, behind any number of transports.
type Server struct {
	mcp     *mcp.Server
	app     *app.App
	library *library.Live
	gateway *gateway.Gateway
	options Options
	log     *slog.Logger
	budget  *budget
	// calls counts the requests that are being answered.
	calls atomic.Int64
	// told holds the warnings of the last refresh, which are not logged again.
	told      map[string]bool
	watched   subscriptions
	stopWatch func()
}

// New builds the index if need be, and starts the gateway's servers. The caller closes the server.
func New(ctx context.Context, a *app.App, options Options) (_ *Server, err error) {
	own := *a
	var noted sync.Map
	own.Progress = func(event app.Event) {
		notice, ok := event.(app.Notice)
		if !ok {
			return
		}
		if _, again := noted.LoadOrStore(notice, true); !again {
			options.Log.Info(notice.Text)
		}
	}
	s := &Server{app: &own, options: options, log: options.Log, budget: newBudget(), stopWatch: func() {}}
	if s.library, err = library.OpenLive(ctx, &own, library.Options{Dir: options.Dir, IndexDir: options.IndexDir}, s.refreshed); err != nil {
		return nil, err
	}
	s.refreshed(false, nil)
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "skillctl", Version: a.Version}, s.protocolOptions())
	s.addTools()
	s.announceResources()
	s.mcp.AddReceivingMiddleware(s.receive, s.listResources)
	if options.Gateway && !servers.NewList(&own).StartedThisProcess() {
		s.gateway = gateway.Attach(s.mcp, servers.NewList(&own).File(), servers.NewList(&own).ConnectOptions(s.log))
	}
	if !s.isPackaged() {
		s.watch()
	}
	return s, nil
}

func (s *Server) protocolOptions() *mcp.ServerOptions {
	options := &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{ListChanged: s.options.Gateway},
			Resources: &mcp.ResourceCapabilities{ListChanged: !s.isPackaged()},
		},
		CompletionHandler: s.complete,
		SetCacheable:      func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	}
	if !s.isPackaged() { // where nothing changes, no client should hold a stream open
		s.watched.byURI = map[string]*subscription{}
		options.SubscribeHandler, options.UnsubscribeHandler = s.subscribe, s.unsubscribe
	}
	return options
}

// Close stops the gateway's servers and releases the index.
func (s *Server) Close() {
	s.stopWatch()
	if s.gateway != nil {
		s.gateway.Close()
	}
	s.library.Close()
}

// Count is the number of skills that are served.
func (s *Server) Count() int { return s.library.Count() }

func (s *Server) isPackaged() bool { return s.options.IndexDir != "" }

func (s *Server) watch() {
	var ctx context.Context
	ctx, s.stopWatch = context.WithCancel(context.Background())
	go func() {
		for ticks := time.Tick(glanceEvery); ; {
			select {
			case <-ticks:
				s.library.Glance()
				s.tellSubscribers(ctx)
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (s *Server) catchup(ctx context.Context) {
	if !s.isPackaged() {
		s.library.Catchup(ctx)
	}
}

func (s *Server) refreshed(changed bool, err error) {
	warnings := s.library.Warnings()
	told := map[string]bool{}
	if err != nil {
		warnings = append(warnings, "answering from the last good index: "+err.Error()+". "+fault.From(err).Hint)
	}
	for _, warning := range warnings {
		told[warning] = true
		if !s.told[warning] {
			s.log.Warn(warning)
		}
	}
	s.told = told
	if changed && err == nil {
		s.announceResources()
	}
}

// receive fills in what the SDK would keep fixed, since the skills change under a running server.
func (s *Server) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != methodListen {
			s.calls.Add(1)
			defer s.calls.Add(-1)
		}
		result, err := next(ctx, method, request)
		s.budget.answered(ctx, request)
		if err != nil {
			return result, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			result.Instructions = s.instructions(ctx)
		case *mcp.DiscoverResult:
			result.Instructions = s.instructions(ctx)
		}
		return result, nil
	}
}

// drain gives the calls under way until ctx ends, and then ends every session.
func (s *Server) drain(ctx context.Context) {
	// The count drops just before a call's answer is written, so it must be zero twice in a row.
	for quiet := 0; quiet < 2 && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		quiet++
		if s.calls.Load() > 0 {
			quiet = -1
		}
	}
	for session := range s.mcp.Sessions() {
		go session.Close() // it waits for a call that is stuck
	}
}
