package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
)

// ServeStdio answers one client until in or ctx ends. It writes nothing but protocol to out.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	session, err := s.mcp.Connect(context.WithoutCancel(ctx), &stdio{in: bufio.NewReader(in), out: out, budget: s.budget, unanswered: map[jsonrpc.ID]*share{}}, nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	select {
	case err = <-ended:
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
		defer cancel()
		s.drain(grace)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fault.New(fault.IO, "the connection on standard input and output failed: %w", err).WithHint("Send one JSON-RPC message on each line.")
	}
	return nil
}

// stdio is the SDK's transport with three changes: a line that is no message gets an error
// instead of ending the session, calls wait for the budget, and
// what was asked before the input ended is still answered.
type stdio struct {
	mcp.Connection
	in   *bufio.Reader
	line []byte

	writing sync.Mutex
	out     io.Writer

	budget     *budget
	mu         sync.Mutex
	unanswered map[jsonrpc.ID]*share
}

func (t *stdio) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = (&mcp.IOTransport{Reader: streams{t}, Writer: streams{t}}).Connect(ctx)
	return t, err
}

func (t *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	for err == nil && !t.admit(ctx, message) {
		message, err = t.Connection.Read(ctx)
	}
	for ended := time.Now(); errors.Is(err, io.EOF) && t.isBusy() && time.Since(ended) < stopWithin; {
		time.Sleep(2 * time.Millisecond)
	}
	return message, err
}

// admit reports whether a message goes on to the server. A call that gets no share of
// the budget is refused here. While one waits, the input is not read any further.
func (t *stdio) admit(ctx context.Context, message jsonrpc.Message) bool {
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() || request.Method == methodListen {
		return true
	}
	taken, err := t.budget.take(ctx, int64(len(request.Params)))
	if err != nil {
		refusal := &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error() + ". " + fault.From(err).Hint}
		_ = t.Connection.Write(ctx, &jsonrpc.Response{ID: request.ID, Error: refusal}) // the next answer meets the same failure
		return false
	}
	t.forget(request.ID) // a client may have used the id twice
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unanswered[request.ID] = taken
	return true
}

func (t *stdio) forget(id jsonrpc.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if taken := t.unanswered[id]; taken != nil {
		taken.release()
		delete(t.unanswered, id)
	}
}

func (t *stdio) isBusy() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.unanswered) > 0
}

func (t *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	err := t.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		t.forget(response.ID)
	}
	return err
}

// streams are the bytes that the SDK's connection reads and writes.
type streams struct{ *stdio }

func (streams) Close() error { return nil }

func (s streams) Write(data []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.out.Write(data)
}

func (s streams) Read(into []byte) (int, error) {
	for len(s.line) == 0 {
		line, err := s.nextLine()
		if code, reason := checkLine(line); code != 0 {
			_, _ = fmt.Fprintf(s, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, reason) // the next answer meets the same failure
		} else if len(line) > 0 {
			s.line = slices.Concat(line, []byte("\n"))
			break
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(into, s.line)
	s.line = s.line[n:]
	return n, nil
}

// nextLine keeps no more of a line than shows that it is too long.
func (t *stdio) nextLine() (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = t.in.ReadSlice('\n')
		if len(line) <= maxBody {
			line = append(line, piece...)
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))), err
}

// envelope is as much of a message as shows that it is one.
type envelope struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
}

func (e envelope) isFaulty() bool {
	hasID := len(e.ID) > 0 && string(e.ID) != "null"
	return e.Version != "2.0" || !hasID && e.Method == "" || hasID && bytes.ContainsAny(e.ID[:1], "{[tf")
}

func checkLine(line []byte) (code int, reason string) {
	if len(line) == 0 {
		return 0, ""
	} else if len(line) > maxBody {
		return jsonrpc.CodeInvalidRequest, "the message is larger than 4 MiB"
	}
	var err error
	messages := make([]envelope, 1)
	if line[0] == '[' {
		err = json.Unmarshal(line, &messages)
	} else {
		err = json.Unmarshal(line, &messages[0])
	}
	if _, notJSON := errors.AsType[*json.SyntaxError](err); notJSON {
		return jsonrpc.CodeParseError, "the line is not JSON; send one message on each line"
	} else if err != nil || len(messages) == 0 || slices.ContainsFunc(messages, envelope.isFaulty) {
		return jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message"
	}
	return 0, ""
}
