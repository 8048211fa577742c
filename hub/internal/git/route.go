package git

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
)

// route is how a repository is reached.
type route struct {
	setup   *setup
	service web.Service
	// url is what git would be given, and target what url.*.insteadOf makes of it. Only target may hold a secret.
	url, target string

	// At most one of these is set, once the route is open.
	http *access
	ssh  *systemSSH
	// keptAccount says that the user name in the address is remembered for later commands.
	keptAccount bool
}

func isHTTP(url string) bool {
	return strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}

// isSSH accepts ssh://host/path and host:path. Git reads helper::address as a remote helper's.
func isSSH(url string) bool {
	scheme, rest, hasColon := strings.Cut(url, ":")
	if strings.HasPrefix(rest, "//") {
		return scheme == "ssh" || scheme == "git+ssh" || scheme == "ssh+git"
	}
	return hasColon && !strings.HasPrefix(rest, ":") && !strings.Contains(scheme, "/")
}

// serverAt gives the server that a repository's URL leads to. All that only a remote helper can read count as one.
func serverAt(location string) *web.Host {
	if target, err := parseSSHTarget("", location); err == nil && isSSH(location) {
		return web.HostAt(target.host, cmp.Or(target.port, "22"))
	}
	if u, err := url.Parse(location); err == nil {
		return web.HostOf(u)
	}
	return web.HostAt("", "")
}

func (h *Hub) gitHubBase() string {
	return strings.TrimRight(cmp.Or(h.GitHubURL, "https://github.com"), "/")
}

func (h *Hub) route(ctx context.Context, a address.Address) (*route, error) {
	if _, isLocal := a.LocalPath(); isLocal {
		return &route{service: web.Service{Name: a.Location}, url: a.Location, target: a.Location}, nil
	}
	if err := h.Web.CheckOnline(a.Location); err != nil {
		return nil, err
	}
	s, err := h.setup(ctx)
	if err != nil {
		return nil, err
	}
	r := &route{setup: s, url: a.Location}
	if repo, ok := a.GitHubRepo(); ok && (h.GitHubURL != "" || strings.HasPrefix(a.Location, address.GitHubHost)) {
		r.url = h.gitHubBase() + "/" + repo + ".git"
	}
	// A mirror's URL may hold a login, which must stay off git's command line.
	withLogin := r.url
	if isHTTP(r.url) {
		r.url = web.WithoutLogin(r.url)
	}
	r.target = s.rewrite(ctx, r.url)
	r.service = web.Service{Name: a.Location, Base: web.Origin(r.target)}
	if _, ok := a.GitHubRepo(); ok && strings.HasPrefix(web.WithoutLogin(r.target), web.WithoutLogin(h.gitHubBase())+"/") {
		r.service.Base, r.service.TokenVariable = h.gitHubBase(), "GITHUB_TOKEN"
	}
	if isHTTP(r.target) {
		r.http = h.newAccess(ctx, r, a, withLogin)
	}
	return r, nil
}

func (h *Hub) newAccess(ctx context.Context, r *route, a address.Address, withLogin string) *access {
	http := &access{
		web: h.Web, setup: r.setup, service: r.service, url: r.url, target: r.target, accounts: h.accountFile(a.Location),
		carried: r.target != r.url || r.setup.shapesHTTP(ctx, r.url),
	}
	// A login is for the server that the address names, and not for one that git is told to ask instead.
	if web.Origin(r.target) == web.Origin(r.url) {
		http.given, http.account = typedLogin(a.Secret)
	}
	if http.given == nil && http.isGitHub() {
		http.given = cmp.Or(tokenLogin(h.GitHubToken, "the token in GITHUB_TOKEN or GH_TOKEN"), loginIn(withLogin))
	}
	if a.Secret == nil {
		http.account = http.accounts.read()
	}
	return http
}

// IsSetUpFor reports whether the user's git settings decide how a URL is reached.
func (h *Hub) IsSetUpFor(ctx context.Context, a address.Address) bool {
	r, err := h.route(ctx, a)
	return err == nil && (r.http == nil || r.http.carried)
}

// open picks the lightest backend that gets where git would get.
func (h *Hub) open(ctx context.Context, r *route, wantsRefs bool) (backend, error) {
	if path, ok := localPath(r.target); ok {
		if err := h.checkSelfContained(withGitSuffix(path)); err != nil {
			return nil, err
		}
		return openDisk(path)
	}
	switch {
	case r.http != nil:
		objects, err := r.http.openRemote(ctx, wantsRefs)
		if errors.Is(err, errOnlyGit) {
			return h.openWithGit(ctx, r, r.http.programs())
		}
		r.keptAccount = err == nil && r.http.rememberAccount()
		return objects, err
	case isSSH(r.target):
		return h.openSSH(ctx, r)
	}
	return h.openWithGit(ctx, r, r.setup.programs)
}

// localPath reads a file URL, or the path that url.*.insteadOf may give.
func localPath(url string) (string, bool) {
	if filepath.IsAbs(url) {
		return url, true
	}
	return address.Address{Kind: address.Git, Location: url}.LocalPath()
}

func (h *Hub) openSSH(ctx context.Context, r *route) (backend, error) {
	label := r.service.Name
	target, err := parseSSHTarget(label, r.target)
	if err != nil {
		return nil, err
	}
	program, found := r.setup.sshProgram()
	if !found {
		return openRemote(ctx, label, &sshTransport{web: h.Web, host: serverAt(r.target), options: h.SSH, location: r.target})
	}
	ssh := h.newSystemSSH(ctx, r, target, program)
	if !ssh.isOpenSSH(ctx, r.setup) {
		return h.openWithGit(ctx, r, ssh.run)
	}
	r.ssh = ssh
	server, err := openRemote(ctx, label, ssh.transport())
	if err != nil {
		return nil, err
	}
	// In version 0 each download is a new login, which would ask for the passphrase again.
	server.wholeCommits = !server.version2 && ssh.asked.Load()
	return server, nil
}

func (h *Hub) openWithGit(ctx context.Context, r *route, run programs) (backend, error) {
	if r.setup.git == "" {
		return nil, fault.New(fault.Invalid, "%s can be read only with git, which is not installed", r.service.Name).WithHint("Install git, or use another address of the repository.")
	}
	s, err := newScratch(ctx, h.Web, r, run)
	if err != nil {
		return nil, err
	}
	return openClone(ctx, s, r.target)
}
