package git

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/skillctl/skillctl/hub/internal/web"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

// httpTransport is git's smart HTTP protocol.
type httpTransport struct {
	web     *web.Client
	service web.Service
	url     string
}

func (h *Hub) gitHubTransport(a address.Address, repo string) *httpTransport {
	base := strings.TrimRight(cmp.Or(h.GitHubURL, "https://github.com"), "/")
	t := &httpTransport{web: h.Web, url: base + "/" + repo + ".git", service: web.Service{Name: a.Location, Base: base, TokenVariable: "GITHUB_TOKEN"}}
	if token := strings.TrimSpace(h.GitHubToken); a.Secret != nil {
		t.service.Authorization = web.Basic(a.Secret.User)
	} else if token != "" {
		t.service.Authorization = web.Basic(url.UserPassword("x-access-token", token))
	}
	return t
}

func (h *Hub) httpTransport(a address.Address) *httpTransport {
	t := &httpTransport{web: h.Web, url: a.Location, service: web.Service{Name: a.Location, Base: web.Origin(a.Location)}}
	if a.Secret != nil {
		t.service.Authorization = web.Basic(a.Secret.User)
	}
	return t
}

func (t *httpTransport) Close() error { return nil }

// advertise tries the credentials at hand, then none (a stale token must not hide
// a public repository), then those of git's credential helper.
func (t *httpTransport) advertise(ctx context.Context) (*web.Stream, error) {
	ask := func() (*web.Stream, error) {
		return t.web.Open(ctx, t.service, web.Request{URL: t.url + "/info/refs?service=git-upload-pack", Header: t.header(true)})
	}
	denied := func(err error) bool { return fault.Is(err, fault.Auth) || fault.Is(err, fault.NotFound) }
	hadCredentials := t.service.Authorization != ""
	stream, err := ask()
	first := err
	if hadCredentials && web.Status(err) == http.StatusUnauthorized {
		t.service.Authorization = ""
		stream, err = ask()
	}
	// Git asks its helper after a 401. GitHub may also hide a private repository behind a 404.
	if fault.Is(err, fault.Auth) || denied(err) && t.service.TokenVariable != "" {
		if user := askCredentialHelper(ctx, t.url); user != nil {
			t.service.Authorization, hadCredentials = web.Basic(user), true
			stream, err = ask()
		}
	}
	if denied(err) {
		return nil, t.noAccess(first, hadCredentials)
	} else if err != nil {
		return nil, err
	}
	// A renamed repository redirects, and later requests must go where it led.
	moved := *stream.URL
	moved.RawQuery = ""
	if repo, ok := strings.CutSuffix(moved.String(), "/info/refs"); ok {
		t.url = repo
	}
	return stream, nil
}

func (t *httpTransport) exchange(ctx context.Context, request []byte, version2 bool) (*web.Stream, error) {
	header := t.header(version2)
	header.Set("Content-Type", "application/x-git-upload-pack-request")
	header.Set("Accept", "application/x-git-upload-pack-result")
	return t.web.Open(ctx, t.service, web.Request{URL: t.url + "/git-upload-pack", Header: header, Body: request})
}

// header starts the User-Agent with git/, by which some hosts tell a fetch from a browser.
func (t *httpTransport) header(version2 bool) http.Header {
	header := http.Header{"User-Agent": {"git/2.0 (" + t.web.UserAgent + ")"}}
	if version2 {
		header.Set("Git-Protocol", "version=2")
	}
	return header
}

// hiddenError is a repository that is missing, or private and hidden as if it were.
type hiddenError struct{ error }

func (e hiddenError) Unwrap() error { return e.error }

// AsLostAccess rewords the absence of a repository that is known to have existed.
func AsLostAccess(err error) error {
	if hidden, ok := errors.AsType[hiddenError](err); ok {
		known := fault.From(hidden)
		return fault.New(fault.Auth, "%s", known.Message).WithHint("%s", known.Hint)
	}
	return err
}

func (t *httpTransport) noAccess(err error, hadCredentials bool) error {
	hint := "If it is private, store your credentials with git's credential helper, or use its SSH address."
	if t.service.TokenVariable != "" {
		hint = "If it is private, put a token that can read it in GITHUB_TOKEN or GH_TOKEN, or sign in with git's credential helper."
	}
	switch name := t.service.Name; {
	case fault.Is(err, fault.NotFound):
		return hiddenError{fault.New(fault.NotFound, "%s does not exist, or is private", name).WithHint("%s", hint)}
	case hadCredentials:
		return fault.New(fault.Auth, "%s refused your credentials (HTTP %d)", name, web.Status(err)).WithHint("%s", hint)
	default:
		return fault.New(fault.Auth, "%s asks for credentials: it is private, or does not exist", name).WithHint("%s", hint)
	}
}

// askCredentialHelper gives what git has stored for a URL, if git is installed. It never prompts.
func askCredentialHelper(ctx context.Context, repo string) *url.Userinfo {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	ask := exec.CommandContext(ctx, "git", "-c", "core.askPass=", "-c", "credential.interactive=false", "credential", "fill")
	ask.Env = append(ask.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "GCM_INTERACTIVE=never")
	// At the root, no folder of a cloned project can pass for a repository and name a helper.
	ask.Dir, ask.Stdin, ask.WaitDelay = string(os.PathSeparator), strings.NewReader("url="+repo+"\n\n"), time.Second
	out, err := ask.Output()
	fields := map[string]string{}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		fields[key] = value
	}
	if err != nil || fields["password"] == "" {
		return nil
	}
	return url.UserPassword(fields["username"], fields["password"])
}
