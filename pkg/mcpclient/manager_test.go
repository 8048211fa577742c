package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/mcptest"
)

// world runs servers in memory, so that the clock can be a fake one. A command
// that starts with "bad" fails, "hang" never answers, and "slow" takes 10 s.
type world struct {
	*Manager
	t     *testing.T
	epoch time.Time

	mu     sync.Mutex
	starts map[string][]time.Duration
	open   map[*memoryLink]string
	down   bool
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, epoch: time.Now(), starts: map[string][]time.Duration{}, open: map[*memoryLink]string{}}
	w.Manager = NewManager(Options{link: w.start})
	t.Cleanup(func() {
		w.Close()
		w.wantRunning()
	})
	return w
}

func (w *world) start(config Config) (link, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.starts[config.Command] = append(w.starts[config.Command], time.Since(w.epoch))
	if w.down || strings.HasPrefix(config.Command, "bad") {
		return nil, errors.New("cannot start")
	}
	near, far := net.Pipe()
	l := &memoryLink{IOTransport: mcp.IOTransport{Reader: near, Writer: near}, world: w}
	w.open[l] = config.Command
	var ctx context.Context
	ctx, l.stop = context.WithCancel(context.Background())
	go func() {
		defer far.Close()
		if strings.HasPrefix(config.Command, "hang") {
			_, _ = io.Copy(io.Discard, far)
		} else if !strings.HasPrefix(config.Command, "slow") || pause(ctx, 10*time.Second) {
			_ = mcptest.NewServer(config.Command, nil).Run(ctx, &mcp.IOTransport{Reader: far, Writer: far})
		}
	}()
	return l, nil
}

type memoryLink struct {
	mcp.IOTransport
	world *world
	stop  func()
}

func (l *memoryLink) explain(err error) *fault.Error { return fault.From(err) }

func (l *memoryLink) close() {
	l.Reader.Close()
	l.stop()
	l.world.mu.Lock()
	defer l.world.mu.Unlock()
	delete(l.world.open, l)
}

// crash ends every running server; if down, none starts until the next call says otherwise.
func (w *world) crash(down bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.down = down
	for l := range w.open {
		l.stop()
	}
}

// entries makes a list from pairs such as "key=command".
func entries(pairs ...string) List {
	list := List{}
	for _, pair := range pairs {
		key, command, _ := strings.Cut(pair, "=")
		list[key] = Config{Enabled: true, Command: command}
	}
	return list
}

// after lets time pass, then compares each key's state and the server that answers for it.
func (w *world) after(duration time.Duration, want string) {
	w.t.Helper()
	time.Sleep(duration)
	synctest.Wait()
	statuses, _ := w.Status()
	var got []string
	for _, status := range statuses {
		standing := string(status.State)
		if result, err := w.Call(w.t.Context(), status.Key, Call{Tool: "label"}); err == nil {
			standing = textOf(result)
		}
		if status.Err != nil {
			standing += "!"
		}
		got = append(got, status.Key+"="+standing)
	}
	if strings.Join(got, " ") != want {
		w.t.Fatalf("at %v: %v, want %s", time.Since(w.epoch), got, want)
	}
}

func (w *world) wantStarts(command, want string) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	if got := fmt.Sprint(w.starts[command]); got != want {
		w.t.Errorf("%s was started at %s, want %s", command, got, want)
	}
}

func (w *world) wantRunning(want ...string) {
	w.t.Helper()
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	var got []string
	for _, command := range w.open {
		got = append(got, command)
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		w.t.Errorf("running: %v, want %v", got, want)
	}
}

func TestOneThatFailsOrHangsHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		list := entries("a=hang", "b=bad", "c=slow1", "d=slow2", "e=good")
		list["off"] = Config{Command: "never"}
		w.Apply(list)
		w.after(0, "a=connecting b=connecting! c=connecting d=connecting e=good")
		w.after(10*time.Second, "a=connecting b=failed! c=slow1 d=slow2 e=good")
		w.after(time.Hour, "a=failed! b=failed! c=slow1 d=slow2 e=good")
		w.wantStarts("hang", "[0s 1m2s 2m4s]")
		w.wantStarts("never", "[]")
		w.wantRunning("good", "slow1", "slow2")
	})
}

func TestReplacementHasTwoPhases(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.Apply(entries("a=old"))
		w.after(0, "a=old")
		var long sync.WaitGroup
		long.Go(func() {
			if result, err := w.Call(t.Context(), "a", Call{Tool: "wait", Arguments: []byte(`{"millis":300000}`)}); err != nil || textOf(result) != "old" {
				t.Errorf("the call that was under way: %v", err)
			}
		})
		synctest.Wait()
		w.Apply(entries("a=slow"))
		w.after(9*time.Second, "a=old")
		w.after(time.Second, "a=slow")
		w.wantRunning("old", "slow")
		long.Wait()
		w.wantRunning("slow")
	})
}

func TestOldServerStaysWhenTheNewOneFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.Apply(entries("a=old"))
		w.after(0, "a=old")
		w.Apply(entries("a=bad"))
		w.after(time.Minute, "a=old!")
		w.Apply(entries("a=old"))
		w.after(0, "a=old")
		w.wantStarts("old", "[0s]")
	})
}

func TestCrashedServerRestartsWithBackoff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.Apply(entries("a=one"))
		w.after(0, "a=one")
		w.crash(true)
		w.after(70*time.Second, "a=restarting!")
		w.crash(false)
		w.after(80*time.Second, "a=one")
		w.crash(false)
		w.after(time.Second, "a=one")
		w.wantStarts("one", "[0s 500ms 1.5s 3.5s 7.5s 15.5s 31.5s 1m1.5s 1m31.5s 2m30.5s]")
	})
}

func TestCloseDoesNotWaitForCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.Apply(entries("a=one", "b=hang"))
		w.after(0, "a=one b=connecting")
		time.AfterFunc(time.Second, w.Close)
		if _, err := w.Call(t.Context(), "a", Call{Tool: "wait", Arguments: []byte(`{"millis":300000}`)}); err == nil || time.Since(w.epoch) != time.Second {
			t.Errorf("after %v: %v", time.Since(w.epoch), err)
		}
	})
}
