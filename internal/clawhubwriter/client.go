// Package clawhubwriter is the side of ClawHub's API that needs an account: logging in,
// publishing and yanking. The reading side is in hub.
package clawhubwriter

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

const hubName = "ClawHub"

// Client speaks to one registry.
type Client struct {
	Web *web.Client
	// Registry is the base URL of the API, and Site that of the pages.
	Registry, Site string
	Token          string
	// TokenVariable is set if the token comes from that variable, and not from a login.
	TokenVariable string
}

// Ref names a skill.
type Ref struct{ Owner, Slug string }

func (r Ref) String() string { return r.Owner + "/" + r.Slug }

func (r Ref) versionPath(version string) string {
	return "/api/v1/skills/" + url.PathEscape(r.Slug) + "/versions/" + url.PathEscape(version)
}

func (c *Client) service() web.Service {
	return web.Service{Name: hubName, Base: c.Registry, Authorization: web.Bearer(c.Token)}
}

// send asks with a JSON body. request has all else.
func send[Answer, Body any](ctx context.Context, c *Client, request web.Request, body Body) (answer Answer, err error) {
	request.Header = http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}}
	request.Body, err = json.Marshal(body)
	if err != nil {
		return answer, err
	}
	return web.AskJSON[Answer](ctx, c.Web, c.service(), request)
}

// explain adds what to do to ClawHub's refusals. Most are a 400 that only its text tells apart.
func (c *Client) explain(err error, subject string) error {
	refusal, ok := errors.AsType[*web.StatusError](err)
	if !ok || fault.Is(err, fault.RateLimited) || fault.Is(err, fault.Network) {
		return err
	}
	refused := func(code fault.Code, hint string) error {
		if refusal.Said == "" {
			return fault.New(code, "ClawHub refused %s: %s", subject, http.StatusText(refusal.Status)).WithHint("%s", hint)
		}
		return fault.New(code, "ClawHub refused %s: %s", subject, refusal.Said).WithHint("%s", hint)
	}
	says := func(text string) bool { return strings.Contains(strings.ToLower(refusal.Said), text) }
	switch {
	case refusal.Status == http.StatusUnauthorized && c.TokenVariable != "":
		return refused(fault.Auth, "Put a valid token in "+c.TokenVariable+", or unset it and run `skillctl login`.")
	case refusal.Status == http.StatusUnauthorized:
		return refused(fault.Auth, "The login has expired or was revoked; run `skillctl login` again.")
	case refusal.Status == http.StatusForbidden, says("publish access"), says(`publisher "@`):
		return refused(fault.Auth, "Check the owner, and with `skillctl whoami` the account that you are using.")
	case refusal.Status == http.StatusRequestEntityTooLarge, says("exceeds"):
		return refused(fault.Invalid, tooLargeHint)
	case says("already exists"):
		return refused(fault.Conflict, repeatedHint)
	case says("slug") && (says("taken") || says("reserved") || says("protected") || says("locked") || says("redirects")):
		return refused(fault.NameTaken, "Give the skill another `name` in its SKILL.md. If the name is an organization's that you belong to, add --owner.")
	case says("rate limit"):
		return refused(fault.RateLimited, "Run the command again later; what is published already is passed over.")
	case says("replacement version"):
		return refused(fault.Conflict, "Publish a fixed version first, then yank this one.")
	case refusal.Status == http.StatusNotFound, refusal.Status == http.StatusGone:
		return refused(fault.NotFound, "Check the owner, the name and the version, and CLAWHUB_REGISTRY if you have set it.")
	}
	return refused(fault.Invalid, "Correct that, then run the command again.")
}

const (
	tooLargeHint = "ClawHub takes 10 MiB a file and 50 MiB a skill. List what it does not need in .clawhubignore, or use `skillctl publish --site DIR`."
	repeatedHint = "A version is never replaced, even one that is yanked or still under review. Name a higher one with --version."
)
