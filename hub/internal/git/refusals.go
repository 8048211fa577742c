package git

import (
	"errors"
	"net/http"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/web"
)

// noAccess says why no way was let in.
func (a *access) noAccess() error {
	name, tried := a.service.Name, strings.Join(a.refused, ", and ")
	signIn := "store your credentials with git's credential helper, or use its SSH address."
	if a.isGitHub() {
		signIn = "put a token that can read it in GITHUB_TOKEN or GH_TOKEN, or sign in with `gh auth login` or git's credential helper."
	}
	switch status := web.Status(a.cause); {
	case fault.Is(a.cause, fault.NotFound) && tried != "":
		return hiddenError{fault.New(fault.NotFound, "%s does not exist, or is private and closed to %s", name, tried).WithHint("If it is private, %s", signIn)}
	case fault.Is(a.cause, fault.NotFound):
		return hiddenError{fault.New(fault.NotFound, "%s does not exist, or is private", name).WithHint("If it is private, %s", signIn)}
	case !fault.Is(a.cause, fault.Auth), status == http.StatusProxyAuthRequired:
		return a.cause
	case a.isPublic && status == http.StatusUnauthorized:
		return fault.New(fault.RateLimited, "%s is limiting anonymous requests: it answered the first, and wants a login for the download", name).
			WithHint("Try again later, or %s", signIn)
	case tried == "" && status == http.StatusUnauthorized:
		return fault.New(fault.Auth, "%s asks for credentials: it is private, or does not exist", name).WithHint("If it is private, %s", signIn)
	case tried == "":
		return fault.From(a.cause).WithHint("If it is private, %s", signIn)
	default:
		return fault.New(fault.Auth, "%s refused your credentials (HTTP %d): %s", name, status, tried).WithHint("If it is private, %s", signIn)
	}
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
