package hub_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	gliderssh "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
)

func newKey() (ed25519.PrivateKey, ssh.Signer) {
	_, private, _ := ed25519.GenerateKey(nil)
	return private, must(ssh.NewSignerFromKey(private))
}

func inPEM(key ed25519.PrivateKey) []byte {
	return pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, "")))
}

// startAgent gives the socket of an SSH agent that holds keys.
func startAgent(t testing.TB, keys ...ed25519.PrivateKey) string {
	dir := must(os.MkdirTemp("", "agent")) // a socket's path must be short
	listener := must(net.Listen("unix", filepath.Join(dir, "s")))
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	keyring := agent.NewKeyring()
	for _, key := range keys {
		equal(t, "adding the key", keyring.Add(agent.AddedKey{PrivateKey: key}), nil)
	}
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go func() { _, _ = agent.ServeAgent(keyring, connection), connection.Close() }()
		}
	}()
	return listener.Addr().String()
}

// sshServer is the world's GitHub over SSH.
type sshServer struct {
	at, port, url string
	userKey       ed25519.PrivateKey
	host          ssh.Signer
}

func (w *world) serveSSH(changes ...func(*gliderssh.Server)) sshServer {
	userKey, user := newKey()
	_, host := newKey()
	server, listener := w.git.SSH(user.PublicKey()), must(net.Listen("tcp", "127.0.0.1:0"))
	server.AddHostKey(host)
	for _, change := range changes {
		change(server)
	}
	go func() { _ = server.Serve(listener) }()
	w.t.Cleanup(func() { _ = server.Close() })
	at := listener.Addr().String()
	_, port, _ := net.SplitHostPort(at)
	return sshServer{at: at, port: port, url: "ssh://git@" + at + "/ana/kit.git", userKey: userKey, host: host}
}

func (w *world) trust(at string, key ssh.Signer) {
	w.write(map[string]string{"home/.ssh/known_hosts": knownhosts.Line([]string{at}, key.PublicKey()) + "\n"})
}

func (w *world) saveKey(name string, key ed25519.PrivateKey) string {
	w.write(map[string]string{name: string(inPEM(key))})
	path := filepath.Join(w.root, name)
	equal(w.t, "chmod", os.Chmod(path, 0o600), nil)
	return path
}

func needSSH(t testing.TB) string {
	path, err := exec.LookPath("ssh")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs OpenSSH's ssh on a Unix")
	}
	return path
}

// sshConfig writes ~/.ssh/config, and makes every ssh of the world's user read that and
// no file of the real account. Plain git then finds the same settings.
func (w *world) sshConfig(text string) {
	config := filepath.Join(w.home(), ".ssh", "config")
	w.write(map[string]string{"home/.ssh/config": text + "\nHost *\n  IdentityFile " + w.root + "/no-key\n  UserKnownHostsFile " + w.home() + "/.ssh/known_hosts\n"})
	w.program("ssh", "exec "+needSSH(w.t)+" -F '"+config+`' "$@"`)
}

// The options and the home folder mean the same to the system's ssh and to our own client.
func TestSSH(t *testing.T) {
	for _, client := range []string{"system", "own"} {
		t.Run(client, func(t *testing.T) {
			eachServer(t, func(t *testing.T, w *world) {
				if client == "own" {
					w.withoutPrograms()
				} else {
					needSSH(t)
				}
				testSSH(t, w)
			})
		})
	}
}

func testSSH(t *testing.T, w *world) {
	tagged := w.commit(map[string]string{"skills/tide/SKILL.md": skillText("tide")})
	w.run("tag", "-a", "-m", "v1", "v1")
	old := w.commit(map[string]string{"skills/tide/old.md": ""})
	w.commit(map[string]string{"skills/tide/run.sh": "#!/bin/sh\n"})
	s := w.serveSSH()
	w.write(map[string]string{"home/.ssh/config": "Host 127.0.0.1\n  IdentityFile ~/.ssh/skillctl-test\n", "home/.ssh/known_hosts": ""})

	_, err := w.fetch(s.url)
	fails(t, err, fault.Auth, "not in known_hosts")
	_, impostor := newKey()
	w.trust(s.at, impostor)
	_, err = w.fetch(s.url)
	fails(t, err, fault.Auth, "is not the one in known_hosts")
	w.trust(s.at, s.host)
	_, err = w.fetch(s.url)
	fails(t, err, fault.Auth, "accepts none of your SSH keys")

	w.options.SSHAgent = startAgent(t, s.userKey)
	b := must(w.fetch(s.url))
	equal(t, "with the agent", b.Source+" "+paths(b), s.url+"//skills/tide SKILL.md old.md run.sh")
	equal(t, "an annotated tag", must(w.fetch(s.url+"#v1")).Resolved, tagged)
	equal(t, "a short commit", must(w.fetch(s.url+"#"+old[:8])).Resolved, old)
	equal(t, "restored", paths(w.client().Restore(t.Context(), []hub.Pin{{Source: b.Source, Resolved: old}})[0]), "SKILL.md old.md")
	_, err = w.fetch("ssh://git@" + s.at + "/ana/none.git")
	fails(t, err, fault.NotFound, "does not appear to be a git repository")

	w.options.SSHAgent = ""
	w.saveKey("home/.ssh/skillctl-test", s.userKey)
	equal(t, "moving known_hosts", os.Rename(filepath.Join(w.home(), ".ssh", "known_hosts"), filepath.Join(w.root, "known hosts")), nil)
	w.options.SSHKnownHosts = []string{filepath.Join(w.root, "known hosts")}
	equal(t, "with a key file and other known hosts", must(w.fetch(s.url+"@tide")).Source, b.Source)
}

func TestSSHSettings(t *testing.T) {
	const alias = "work:ana/kit.git"
	for name, setUp := range map[string]func(w *world, s sshServer, host, key string) (url string){
		"an alias with no user, and a space in the key's path": func(w *world, _ sshServer, host, key string) string {
			w.sshConfig(host + `IdentityFile "` + key + `"`)
			return alias
		},
		"IdentitiesOnly": func(w *world, _ sshServer, host, key string) string {
			others := make([]ed25519.PrivateKey, 8) // more than a server lets a client try
			for i := range others {
				others[i], _ = newKey()
			}
			w.setenv("SSH_AUTH_SOCK=" + startAgent(w.t, others...))
			w.sshConfig(host + "IdentitiesOnly yes\nIdentityFile \"" + key + `"`)
			return alias
		},
		"IdentityAgent": func(w *world, s sshServer, host, _ string) string {
			w.sshConfig(host + "IdentityAgent " + startAgent(w.t, s.userKey))
			return alias
		},
		"Include": func(w *world, _ sshServer, host, key string) string {
			w.write(map[string]string{"home/work.conf": host + `IdentityFile "` + key + "\"\n"})
			w.sshConfig("Include ~/work.conf")
			return alias
		},
		"Match": func(w *world, s sshServer, _, key string) string {
			w.sshConfig("Match host 127.0.0.1 user git\nIdentityFile \"" + key + `"`)
			return s.url
		},
		"GIT_SSH_COMMAND": func(w *world, s sshServer, _, key string) string {
			w.configure("core.sshCommand", "false")
			w.setenv("GIT_SSH_COMMAND=ssh -i '" + key + "'")
			return s.url
		},
		"core.sshCommand": func(w *world, s sshServer, _, key string) string {
			w.configure("core.sshCommand", "ssh -i '"+key+"'")
			w.setenv("GIT_SSH=false")
			return s.url
		},
		"GIT_SSH": func(w *world, s sshServer, _, key string) string {
			w.setenv("GIT_SSH=" + w.program("wrapper", "exec ssh -i '"+key+`' "$@"`))
			return s.url
		},
		"a GIT_SSH that takes no options": func(w *world, _ sshServer, host, key string) string {
			w.sshConfig(host + `IdentityFile "` + key + `"`)
			w.setenv("GIT_SSH=" + w.program("simple", `test $# = 2 && test "$1" = work && exec ssh "$@"`))
			return alias
		},
		"HTTPS rewritten to SSH": func(w *world, s sshServer, _, key string) string {
			w.sshConfig(`IdentityFile "` + key + `"`)
			w.configure("url.ssh://git@"+s.at+"/.insteadOf", w.site+"/")
			return w.site + "/ana/kit.git"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, public())
			w.kit()
			s := w.serveSSH()
			w.trust(s.at, s.host)
			w.sshConfig("")
			url := setUp(w, s, "Host work\nHostName 127.0.0.1\nPort "+s.port+"\nUser git\n", w.saveKey("my keys/work", s.userKey))
			w.reaches(url, url)
		})
	}
}

func TestSSHSignsInOnceAndAsksNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.kit()
	s := w.serveSSH()
	w.sshConfig("IdentityFile " + w.saveKey("key", s.userKey))
	w.setenv("SSH_ASKPASS="+w.program("dialog", "echo opened >"+w.root+"/asked; echo yes"), "SSH_ASKPASS_REQUIRE=prefer", "DISPLAY=:99")
	_, err := w.fetch(s.url)
	fails(t, err, fault.Auth, "not in known_hosts")
	equal(t, "the dialog", w.read("asked"), "")

	w.options.Interactive = true
	must(w.fetch(s.url))
	equal(t, "the dialog, with someone to answer it", w.read("asked"), "opened\n")
	equal(t, "sessions", w.git.Requests.Load(), 1)
}

func TestSSHAsksForAPassphraseOnce(t *testing.T) {
	eachServer(t, func(t *testing.T, w *world) {
		w.kit()
		s := w.serveSSH()
		w.trust(s.at, s.host)
		key := w.saveKey("key", s.userKey)
		w.sshConfig("IdentityFile " + key)
		w.reaches(s.url, s.url) // with nobody to ask, only the skill's files are downloaded

		locked := must(ssh.MarshalPrivateKeyWithPassphrase(s.userKey, "", []byte("sesame")))
		equal(t, "locking the key", os.WriteFile(key, pem.EncodeToMemory(locked), 0o600), nil)
		w.setenv("SSH_ASKPASS="+w.program("dialog", "echo opened >>"+w.root+"/asked; echo sesame"), "SSH_ASKPASS_REQUIRE=prefer", "DISPLAY=:99")
		w.options.Interactive = true
		equal(t, "files", paths(must(w.fetch(s.url+"@tide"))), "SKILL.md notes.md")
		equal(t, "the dialog", w.read("asked"), "opened\n")
	})
}

func TestNoAddressBecomesAnOptionOrACommand(t *testing.T) {
	t.Parallel()
	w := newWorld(t, public())
	w.program("ssh", `printf '%s\n' "$@" >>`+w.root+`/arguments; exit 255`)
	w.configure("url.-o.insteadOf", "dash:", "protocol.ext.allow", "always")
	for _, address := range []string{
		"ext::ssh", "-oProxyCommand=x:kit", "git@-oProxyCommand:kit", "ssh://-oProxyCommand=x/kit", "ssh://%2doProxyCommand=x@host/kit", "host:-x",
		"ssh://a%60id%60@host/kit", "ssh://a%24(id)@host/kit", "ssh://a%0Ab@host/kit", "ssh://a$(id)/kit", "ssh://host;id/kit", "dash:Option=x:kit",
	} {
		pin := hub.Pin{Source: address, Resolved: strings.Repeat("1", 40)}
		fails(t, w.client().Restore(t.Context(), []hub.Pin{pin})[0].Err, fault.Invalid)
		equal(t, "ssh's arguments for "+address, w.read("arguments"), "")
	}
	_, err := w.fetch("host:a';id;'")
	equal(t, fmt.Sprint("a quote in the path: ", err), strings.HasSuffix(w.read("arguments"), "host\n"+`git-upload-pack 'a'\'';id;'\'''`+"\n"), true)
}
