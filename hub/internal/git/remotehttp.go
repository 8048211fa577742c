package git

import (
	"context"
	"errors"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// errOnlyGit says that only git's own fetch can read a server.
var errOnlyGit = errors.New("the server needs git's own fetch")

// loginRefusedError is a 401 after git has found a login and sent it.
type loginRefusedError struct{ error }

func (e loginRefusedError) Unwrap() error { return e.error }

// carriedByGit sends our requests through git's HTTP helper (gitremote-helpers(7)),
// which applies all of the user's settings. The helper rewrites the URL itself, so a
// token in url.*.insteadOf stays off the command line.
func carriedByGit(client *web.Client, host *web.Host, run programs, git string, service web.Service, url string) *sessionTransport {
	connect := func(ctx context.Context) (*session, error) {
		s, err := startSession(service.Name,
			func(lifetime context.Context) *exec.Cmd { return run.silent(lifetime, git, "remote-http", url) },
			func(_ int, said string) error { return gitFailure(service, said) })
		if err != nil {
			return nil, err
		}
		defer client.Waiting(service.Name).Stop()
		if err := s.ask(ctx, []byte("stateless-connect git-upload-pack\n"), client.Timeout); err != nil {
			return nil, err
		}
		// An empty line agrees. "fallback" stands for a server without version 2 of the protocol.
		if answer, _ := s.out.ReadByte(); answer != '\n' {
			s.stop()
			return nil, errOnlyGit
		}
		return s, nil
	}
	return &sessionTransport{web: client, host: host, service: service, connect: connect}
}

// gitFailure words git's error output as the HTTP client would have worded the same failure.
func gitFailure(service web.Service, output string) error {
	reason, serverSaid := complaint(output)
	status := regexp.MustCompile(`(?:returned error:|; HTTP) (\d{3})`).FindStringSubmatch(reason)
	mentions := func(texts ...string) bool { return containsAny(strings.ToLower(reason), texts...) }
	switch {
	case mentions("authentication failed"):
		return loginRefusedError{web.Refusal(service, http.StatusUnauthorized, serverSaid)}
	case mentions("could not read username", "could not read password", "unable to get password"):
		return web.Refusal(service, http.StatusUnauthorized, serverSaid)
	case mentions("repository ") && mentions("not found"), mentions("[404]"):
		return web.Refusal(service, http.StatusNotFound, serverSaid)
	case status != nil && status[1] >= "300":
		code, _ := strconv.Atoi(status[1])
		return web.Refusal(service, code, serverSaid)
	case mentions("ca cert (path", "error setting certificate", "client certificate", "local ssl certificate", "certificate required"):
		return fault.New(fault.Network, "git lacks a certificate file that it needs for %s: %s", service.Name, reason).
			WithHint("Check the files that git's http.sslCAInfo, http.sslCert and http.sslKey name, and any GIT_SSL_* variable.")
	case mentions("certificate"):
		return web.BadCertificateForGit(service.Name, errors.New(reason))
	case mentions("is this a git repository", "unable to update url base"):
		return web.Garbled(service.Name, "that of a git server")
	case reason == "":
		return web.Empty(service.Name)
	}
	return fault.New(fault.Network, "git cannot reach %s: %s", service.Name, reason).
		WithHint("Check your connection, and git's proxy and url settings: `git ls-remote` must work with this address.")
}

// complaint picks git's own reason, and the server's words, from git's error output.
// Each URL is cut down to its host, since the rest may hold a token.
func complaint(output string) (reason, serverSaid string) {
	output = regexp.MustCompile(`(\w+://)(?:[^\s'/]*@)?([^\s'/]*)[^\s']*`).ReplaceAllString(output, "$1$2")
	for line := range strings.Lines(output) {
		switch kind, text, _ := strings.Cut(line, ": "); kind {
		case "fatal", "error":
			reason += text
		case "Error downloading object": // Git LFS repeats itself before it comes to the cause
			_, cause, _ := strings.Cut(text[max(0, strings.LastIndex(text, "): ")):], ": ")
			reason += cause
		case "remote":
			serverSaid += text
		}
	}
	return web.Excerpt(reason), serverSaid
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
