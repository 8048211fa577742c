package git

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// way is one attempt to be let in over HTTP.
type way struct {
	// login is nil for none, which leaves git to its own credentials.
	login *login
	byGit bool
	// unasked makes git send the login at once, to a server that does not answer 401.
	unasked bool
}

// nextWay gives a way that may get past a refusal, or nil. The first refusal is nil.
type nextWay func(ctx context.Context, refusal error) *way

// access is the transport for a repository over HTTP. Whenever the server refuses a
// request, the first or a later one, it goes on to the next way in.
type access struct {
	web     *web.Client
	setup   *setup
	service web.Service
	// url is what git is given, and target what its settings make of that. Only target may hold a secret.
	url, target string
	// carried says that the user's settings apply, so that every request must go through git.
	carried bool
	// given is the login in the address, or else the token for GitHub.
	given    *login
	account  string
	accounts accountFile

	mu      sync.Mutex
	untried []nextWay
	way     way
	current transport
	// cause is the refusal that is reported if no way works, and refused the logins that were tried.
	cause   error
	refused []string
	// isPublic says that the server once answered with no login.
	isPublic bool
}

func (a *access) isGitHub() bool { return a.service.TokenVariable != "" }

func (a *access) ways() []nextWay {
	if a.carried {
		return []nextWay{a.withGiven, a.withGivenUnasked, a.gitOnItsOwn, a.withStored, a.withGh}
	}
	return []nextWay{a.withGiven, a.anonymously, a.withStored, a.withGh, a.gitOnItsOwn}
}

// wantsLogin reports whether a login may get past a refusal. GitHub hides a private repository behind a 404.
func (a *access) wantsLogin(refusal error) bool {
	return fault.Is(refusal, fault.Auth) || fault.Is(refusal, fault.RateLimited) || a.isGitHub() && fault.Is(refusal, fault.NotFound)
}

func (a *access) wayWith(found *login, refusal error) *way {
	if found == nil {
		return nil
	}
	return &way{login: found, byGit: a.carried, unasked: refusal != nil && !fault.Is(refusal, fault.Auth)}
}

func (a *access) withGiven(context.Context, error) *way { return a.wayWith(a.given, nil) }

func (a *access) withGivenUnasked(_ context.Context, refusal error) *way {
	if !a.wantsLogin(refusal) || fault.Is(refusal, fault.Auth) {
		return nil
	}
	return a.wayWith(a.given, refusal)
}

// anonymously also follows a refused token, which must not hide a public repository.
func (a *access) anonymously(_ context.Context, refusal error) *way {
	if refusal != nil && web.Status(refusal) != http.StatusUnauthorized {
		return nil
	}
	return &way{}
}

func (a *access) withStored(ctx context.Context, refusal error) *way {
	gitTriedIt := a.carried && fault.Is(refusal, fault.Auth)
	if !a.wantsLogin(refusal) || gitTriedIt {
		return nil
	}
	return a.wayWith(a.setup.storedLogin(ctx, a.target, a.account), refusal)
}

// ghHost is the name that gh knows the server by, or "" where no token may go.
func (a *access) ghHost() string {
	if a.isGitHub() {
		return "github.com"
	}
	if host, isHTTPS := strings.CutPrefix(web.Origin(a.target), "https://"); isHTTPS {
		return host
	}
	return ""
}

func (a *access) withGh(ctx context.Context, refusal error) *way {
	if !a.wantsLogin(refusal) || a.ghHost() == "" {
		return nil
	}
	return a.wayWith(a.setup.ghLogin(ctx, a.ghHost()), refusal)
}

// gitOnItsOwn has what our client lacks: .netrc, GIT_ASKPASS, Kerberos, a login for
// the host that a redirect leads to, and perhaps other trusted certificates.
func (a *access) gitOnItsOwn(_ context.Context, refusal error) *way {
	mayHelp := refusal == nil || fault.Is(refusal, fault.Auth) || web.IsTLS(refusal) && !a.carried
	if a.setup.git == "" || !mayHelp {
		return nil
	}
	return &way{byGit: true}
}

// programs runs git as the current way needs it.
func (a *access) programs() programs {
	origin := web.Origin(a.target)
	switch login := a.way.login; {
	case login != nil && a.way.unasked:
		return a.setup.sending(origin, login.user)
	case login != nil:
		return a.setup.offering(origin, login.user)
	case a.account != "":
		return a.setup.withSettings(setting{"credential." + origin + ".username", a.account})
	}
	return a.setup.programs
}

func (a *access) open(w way) transport {
	a.way = w
	service := a.service
	if w.login != nil {
		service.Authorization = web.Basic(w.login.user)
	}
	if w.byGit {
		return carriedByGit(a.web, serverAt(a.target), a.programs(), a.setup.git, service, a.url)
	}
	return &httpTransport{web: a.web, service: service, url: a.url}
}

func (a *access) advertise(ctx context.Context) (*web.Stream, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.untried = a.ways()
	return a.advance(ctx, nil)
}

// advance tries the ways that are left until the server answers one.
func (a *access) advance(ctx context.Context, refusal error) (*web.Stream, error) {
	for len(a.untried) > 0 {
		next := a.untried[0](ctx, refusal)
		a.untried = a.untried[1:]
		if next == nil {
			continue
		}
		opened := a.open(*next)
		stream, err := opened.advertise(ctx)
		switch {
		case err == nil:
			a.current, a.isPublic = opened, a.isPublic || next.login == nil
			return stream, nil
		case next.unasked && web.Status(err)/100 == 3:
			continue // such a way follows no redirect
		case !isRefusal(err):
			return nil, err
		}
		refusal = err
		a.note(refusal)
	}
	return nil, a.noAccess()
}

func isRefusal(err error) bool {
	return fault.Is(err, fault.Auth) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.RateLimited) || web.IsTLS(err)
}

func (a *access) note(refusal error) {
	// The first refusal stands, unless a later way got further.
	passedTLS := web.IsTLS(a.cause) && !web.IsTLS(refusal)
	signedIn := a.way.login != nil && fault.Is(refusal, fault.NotFound)
	if a.cause == nil || passedTLS || signedIn {
		a.cause = refusal
	}
	from := ""
	if a.way.login != nil {
		from = a.way.login.from
	} else if _, ok := errors.AsType[loginRefusedError](refusal); ok && len(a.refused) == 0 {
		from = "the login that git has"
	}
	if from != "" && !slices.Contains(a.refused, from) {
		a.refused = append(a.refused, from)
	}
}

func (a *access) exchange(ctx context.Context, request []byte, version2 bool) (*web.Stream, error) {
	for {
		a.mu.Lock()
		used := a.current
		a.mu.Unlock()
		if used == nil {
			return nil, a.noAccess()
		}
		stream, err := used.exchange(ctx, request, version2)
		if !fault.Is(err, fault.Auth) && !fault.Is(err, fault.RateLimited) {
			return stream, err
		}
		if err := a.replace(ctx, used, err); err != nil {
			return nil, err
		}
	}
}

// replace gives up a transport that was refused, unless another exchange has done so already.
func (a *access) replace(ctx context.Context, used transport, refusal error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.current != used {
		return nil
	}
	_ = used.Close()
	a.current, a.cause = nil, refusal
	a.note(refusal)
	stream, err := a.advance(ctx, refusal)
	if errors.Is(err, errOnlyGit) {
		return a.noAccess()
	} else if err != nil {
		return err
	}
	defer stream.Close()
	return newPackets(ctx, a.service.Name, stream).lines(func(string) {})
}

func (a *access) currentLogin() *login {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.way.login
}

func (a *access) currentPrograms() programs {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.programs()
}

// finalURL is the repository's URL after any redirect that our own client saw. It may hold a secret.
func (a *access) finalURL() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if own, ok := a.current.(*httpTransport); ok {
		return own.url
	}
	return a.target
}

func (a *access) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.current == nil {
		return nil
	}
	return a.current.Close()
}

// rememberAccount keeps the account in the address for later commands, once git's password for it has worked.
func (a *access) rememberAccount() bool {
	wasTyped := a.account != "" && a.given != nil
	if !wasTyped || a.way.login == a.given { // in the second case it may be a token after all
		return false
	}
	usedAccount := a.way.byGit // git on its own is told the account
	if a.way.login != nil {
		usedAccount = a.way.login.user.Username() == a.account
	}
	return usedAccount && a.accounts.write(a.account)
}
