package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"os/user"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// SSHOptions say where the user's SSH set-up is.
type SSHOptions struct {
	HomeDir, Agent string
	KnownHosts     []string
}

// sshTransport is the client for a machine that has no ssh, and gains no more of ssh's settings.
// It runs git-upload-pack once for each exchange, over one connection.
type sshTransport struct {
	web      *web.Client
	host     *web.Host
	options  SSHOptions
	location string

	client *ssh.Client
	path   string
}

func (t *sshTransport) Close() error {
	if t.client != nil {
		_ = t.client.Close() // the server may have hung up first
	}
	return nil
}

func (t *sshTransport) advertise(ctx context.Context) (*web.Stream, error) {
	done, err := t.host.Login(ctx)
	if err != nil {
		return nil, web.Unreachable(ctx, t.location, err)
	}
	err = t.dial(ctx)
	done()
	if err != nil {
		return nil, err
	}
	return t.start(ctx, []byte(flushPacket), true)
}

func (t *sshTransport) exchange(ctx context.Context, request []byte, version2 bool) (*web.Stream, error) {
	stream, err := t.start(ctx, request, version2)
	if err != nil {
		return nil, err
	}
	// Every session starts with the advertisement again.
	if err := skipSection(stream); err != nil {
		_ = stream.Close()
		return nil, newPackets(ctx, t.location, stream).ended(err)
	}
	return stream, nil
}

func (t *sshTransport) start(ctx context.Context, request []byte, version2 bool) (*web.Stream, error) {
	turn, err := t.host.Turn(ctx)
	if err != nil {
		return nil, web.Unreachable(ctx, t.location, err)
	}
	hangUp := time.AfterFunc(t.web.Timeout, func() { _ = t.Close() })
	defer hangUp.Stop()
	stopWatching := context.AfterFunc(ctx, func() { _ = t.Close() })
	stop := func() {
		stopWatching()
		turn.End()
	}
	session, err := t.client.NewSession()
	if err != nil {
		stop()
		return nil, web.Unreachable(ctx, t.location, err)
	}
	if version2 {
		_ = session.Setenv("GIT_PROTOCOL", "version=2") // a server that refuses speaks version 0
	}
	reply := &sshReply{label: t.location, session: session}
	session.Stdin, session.Stderr = bytes.NewReader(request), &reply.stderr
	if reply.stdout, err = session.StdoutPipe(); err == nil {
		err = session.Start("git-upload-pack " + shellQuoted(t.path))
	}
	if err != nil {
		stop()
		return nil, web.Unreachable(ctx, t.location, errors.Join(err, session.Close()))
	}
	return t.web.Watch(ctx, t.location, reply, func() {
		stop()
		if !reply.closed.Load() {
			_ = t.Close() // a stalled server would not answer the end of a session either
		}
	}), nil
}

func (t *sshTransport) dial(ctx context.Context) error {
	target, err := t.target()
	if err != nil {
		return err
	}
	config, err := readSSHConfig(t.options.HomeDir, target.Hostname())
	if err != nil {
		return err
	}
	host := config.hostAndPort(target)
	known, err := t.knownHosts(config)
	if err != nil {
		return err
	}
	signers, closeAgent := t.signers(ctx, config)
	defer closeAgent()
	connection, err := (&net.Dialer{Timeout: t.web.Timeout}).DialContext(ctx, "tcp", host)
	if err != nil {
		return web.Unreachable(ctx, t.location, err)
	}
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	_ = connection.SetDeadline(time.Now().Add(t.web.Timeout))
	login := cmp.Or(target.User.Username(), config.get("User"))
	if me, err := user.Current(); login == "" && err == nil {
		login = me.Username
	}
	secured, channels, requests, err := ssh.NewClientConn(connection, host, &ssh.ClientConfig{
		User: login, Auth: []ssh.AuthMethod{ssh.PublicKeys(signers...)},
		HostKeyCallback: known.HostKeyCallback(), HostKeyAlgorithms: known.HostKeyAlgorithms(host),
	})
	if err != nil {
		return t.refused(ctx, host, err)
	}
	_ = connection.SetDeadline(time.Time{})
	t.client = ssh.NewClient(secured, channels, requests)
	return nil
}

// target reads ssh://user@host/path and user@host:path.
func (t *sshTransport) target() (*url.URL, error) {
	location := t.location
	if !strings.HasPrefix(location, "ssh://") {
		login, path, _ := strings.Cut(location, ":")
		location, t.path = "ssh://"+login, path
	}
	target, err := url.Parse(location)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s is not a valid SSH address", t.location).WithHint("Write it as git@host:owner/repo.git.")
	}
	t.path = cmp.Or(t.path, target.Path)
	if strings.HasPrefix(t.path, "/~") {
		t.path = t.path[1:]
	}
	return target, nil
}

func (t *sshTransport) refused(ctx context.Context, host string, err error) error {
	switch {
	case knownhosts.IsHostKeyChanged(err):
		return fault.New(fault.Auth, "the host key of %s is not the one in known_hosts", host).
			WithHint("Someone may be intercepting the connection. Check the new key with the host's owner before you replace the old one.")
	case knownhosts.IsHostUnknown(err):
		return fault.New(fault.Auth, "%s is not in known_hosts", host).WithHint("Connect to it once with ssh, and check its fingerprint there.")
	case strings.Contains(err.Error(), "unable to authenticate"):
		return fault.New(fault.Auth, "%s accepts none of your SSH keys", t.location).WithHint("Load the right key with ssh-add, or use the HTTPS address.")
	default:
		return web.Unreachable(ctx, t.location, err)
	}
}

func (t *sshTransport) knownHosts(config sshConfig) (*knownhosts.HostKeyDB, error) {
	files := slices.Clone(t.options.KnownHosts)
	if len(files) == 0 {
		files = append(config.paths("UserKnownHostsFile", "known_hosts", "known_hosts2"), "/etc/ssh/ssh_known_hosts")
	}
	known, err := knownhosts.NewDB(slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})...)
	if err != nil {
		return nil, fault.New(fault.Invalid, "cannot read the known SSH hosts: %w", err).WithHint("Correct or delete that line.")
	}
	return known, nil
}

// signers are the agent's keys, then the key files that need no passphrase.
func (t *sshTransport) signers(ctx context.Context, config sshConfig) (signers []ssh.Signer, closeAgent func()) {
	closeAgent = func() {}
	if socket, err := dialAgent(ctx, t.options.Agent); err == nil {
		signers, _ = agent.NewClient(socket).Signers()
		closeAgent = func() { _ = socket.Close() }
	}
	for _, file := range config.paths("IdentityFile", "id_ed25519", "id_ecdsa", "id_rsa") {
		data, _ := os.ReadFile(file)
		if signer, err := ssh.ParsePrivateKey(data); err == nil {
			signers = append(signers, signer)
		}
	}
	return signers, closeAgent
}

func dialAgent(ctx context.Context, path string) (io.ReadWriteCloser, error) {
	if runtime.GOOS == "windows" {
		return os.OpenFile(cmp.Or(path, `\\.\pipe\openssh-ssh-agent`), os.O_RDWR, 0)
	}
	return new(net.Dialer).DialContext(ctx, "unix", path)
}
