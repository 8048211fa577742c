//go:build unix

package main

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"
)

const (
	keyUp, keyDown, keyRight = "\x1b[A", "\x1b[B", "\x1b[C"
	keyEnter, keyTab, keyEsc = "\r", "\t", "\x1b"
	keyCtrlA, keyCtrlC       = "\x01", "\x03"
	keyCtrlU                 = "\x15"
)

// session is the real program on a pseudo-terminal, whose output an emulator draws.
type session struct {
	t        testing.TB
	cmd      *exec.Cmd
	keyboard *os.File
	device   *os.File
	before   *term.State
	// changed gets a value when there is new output, and ended closes after the last.
	changed, ended chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output bytes.Buffer
}

// startSession runs skillctl in home on 80 columns and 24 lines. Words in args with an = are variables.
func startSession(t testing.TB, home string, args ...string) *session {
	t.Helper()
	keyboard, device, err := pty.Open()
	if err != nil {
		t.Skipf("there is no terminal: %v", err)
	}
	s := &session{t: t, keyboard: keyboard, device: device, screen: vt.NewEmulator(80, 24), changed: make(chan struct{}, 1), ended: make(chan struct{})}
	s.check(pty.Setsize(keyboard, &pty.Winsize{Cols: 80, Rows: 24}))
	s.before, err = term.GetState(int(device.Fd()))
	s.check(err)
	s.cmd = exec.Command(binary)
	s.cmd.Dir, s.cmd.Env = home, append(environment(home), "TERM=xterm-256color")
	for _, arg := range args {
		if strings.Contains(arg, "=") {
			s.cmd.Env = append(s.cmd.Env, arg)
		} else {
			s.cmd.Args = append(s.cmd.Args, arg)
		}
	}
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = device, device, device
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.check(s.cmd.Start())
	go s.draw()
	go func() { _, _ = io.Copy(io.Discard, s.screen) }() // this terminal answers no query
	t.Cleanup(func() {
		_ = s.cmd.Process.Kill() // it has ended, unless the test failed
		device.Close()
		keyboard.Close()
	})
	return s
}

func (s *session) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *session) draw() {
	defer close(s.ended)
	chunk := make([]byte, 1<<16)
	for {
		n, err := s.keyboard.Read(chunk)
		s.mu.Lock()
		s.output.Write(chunk[:n])
		_, _ = s.screen.Write(chunk[:n])
		s.mu.Unlock()
		select {
		case s.changed <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
	}
}

func (s *session) press(keys ...string) *session {
	_, err := s.keyboard.WriteString(strings.Join(keys, ""))
	s.check(err)
	return s
}

func (s *session) resize(columns, lines uint16) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.screen.Resize(int(columns), int(lines))
	s.check(pty.Setsize(s.keyboard, &pty.Winsize{Cols: columns, Rows: lines}))
}

func (s *session) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.String()
}

// await waits until the screen matches the pattern, in which ^ and $ are the ends of a line.
func (s *session) await(pattern string) *session {
	s.t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	patience := time.After(time.Minute)
	for !wanted.MatchString(s.text()) {
		select {
		case <-s.changed:
		case <-patience:
			s.t.Fatalf("the screen never showed %s:\n%s", pattern, s.text())
		}
	}
	return s
}

// end waits for the exit status, checks that the terminal is as it was, and returns all that was written.
func (s *session) end(status int) string {
	s.t.Helper()
	stuck := time.AfterFunc(time.Minute, func() { _ = s.cmd.Process.Kill() })
	defer stuck.Stop()
	_ = s.cmd.Wait() // the status tells
	after, err := term.GetState(int(s.keyboard.Fd()))
	s.check(err)
	s.device.Close()
	<-s.ended
	output := s.output.String()
	if got := s.cmd.ProcessState.ExitCode(); got != status {
		s.t.Fatalf("the exit status is %d, not %d:\n%s", got, status, s.text())
	}
	cursorHidden := strings.LastIndex(output, "\x1b[?25l") > strings.LastIndex(output, "\x1b[?25h")
	if !reflect.DeepEqual(s.before, after) || s.screen.IsAltScreen() || cursorHidden {
		s.t.Errorf("the terminal was not restored: %q", output[max(0, len(output)-200):])
	}
	if strings.Contains(output, "\x1b]0;") {
		s.t.Errorf("a skill's text set the title: %q", output)
	}
	return output
}
