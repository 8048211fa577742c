package address

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Place is where an address leads, in one spelling for all transports and letter cases. In a
// pattern, a segment or the host may hold a *. The zero value is nowhere.
type Place struct {
	// host is a host's name, "clawhub:", "dependency:", or "file:" for this machine.
	host, port string
	segments   []string
}

const thisMachine = "file:"

// Place is the address's host, repository and folder.
func (a Address) Place() Place {
	if dir, isLocal := a.LocalPath(); isLocal {
		return Place{host: thisMachine, segments: placeSegments(filepath.ToSlash(dir) + "/" + a.Path)}
	}
	whole := a.Location
	if a.Kind != Git && a.Kind != Site {
		a.Version = ""
		whole = a.String()
	}
	whole, _, _ = strings.Cut(whole, "?")
	place := placeOf(whole)
	place.segments = append(place.segments, placeSegments(a.Path+"/"+a.Name)...)
	return place
}

// placeOf reads scheme://user@host:port/path, user@host:path, host/path or hub:path.
func placeOf(text string) Place {
	text = strings.ToLower(text)
	for _, hub := range []string{"clawhub:", "dependency:", thisMachine} {
		if rest, ok := strings.CutPrefix(text, hub); ok {
			return Place{host: hub, segments: placeSegments(rest)}
		}
	}
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		rest = text
	}
	authority, rest, _ := strings.Cut(rest, "/")
	host, port := authority[strings.LastIndex(authority, "@")+1:], ""
	if i := strings.LastIndex(host, ":"); i > strings.LastIndex(host, "]") {
		host, port = host[:i], host[i+1:]
	}
	if strings.Trim(port, "0123456789") != "" {
		rest = port + "/" + rest // as in git@host:owner/repo
		port = ""
	}
	if port == "443" || port == "80" || isURL && strings.HasSuffix(scheme, "ssh") {
		port = ""
	}
	host = strings.TrimPrefix(strings.TrimSuffix(host, "."), "www.")
	if host == "ssh.github.com" {
		host = "github.com"
	}
	return Place{host: host, port: port, segments: placeSegments(rest)}
}

func placeSegments(text string) []string {
	parts := segments(path.Clean("/" + strings.ToLower(strings.ReplaceAll(unescape(text), `\`, "/"))))
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, ".git")
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// ParsePlace reads a pattern: the start of an address, and the version that may follow it.
func ParsePlace(text string) (place Place, version string, err error) {
	rest, version, _ := strings.Cut(text, "#")
	if i := strings.LastIndex(rest, "@"); i > strings.LastIndex(rest, "/")+1 && strings.Contains(rest, "/") {
		rest, version = rest[:i], rest[i+1:]
	} else if slug, after, ok := strings.Cut(rest, "@"); ok && strings.HasPrefix(strings.ToLower(rest), "clawhub:") && slug != "clawhub:" {
		rest, version = slug, after
	}
	place = placeOf(rest)
	switch whole, parseErr := (Parser{}).Parse(rest); {
	case filepath.IsAbs(rest):
		place = placeOf(thisMachine + filepath.ToSlash(rest))
	case parseErr == nil && whole.Secret != nil:
		return place, "", fmt.Errorf("%s holds a password or token", Redact(text))
	case parseErr == nil && whole.RefAndPath != "":
		return place, "", fmt.Errorf("%q is a page; write the repository, then // and the folder", text)
	case parseErr == nil && (whole.Kind == Git && !whole.Short || whole.Kind == ClawHub && !IsBareName(rest)):
		place = whole.Place() // a hub's page stands for the skill
	case strings.ContainsAny(rest, " ,\t") || place.host == "" || strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "~"):
		return place, "", fmt.Errorf("%q is not the start of one address", text)
	case !strings.ContainsAny(place.host, ".:*") && !strings.Contains(rest, ":") && place.host != "localhost":
		if len(place.segments) == 0 {
			return place, "", fmt.Errorf("%q names no host", text)
		}
		place = placeOf(GitHubHost + rest) // as owner/repo does everywhere
	}
	if place.host == "clawhub:" && len(place.segments) == 1 && place.segments[0] != "*" && !strings.HasSuffix(rest, "/") {
		return place, "", fmt.Errorf("%q may be an owner or a skill; write OWNER/* or OWNER/SKILL", text)
	}
	return place, strings.TrimSpace(version), nil
}

// Holds reports whether another place is at or below this one, by whole segments.
func (p Place) Holds(other Place) bool {
	sameServer := matches(p.host, other.host) && (p.port == "" || p.port == other.port)
	return p.host != "" && sameServer && len(p.segments) <= len(other.segments) && p.startsAs(other)
}

// startsAs compares the segments that both places have.
func (p Place) startsAs(other Place) bool {
	for i := range min(len(p.segments), len(other.segments)) {
		if !matches(p.segments[i], other.segments[i]) {
			return false
		}
	}
	return true
}

func matches(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // a bad pattern matches only itself
	return matched || pattern == text
}

// MayHold reports whether the skill of that name at an address may be at or below the place, though the
// address does not say so: its host is an alias, it has no owner, or it names no exact folder.
func (p Place) MayHold(a Address, name string) bool {
	other := a.Place()
	if a.Kind == Git && !strings.ContainsAny(other.host, ".:") && other.host != "localhost" {
		other.host = p.host // only the user's ssh or git settings know where an alias leads
		other.port = p.port
	}
	if a.Kind == ClawHub && len(other.segments) == 1 && len(p.segments) > 1 && p.segments[1] != "*" {
		other.segments = []string{p.segments[0], other.segments[0]}
	}
	if p.Holds(other) {
		return true
	}
	if a.Kind != Git || len(p.segments) == 0 {
		return false
	}
	if a.PathOrName {
		other.segments = other.segments[:len(other.segments)-len(placeSegments(a.Path))]
	}
	isBelow := len(other.segments) < len(p.segments) && matches(p.host, other.host) && p.startsAs(other)
	return isBelow && matches(p.segments[len(p.segments)-1], strings.ToLower(name))
}
