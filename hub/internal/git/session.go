package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// responseEndPacket is what git's HTTP helper adds after each reply.
const responseEndPacket = "0002"

// session is a running program that has a server's git-upload-pack behind its input and output.
type session struct {
	label string
	in    io.Writer
	out   *bufio.Reader
	// stop ends the program. It may be called again, and from any goroutine.
	stop func()
	// failure waits for the program to end, and says why it did.
	failure func() error
}

// startSession runs a program until stop is called. explain words its exit status and error output.
func startSession(label string, prepare func(context.Context) *exec.Cmd, explain func(status int, said string) error) (*session, error) {
	lifetime, cancel := context.WithCancel(context.Background())
	cmd := prepare(lifetime)
	var said lastBytes
	cmd.Stderr = &said
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		cancel()
		return nil, fault.New(fault.Invalid, "cannot start the program that reaches %s: %w", label, err).WithHint("Check that `git ls-remote` works with this address.")
	}
	wait := sync.OnceValue(cmd.Wait)
	return &session{
		label: label, in: in, out: bufio.NewReaderSize(out, 64<<10),
		stop: func() {
			cancel()
			_, _ = in.Close(), out.Close()
			_ = wait()
		},
		failure: func() error {
			_ = in.Close()
			_ = wait()
			return explain(cmd.ProcessState.ExitCode(), string(said))
		},
	}, nil
}

// ask sends a request and waits for the reply to start. With a timeout of 0 it waits
// as long as it takes. After an error the session is over.
func (s *session) ask(ctx context.Context, request []byte, timeout time.Duration) error {
	waiting := ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	defer context.AfterFunc(waiting, s.stop)()
	_, _ = s.in.Write(request) // a program that has ended says why below
	start, err := s.out.Peek(4)
	if string(start) == responseEndPacket {
		_, _ = s.out.Discard(4)
		_, err = s.out.Peek(4)
	}
	if err == nil {
		return nil
	}
	defer s.stop()
	err = s.failure()
	if waiting.Err() != nil {
		return web.Unreachable(ctx, s.label, os.ErrDeadlineExceeded)
	}
	return err
}

// sessionTransport sends every exchange of version 2 through one session, one after
// the other. Version 0 allows one exchange for each session.
type sessionTransport struct {
	web     *web.Client
	host    *web.Host
	service web.Service
	// connect gives a session whose advertisement is ready to be read.
	connect func(context.Context) (*session, error)

	// busy is held from a request until its reply is closed. It guards idle.
	busy sync.Mutex
	idle *session
}

func (t *sessionTransport) Close() error {
	t.busy.Lock()
	defer t.busy.Unlock()
	if t.idle != nil {
		t.idle.stop()
		t.idle = nil
	}
	return nil
}

func (t *sessionTransport) advertise(ctx context.Context) (*web.Stream, error) {
	return t.reply(ctx, true, func() (*session, error) { return t.connect(ctx) })
}

func (t *sessionTransport) exchange(ctx context.Context, request []byte, version2 bool) (*web.Stream, error) {
	return t.reply(ctx, version2, func() (*session, error) {
		if s := t.idle; s != nil {
			t.idle = nil
			began := time.Now()
			err := s.ask(ctx, request, t.web.Timeout)
			// The server may have hung up since the last exchange, which shows at once.
			if hungUp := web.Status(err) == 0 && time.Since(began) < t.web.Timeout; err == nil || !hungUp {
				return s, err
			}
		}
		s, err := t.connect(ctx)
		if err != nil {
			return nil, err
		}
		advertisement := t.watch(ctx, &sessionReply{session: s, endsAtFlush: true, done: func(bool) {}})
		_, err = io.Copy(io.Discard, io.LimitReader(advertisement, maxListBytes))
		if err = errors.Join(err, advertisement.Close()); err != nil {
			return nil, err
		}
		return s, s.ask(ctx, request, t.web.Timeout)
	})
}

// reply waits until the session and the host are free, and gives the reply to what send asked.
func (t *sessionTransport) reply(ctx context.Context, endsAtFlush bool, send func() (*session, error)) (*web.Stream, error) {
	t.busy.Lock()
	var turn *web.Turn
	s, err := withRetries(ctx, func() (s *session, err error) {
		if turn, err = t.web.Turn(ctx, t.host, t.service); err != nil {
			return nil, err
		}
		if s, err = send(); err != nil {
			endTurn(turn, err)
		}
		return s, err
	})
	if err != nil {
		t.busy.Unlock()
		return nil, err
	}
	return t.watch(ctx, &sessionReply{session: s, endsAtFlush: endsAtFlush, done: func(reusable bool) {
		if reusable {
			t.idle = s
		}
		turn.End()
		t.busy.Unlock()
	}}), nil
}

func (t *sessionTransport) watch(ctx context.Context, reply *sessionReply) *web.Stream {
	// Whichever comes first counts: the reply is closed, or it stalls or is interrupted.
	abort := func() { reply.ended.Do(reply.session.stop) }
	release := context.AfterFunc(ctx, abort)
	return t.web.Watch(ctx, t.service.Name, reply, func() {
		release()
		abort()
	})
}

// sessionReply is one reply of a session: the packets up to a flush, or else all its output.
type sessionReply struct {
	session     *session
	endsAtFlush bool
	done        func(reusable bool)
	ended       sync.Once

	// unread is what is left of the current packet.
	unread   int
	sawFlush bool
}

func (r *sessionReply) Read(into []byte) (int, error) {
	if r.endsAtFlush && r.unread == 0 {
		if r.sawFlush {
			return 0, io.EOF
		}
		header, err := r.session.out.Peek(4)
		if err != nil {
			return 0, io.ErrUnexpectedEOF
		}
		length, _ := strconv.ParseUint(string(header), 16, 16) // the caller notices what is no length
		r.unread, r.sawFlush = max(4, int(length)), string(header) == flushPacket
	}
	if !r.endsAtFlush {
		return r.session.out.Read(into)
	}
	n, err := r.session.out.Read(into[:min(len(into), r.unread)])
	r.unread -= n
	return n, err
}

func (r *sessionReply) Close() error {
	reusable := false
	r.ended.Do(func() {
		reusable = r.sawFlush && r.unread == 0
		if !reusable {
			r.session.stop()
		}
	})
	r.done(reusable)
	return nil
}
