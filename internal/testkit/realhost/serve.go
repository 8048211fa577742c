// Package realhost runs real git hosts on loopback for tests: Gitea and OpenSSH's sshd.
package realhost

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func writeFiles(t testing.TB, dir string, files map[string][]byte) {
	t.Helper()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// freePort is a port on loopback, for a program that cannot pick its own.
func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// serve runs a server until the test ends, and waits until it listens at each address.
func serve(t testing.TB, server *exec.Cmd, addresses ...string) {
	t.Helper()
	var output bytes.Buffer
	server.Stdout, server.Stderr, server.WaitDelay = &output, &output, time.Second
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // it is killed below
		close(ended)
	}()
	t.Cleanup(func() {
		_ = server.Process.Kill()
		<-ended
		if t.Failed() {
			t.Logf("%s said:\n%s", filepath.Base(server.Path), &output)
		}
	})
	deadline := time.After(2 * time.Minute)
	for len(addresses) > 0 {
		select {
		case <-ended:
			t.Fatalf("%s has ended", server.Path)
		case <-deadline:
			t.Fatalf("%s does not listen at %s", server.Path, addresses[0])
		case <-time.After(50 * time.Millisecond):
		}
		if connection, err := net.Dial("tcp", addresses[0]); err == nil {
			_ = connection.Close()
			addresses = addresses[1:]
		}
	}
}
