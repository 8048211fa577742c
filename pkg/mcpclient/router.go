package mcpclient

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// router sees a server's messages before the SDK does, and takes the answers to
// its own requests. It takes progress too, which the SDK would deliver on another
// goroutine, and so at times after the result.
type router struct {
	// stream is nil for Streamable HTTP, which has no single stream.
	stream mcp.Connection
	lastID atomic.Int64

	mu       sync.Mutex
	answers  map[jsonrpc.ID]chan *jsonrpc.Response
	progress map[string]chan *mcp.ProgressNotificationParams
}

func newRouter() *router {
	return &router{answers: map[jsonrpc.ID]chan *jsonrpc.Response{}, progress: map[string]chan *mcp.ProgressNotificationParams{}}
}

// take reports whether the message was for the router.
func (r *router) take(message jsonrpc.Message) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch message := message.(type) {
	case *jsonrpc.Response:
		answer, ours := r.answers[message.ID]
		if ours {
			delete(r.answers, message.ID)
			answer <- message
		}
		return ours
	case *jsonrpc.Request:
		var params mcp.ProgressNotificationParams
		if message.Method != "notifications/progress" || json.Unmarshal(message.Params, &params) != nil {
			return false
		}
		token, _ := params.ProgressToken.(string)
		select {
		case r.progress[token] <- &params:
		default: // a caller that has gone, or is far behind, must not stall the others
		}
		return true
	}
	return false
}

// follow makes a progress token, and calls hear for each notification that carries it.
// stop returns after the last of those calls.
func (r *router) follow(hear func(*mcp.ProgressNotificationParams)) (token string, stop func()) {
	token = strconv.FormatInt(r.lastID.Add(1), 10)
	queue := make(chan *mcp.ProgressNotificationParams, 256)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress[token] = queue
	var hearing sync.WaitGroup
	hearing.Go(func() {
		for params := range queue {
			hear(params)
		}
	})
	return token, func() {
		r.mu.Lock()
		delete(r.progress, token)
		r.mu.Unlock()
		close(queue)
		hearing.Wait()
	}
}

// exchange sends a request on the stream, and waits for its answer.
func (r *router) exchange(ctx context.Context, method string, params mcp.Params, ended <-chan struct{}) (json.RawMessage, error) {
	const firstID = 1 << 20 // clear of the SDK's ids, which count its few requests from 1
	id, err := jsonrpc.MakeID(float64(firstID + r.lastID.Add(1)))
	if err != nil {
		return nil, err
	}
	answer := make(chan *jsonrpc.Response, 1)
	r.mu.Lock()
	r.answers[id] = answer
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.answers, id)
	}()
	// A send that was cancelled may have arrived all the same.
	if err := r.send(ctx, id, method, params); err != nil && ctx.Err() == nil {
		return nil, err
	}
	select {
	case response := <-answer:
		return response.Result, response.Error
	case <-ended:
		if len(answer) > 0 {
			response := <-answer
			return response.Result, response.Error
		}
		return nil, io.EOF
	case <-ctx.Done():
		notice, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = r.send(notice, jsonrpc.ID{}, "notifications/cancelled", &mcp.CancelledParams{RequestID: id.Raw()}) // a courtesy
		return nil, ctx.Err()
	}
}

func (r *router) send(ctx context.Context, id jsonrpc.ID, method string, params mcp.Params) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	return r.stream.Write(ctx, &jsonrpc.Request{ID: id, Method: method, Params: encoded})
}

// routedTransport puts the router in front of the SDK on a single stream.
type routedTransport struct {
	mcp.Transport
	router *router
}

func (t routedTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.router.stream, err = t.Transport.Connect(ctx)
	return routedStream{t.router.stream, t.router}, err
}

type routedStream struct {
	mcp.Connection
	router *router
}

func (s routedStream) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := s.Connection.Read(ctx)
		if err != nil || !s.router.take(message) {
			return message, err
		}
	}
}
