package address

import (
	"net/url"
	"strings"

	"github.com/skillctl/skillctl/internal/secret"
)

// Redact removes whatever may be a credential from text, which need not be a valid URL.
func Redact(text string) string {
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		scheme, rest = "", text
	} else {
		scheme += "://"
	}
	rest, fragment := secret.CutVersion(rest)
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		user := rest[:at]
		if isURL && !strings.Contains(user, "/") || strings.Contains(user, ":") && (isURL || strings.Contains(rest[at:], "/")) {
			rest = rest[at+1:]
		}
	}
	rest, query, _ := strings.Cut(rest, "?")
	return scheme + rest + after("?", secret.PublicQuery(query)) + fragment
}

// isValidOnceRedacted reports whether the fault of a URL lies in the part that messages leave out.
func isValidOnceRedacted(text string) bool {
	u, err := url.Parse(Redact(text))
	return err == nil && u.Hostname() != "" && Redact(text) != text
}
