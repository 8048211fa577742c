package main

import (
	"crypto/ed25519"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func init() { scriptCommands["gitssh"] = scriptGitSSH }

// gitssh serves $WORK/github over SSH, and sets $GIT_SSH_URL. $HOME/.ssh gets a key that may log in, and the server's.
func scriptGitSSH(ts *testscript.TestScript, _ bool, _ []string) {
	userKey, user := newSSHKey(ts)
	_, host := newSSHKey(ts)
	server := (&standin.Git{Root: filepath.Join(ts.Getenv("WORK"), "github")}).SSH(user.PublicKey())
	server.AddHostKey(host)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	go func() { _ = server.Serve(listener) }()
	ts.Defer(func() { _ = server.Close() })

	address := listener.Addr().String()
	block, err := ssh.MarshalPrivateKey(userKey, "")
	ts.Check(err)
	folder := filepath.Join(ts.Getenv("HOME"), ".ssh")
	ts.Check(os.MkdirAll(folder, 0o700))
	ts.Check(os.WriteFile(filepath.Join(folder, "id_ed25519"), pem.EncodeToMemory(block), 0o600))
	ts.Check(os.WriteFile(filepath.Join(folder, "known_hosts"), []byte(knownhosts.Line([]string{address}, host.PublicKey())+"\n"), 0o600))
	ts.Setenv("GIT_SSH_URL", "ssh://git@"+address)
}

func newSSHKey(ts *testscript.TestScript) (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	signer, err := ssh.NewSignerFromKey(key)
	ts.Check(err)
	return key, signer
}
