// Package access decides what the sender of an HTTP request may do, and logs what was read.
package access

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/internal/secret"
	"github.com/skillctl/skillctl/internal/web"
)

// Level is how much a caller may do.
type Level string

// A caller with Read gets only what is marked as reading.
const (
	None Level = ""
	Read Level = "read"
	Full Level = "full"
)

// Rules say who gets which level.
type Rules struct {
	// Token gives Full, and ReadToken gives Read. With neither, no token is asked for.
	Token, ReadToken string
	// ReadOnly lowers Full to Read.
	ReadOnly bool
}

// HasToken reports whether callers must send a token.
func (rules Rules) HasToken() bool { return rules.Token != "" || rules.ReadToken != "" }

// IsReadOnly reports whether no caller can get more than Read.
func (rules Rules) IsReadOnly() bool {
	return rules.ReadOnly || rules.Token == "" && rules.ReadToken != ""
}

// Check refuses a read token that would give more than it says.
func (rules Rules) Check() error {
	if rules.ReadToken != "" && rules.ReadToken == rules.Token {
		return fault.New(fault.Usage, "SKILLCTL_READ_TOKEN is the same as SKILLCTL_API_TOKEN, which can change things").
			WithHint("Give each its own long random value, or unset SKILLCTL_API_TOKEN.")
	}
	return nil
}

// Of is the level of a request's bearer token.
func (rules Rules) Of(r *http.Request) Level { return rules.of(r.Header.Get("Authorization")) }

// OfLogin is Of for a route that also takes the token as the password, or the only word, of a login.
// That is how a URL, a .netrc and git's credential helpers carry one.
func (rules Rules) OfLogin(r *http.Request) Level {
	user, password, isLogin := r.BasicAuth()
	if !isLogin {
		return rules.Of(r)
	}
	return rules.of("Bearer " + cmp.Or(password, user))
}

func (rules Rules) of(authorization string) Level {
	isOwner := !rules.HasToken() || secret.IsBearer(authorization, rules.Token)
	switch {
	case isOwner && !rules.ReadOnly:
		return Full
	case isOwner, secret.IsBearer(authorization, rules.ReadToken):
		return Read
	}
	return None
}

// MissingToken is the answer to a caller whose level is None.
func MissingToken() *fault.Error {
	return fault.New(fault.Auth, web.WrongToken).
		WithHint("Send `Authorization: Bearer` and the value of SKILLCTL_API_TOKEN or SKILLCTL_READ_TOKEN.")
}

type caller struct {
	level   Level
	address string
}

type callerKey struct{}

// Admitted is the request with its caller noted, for LogRead.
func Admitted(r *http.Request, level Level) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, caller{level, r.RemoteAddr}))
}

// LogRead records that a skill, or one file of it, was given out through via.
func LogRead(ctx context.Context, log *slog.Logger, via, skill, file string) {
	const mostChars = 200
	fields := []slog.Attr{slog.String("skill", prompt.Line(skill, mostChars)), slog.String("via", via)}
	if file != "" {
		fields = append(fields, slog.String("file", prompt.Line(file, mostChars)))
	}
	if who, ok := ctx.Value(callerKey{}).(caller); ok {
		fields = append(fields, slog.String("access", string(who.level)), slog.String("client", who.address))
	}
	log.LogAttrs(ctx, slog.LevelInfo, "read", fields...)
}

// IsReader reports whether a request was admitted only to read.
func IsReader(ctx context.Context) bool {
	who, _ := ctx.Value(callerKey{}).(caller)
	return who.level == Read
}
