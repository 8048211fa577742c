package secret

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Strip is a skill's address without the user, password or token in it. It works
// on the text, since a password with a stray symbol does not parse.
func Strip(address string) string {
	if !strings.ContainsAny(address, "@?") {
		return address
	}
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		// Of the forms with no scheme, only user:password@host/… holds one.
		authority, _, hasPath := strings.Cut(address, "/")
		if at := strings.LastIndexByte(authority, '@'); hasPath && at > 0 && strings.Contains(authority[:at], ":") && !strings.HasPrefix(address, "clawhub:") {
			return address[at+1:]
		}
		return address
	}
	if user := userOf(rest); user != "" {
		rest = rest[len(user):]
		login, _, _ := strings.Cut(strings.TrimSuffix(user, "@"), ":")
		if strings.HasSuffix(scheme, "ssh") {
			rest = login + "@" + rest
		}
	}
	rest, fragment, hasFragment := strings.Cut(rest, "#")
	if path, query, ok := strings.Cut(rest, "?"); ok {
		rest = path
		if public := PublicQuery(query); public != "" {
			rest += "?" + public
		}
	}
	if hasFragment {
		rest += "#" + fragment
	}
	return scheme + "://" + rest
}

// PublicQuery is a URL's query without the parameters that may hold a credential, such as those of a signed link.
func PublicQuery(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isSecretParameter), "&")
}

func isSecretParameter(parameter string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	name = strings.ToLower(name)
	endings := []string{"token", "key", "sig", "signature", "secret", "pass", "password", "auth", "authorization", "credential", "jwt"}
	endsLikeOne := slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	return endsLikeOne || Named(name) || shaped(value) || strings.HasPrefix(name, "x-amz-") || strings.HasPrefix(name, "x-goog-")
}

// userOf is what stands between a URL's scheme and its host, with the @.
func userOf(rest string) string {
	rest, _ = CutVersion(rest)
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return rest[:at+1]
	}
	if _, port, _ := strings.Cut(authority, ":"); strings.Trim(port, "0123456789") != "" && authority[0] != '[' {
		return rest[:strings.IndexByte(rest, '@')+1] // no port, but a password with a slash in it
	}
	return ""
}

// CutVersion takes the #name@version from the end of a URL that has lost its scheme. With a
// host in place of the version, the # would be part of a password.
func CutVersion(rest string) (before, fragment string) {
	start := strings.LastIndexByte(rest, '#')
	_, version, _ := strings.Cut(rest[start+1:], "@")
	if start < 0 || version == "" {
		return rest, ""
	}
	if _, err := semver.NewConstraint(version); err != nil && version != "latest" && !strings.ContainsAny(version[:1], "^~<>=") {
		return rest, ""
	}
	return rest[:start], rest[start:]
}

// StripText applies Strip to each address in a text.
func StripText(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line, "@?") {
			for word := range strings.FieldsSeq(line) {
				address := strings.Trim(word, `"',{}[]`)
				line = strings.Replace(line, address, Strip(address), 1)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}
