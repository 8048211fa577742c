// Package mcpserver offers skills to agents over MCP: one server for stdio,
// Streamable HTTP, legacy SSE and Lambda.
package mcpserver

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/app/servers"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/serve/access"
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
	// Access says who may do what. Over stdio, only its ReadOnly counts.
	Access access.Rules
	// Refresh, if set, is how often the catalogs are updated.
	Refresh time.Duration
	Log     *slog.Logger
}

// Server is the skills of one App, behind any number of transports.
type Server struct {
	// mcp has every tool. readers has only those that are marked as reading, and never a gateway's.
	mcp, readers *mcp.Server

	app     *app.App
	library *library.Live
	gateway *gateway.Gateway
	options Options
	log     *slog.Logger
	budget  *budget
	// calls counts the requests that are being answered.
	calls atomic.Int64
	// remote is set once the server listens where other machines can reach it.
	remote atomic.Bool
	// told holds the warnings of the last refresh, which are not logged again.
	told      map[string]bool
	watched   subscriptions
	stopWatch func()
	// refreshing is the loop that updates the catalogs.
	refreshing sync.WaitGroup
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
	s.mcp = s.newProtocolServer(options.Access.ReadOnly)
	s.readers = s.newProtocolServer(true)
	s.announceResources()
	if options.Gateway && !options.Access.ReadOnly && !servers.NewList(&own).StartedThisProcess() {
		s.gateway = gateway.Attach(s.mcp, servers.NewList(&own).File(), servers.NewList(&own).ConnectOptions(s.log))
	}
	if !s.isPackaged() {
		s.watch()
	}
	return s, nil
}

func (s *Server) newProtocolServer(onlyReading bool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "skillctl", Version: s.app.Version}, s.protocolOptions())
	for _, t := range s.tools() {
		if t.onlyReads || !onlyReading {
			s.addTool(server, t)
		}
	}
	s.addSkillsExtension(server)
	server.AddReceivingMiddleware(s.receive, s.listResources)
	return server
}

// sessions are those of owners and readers alike.
func (s *Server) sessions() []*mcp.ServerSession {
	return slices.AppendSeq(slices.Collect(s.mcp.Sessions()), s.readers.Sessions())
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
	options.Capabilities.AddExtension(skillsExtension, nil)
	if !s.isPackaged() { // where nothing changes, no client should hold a stream open
		s.watched.byURI = map[string]*subscription{}
		options.SubscribeHandler, options.UnsubscribeHandler = s.subscribe, s.unsubscribe
	}
	return options
}

// Close stops the gateway's servers and releases the index.
func (s *Server) Close() {
	s.stopWatch()
	s.refreshing.Wait()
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
	if s.options.Refresh > 0 {
		s.refreshing.Go(func() { s.refreshCatalogs(ctx, s.options.Refresh) })
	}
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
			result.Instructions = s.instructions(ctx, clientOf(request))
		case *mcp.DiscoverResult:
			result.Instructions = s.instructions(ctx, clientOf(request))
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
	for _, session := range s.sessions() {
		go session.Close() // it waits for a call that is stuck
	}
}
