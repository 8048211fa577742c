package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/internal/web"
)

// login is a credential for one server.
type login struct {
	user *url.Userinfo
	// from names it in messages, and holds no secret.
	from string
}

// storedLogin asks git's credential helpers for what they have. account may be empty.
func (s *setup) storedLogin(ctx context.Context, location, account string) *login {
	u, err := url.Parse(location)
	if err != nil || !s.has("credential.") {
		return nil
	}
	// The location may be a repository's word. It is written anew, since a line break in it could ask about another server.
	server := url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	request := "url=" + server.String() + "\n"
	if account != "" {
		request += "username=" + account + "\n"
	}
	s.helperRuns <- struct{}{}
	defer func() { <-s.helperRuns }()
	helpersOnly := s.with("GIT_ASKPASS=")
	answer, _ := helpersOnly.output(ctx, request+"\n", s.git, "-c", "credential.interactive=false", "credential", "fill")
	fields := map[string]string{}
	for line := range strings.Lines(answer) {
		key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		fields[key] = value
	}
	if fields["password"] == "" {
		return nil
	}
	found := &login{user: url.UserPassword(fields["username"], fields["password"]), from: "the login that git has stored"}
	// With this password, the user's name is the token. A name from the address may be one too.
	if account == "" && isAccountName(fields["username"]) && fields["password"] != "x-oauth-basic" {
		found.from += " for " + fields["username"]
	}
	return found
}

// ghLogin asks GitHub's command line for the token of `gh auth login`.
func (s *setup) ghLogin(ctx context.Context, host string) *login {
	gh, run := s.find("gh"), s.without("GH_TOKEN", "GITHUB_TOKEN")
	if gh == "" {
		return nil
	}
	// gh gives these out for any host that it is asked about.
	if !strings.EqualFold(s.getenv("GH_HOST"), host) {
		run = run.without("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
	}
	found, _ := s.ghLogins.Do(ctx, host, func() (*login, error) {
		token, _ := run.output(ctx, "", gh, "auth", "token", "--hostname", host)
		return tokenLogin(token, "the token of `gh auth login`"), ctx.Err()
	})
	return found
}

// loginIn is the login in a URL that the user's settings give, as for a mirror.
func loginIn(location string) *login {
	u, err := url.Parse(location)
	if err != nil || u.User == nil {
		return nil
	}
	return &login{user: u.User, from: "the login in the mirror's URL"}
}

func tokenLogin(token, from string) *login {
	token = strings.TrimSpace(token)
	if token == "" {
		return nil
	}
	return &login{user: url.UserPassword("x-access-token", token), from: from}
}

// loginHelper is a credential helper that answers from the environment.
const loginHelper = `!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$SKILLCTL_GIT_USER" "$SKILLCTL_GIT_PASSWORD"; }; f`

// offering makes git answer a 401 from origin, and from no other server, with a login.
// The user's own helpers are switched off, or git would store the login in them.
func (p programs) offering(origin string, user *url.Userinfo) programs {
	password, _ := user.Password()
	return p.with("SKILLCTL_GIT_USER="+user.Username(), "SKILLCTL_GIT_PASSWORD="+password).
		withSettings(setting{"credential.helper", ""}, setting{"credential." + origin + ".helper", loginHelper})
}

// sending makes git send a login unasked. Git would send it on to wherever a redirect leads, so it follows none.
func (p programs) sending(origin string, user *url.Userinfo) programs {
	return p.withSettings(setting{"http." + origin + ".extraHeader", "Authorization: " + web.Basic(user)}, setting{"http." + origin + ".followRedirects", "false"})
}

// isAccountName tells the "work" of https://work@host from a token in the same place, as far as its looks can.
func isAccountName(user string) bool {
	isToken := secret.InText(user, func(string) string { return "" }) != user
	return user != "" && (len(user) < 20 || strings.Contains(user, "@")) && !isToken && user == web.Excerpt(user)
}

// accountFile remembers, on this machine only, which of the user's accounts reads a
// repository. A manifest is shared with people who have other accounts.
type accountFile string

func (h *Hub) accountFile(location string) accountFile {
	if h.CacheDir == "" {
		return ""
	}
	return accountFile(filepath.Join(h.CacheDir, fmt.Sprintf("account-%.16x", sha256.Sum256([]byte(location)))))
}

func (f accountFile) read() string {
	if account, _ := os.ReadFile(string(f)); isAccountName(string(account)) {
		return string(account)
	}
	return ""
}

func (f accountFile) write(account string) bool {
	return f != "" && atomicfile.WriteFile(string(f), []byte(account), 0o600) == nil
}

// typedLogin is the login in an address, and the account that it may name instead of a token.
func typedLogin(typed *url.URL) (given *login, account string) {
	if typed == nil || typed.User == nil {
		return nil, ""
	}
	if _, hasPassword := typed.User.Password(); !hasPassword && isAccountName(typed.User.Username()) {
		account = typed.User.Username()
	}
	return &login{user: typed.User, from: "the login in the address"}, account
}

// StoredLogin is what git's credential helpers have for a server, which need not be git's. It may be nil.
func (h *Hub) StoredLogin(ctx context.Context, origin string) *url.Userinfo {
	s, err := h.setup(ctx)
	if err != nil {
		return nil
	}
	if found := s.storedLogin(ctx, origin, ""); found != nil {
		return found.user
	}
	return nil
}
