package site

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/bgentry/go-netrc/netrc"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/web"
)

// login is a stored credential for a private site.
type login struct {
	authorization string
	// from names it in messages.
	from string
}

// signedIn asks for a location. If the site wants a login and the address has none, it asks
// again with each that the user has stored for that site.
func signedIn[T any](ctx context.Context, h *Hub, service web.Service, location string, ask func(web.Service) (T, error)) (T, error) {
	if service.Authorization != "" || service.Base != web.Origin(location) {
		return ask(service)
	}
	if accepted, ok := h.accepted.Load(service.Base); ok {
		service.Authorization = accepted.(string)
	}
	reply, err := ask(service)
	if web.Status(err) != http.StatusUnauthorized {
		return reply, err
	}
	stored, lookupErr := h.logins.Do(ctx, service.Base, func() ([]login, error) { return h.storedLogins(ctx, service.Base) })
	var refused []string
	for _, l := range stored {
		service.Authorization = l.authorization
		reply, err = ask(service)
		if web.Status(err) != http.StatusUnauthorized {
			h.accepted.Store(service.Base, l.authorization)
			return reply, err
		}
		refused = append(refused, l.from)
	}
	switch {
	case lookupErr != nil:
		return reply, fault.From(err).WithHint("A login could not be looked up: %v", lookupErr)
	case refused != nil:
		return reply, fault.From(err).WithHint("It refused the login in %s; store one that has access.", strings.Join(refused, " and in "))
	}
	return reply, fault.From(err).WithHint("Store a login for %s in git's credential helper, or, for HTTPS, in ~/.netrc.", service.Base)
}

func (h *Hub) storedLogins(ctx context.Context, origin string) (found []login, err error) {
	if user := h.GitLogin(ctx, origin); user != nil {
		found = append(found, login{web.Basic(user), "git's credential helper"})
	}
	site, err := url.Parse(origin)
	if err != nil {
		return found, err
	}
	// A .netrc names no scheme, and a project's files could name http:// to have the password sent in the clear.
	isLoopback := site.Hostname() == "localhost" || net.ParseIP(site.Hostname()).IsLoopback()
	if h.HomeDir == "" || site.Scheme != "https" && !isLoopback {
		return found, ctx.Err()
	}
	for _, name := range []string{".netrc", "_netrc"} {
		user, err := netrcLogin(filepath.Join(h.HomeDir, name), site.Hostname())
		if err != nil {
			return found, err
		}
		if user != nil {
			found = append(found, login{web.Basic(user), "~/" + name})
		}
	}
	return found, ctx.Err()
}

// netrcLogin passes over a `default` entry, which would go to any site that a project names.
func netrcLogin(path, host string) (*url.Userinfo, error) {
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, fault.Disk("read", path, err)
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	file, err := netrc.Parse(strings.NewReader(text))
	if err != nil { // its message may quote a password
		return nil, fault.New(fault.Invalid, "%s is not made of `machine HOST login NAME password WORD`", path)
	}
	machine := file.FindMachine(host)
	if machine == nil || machine.IsDefault() {
		return nil, nil
	}
	return url.UserPassword(machine.Login, machine.Password), nil
}
