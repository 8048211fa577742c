package hub_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/testkit/standin"
)

func newKey() (ed25519.PrivateKey, ssh.Signer) {
	_, private, _ := ed25519.GenerateKey(nil)
	return private, must(ssh.NewSignerFromKey(private))
}

// startAgent gives the socket of an SSH agent that holds key.
func startAgent(t *testing.T, key ed25519.PrivateKey) string {
	dir := must(os.MkdirTemp("", "agent")) // a socket's path must be short
	listener := must(net.Listen("unix", filepath.Join(dir, "s")))
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	keys := agent.NewKeyring()
	equal(t, "adding the key", keys.Add(agent.AddedKey{PrivateKey: key}), nil)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go func() { _, _ = agent.ServeAgent(keys, connection), connection.Close() }()
		}
	}()
	return listener.Addr().String()
}

func TestSSH(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		old := w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide")})
		w.commit(map[string]string{"skills/tide/run.sh": "#!/bin/sh\n"})
		userKey, user := newKey()
		_, host := newKey()
		server, listener := w.git.SSH(user.PublicKey()), must(net.Listen("tcp", "127.0.0.1:0"))
		server.AddHostKey(host)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(func() { _ = server.Close() })
		at := listener.Addr().String()
		address := "ssh://git@" + at + "/ana/kit.git"
		knownAs := func(key ssh.Signer) {
			w.write(map[string]string{"home/.ssh/known_hosts": knownhosts.Line([]string{at}, key.PublicKey())})
		}

		_, err := w.fetch(address)
		fails(t, err, fault.Auth, "not in known_hosts")
		knownAs(user)
		_, err = w.fetch(address)
		fails(t, err, fault.Auth, "is not the one in known_hosts")
		knownAs(host)
		_, err = w.fetch(address)
		fails(t, err, fault.Auth, "accepts none of your SSH keys")

		w.options.SSHAgent = startAgent(t, userKey)
		b := must(w.fetch(address))
		equal(t, "with the agent", b.Source+" "+paths(b), address+"//skills/tide SKILL.md run.sh")
		equal(t, "restored", paths(w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: old}})[0]), "SKILL.md")
		_, err = w.fetch("ssh://git@" + at + "/ana/none.git")
		fails(t, err, fault.NotFound, "does not appear to be a git repository")

		w.options.SSHAgent = ""
		w.write(map[string]string{
			"home/.ssh/work":   string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(userKey, "")))),
			"home/.ssh/config": "Host 127.0.0.1\n  IdentityFile ~/.ssh/work\n",
		})
		equal(t, "with a key file", must(w.fetch(address+"@tide")).Source, b.Source)
	})
}

func TestPrivateRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{Token: "right"})
	commit := w.commit(map[string]string{"SKILL.md": skillText("kit")})
	_, err := w.fetch("ana/kit")
	fails(t, err, fault.NotFound, "is private", "GITHUB_TOKEN")
	fails(t, w.client().Latest(t.Context(), []hub.Pin{{Source: "github.com/ana/kit", Resolved: commit}})[0].Err, fault.Auth, "GITHUB_TOKEN")
	equal(t, "a token in the URL", must(w.fetch("https://right@github.com/ana/kit")).Source, "github.com/ana/kit")
	w.options.GitHubToken = "wrong"
	_, err = w.fetch("ana/kit")
	fails(t, err, fault.Auth, "refused your credentials")
	w.options.GitHubToken = "right\n"
	equal(t, "with the token", must(w.fetch("ana/kit")).Resolved, commit)
}

func TestStaleTokenAndRenamedRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t, &standin.Git{})
	w.commit(map[string]string{"SKILL.md": skillText("kit")})
	w.options.GitHubToken = "expired"
	w.servers["github"].Handler = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			http.Error(out, "Bad credentials", http.StatusUnauthorized)
		} else if rest, ok := strings.CutPrefix(r.URL.String(), "/ana/old.git"); ok {
			http.Redirect(out, r, "/ana/kit.git"+rest, http.StatusMovedPermanently)
		} else {
			w.git.ServeHTTP(out, r)
		}
	})
	equal(t, "source", must(w.fetch("ana/old")).Source, "github.com/ana/old")
}
