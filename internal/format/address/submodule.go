package address

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
)

// Submodule reads a URL in the .gitmodules of the repository at a. That text is
// untrusted: only a repository on this machine may name another one here.
func (a Address) Submodule(url string) (Address, error) {
	refuse := func(reason string) (Address, error) {
		return Address{}, fault.New(fault.Invalid, "its URL %q %s", Redact(url), reason).WithHint("Ask the repository's owner to correct .gitmodules.")
	}
	text, isRelative := url, strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../")
	switch {
	case isRelative:
		text = a.beside(url)
	case filepath.IsAbs(url) || strings.HasPrefix(url, "/"):
		text = fileURL(url)
	}
	if strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") {
		text = "git+" + text
	}
	if !strings.Contains(text, ":") || strings.ContainsAny(text, "#?") || !printable(text) {
		return refuse("is not that of a git repository")
	}
	sub, reason := parseRemote(text)
	climbs := slices.Contains(strings.FieldsFunc(unescape(sub.Location), func(r rune) bool { return strings.ContainsRune(`/\:`, r) }), "..")
	if reason != "" || climbs || (sub != Address{Kind: Git, Location: sub.Location, Secret: sub.Secret}) {
		return refuse("is not that of a git repository")
	}
	_, parentIsLocal := a.LocalPath()
	if _, isLocal := sub.LocalPath(); isLocal && !parentIsLocal {
		return refuse("names a folder on this machine")
	}
	if isRelative {
		sub.Secret = a.Secret // it is on the same server
	}
	return sub, nil
}

// beside resolves a relative URL as git does, with the repository as the folder that
// it starts from. It gives "" for one that climbs above the server.
func (a Address) beside(relative string) string {
	location := a.Location
	if strings.HasPrefix(location, GitHubHost) {
		location = "https://" + location
	}
	pathStart := strings.IndexByte(location, ':') + 1
	if scheme, rest, isURL := strings.Cut(location, "://"); isURL {
		pathStart = len(scheme) + len("://") + strings.IndexByte(rest, '/') + 1
	}
	parts := strings.Split(location[pathStart:], "/")
	for _, part := range segments(relative) {
		switch {
		case part == ".":
		case part != "..":
			parts = append(parts, part)
		case len(parts) == 0:
			return ""
		default:
			parts = parts[:len(parts)-1]
		}
	}
	return location[:pathStart] + strings.Join(parts, "/")
}
