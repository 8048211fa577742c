// Package address reads what users type or paste, and writes the exact form
// that manifests and lockfiles store. It uses no network.
package address

import (
	"net/url"
	"strings"
	"time"
)

// Kind says which hub serves an address.
type Kind int

// A page of skills.sh or SkillsMP that names its repository is a Git address.
const (
	Local Kind = iota + 1
	Git
	ClawHub
	SkillsMP
	Site
	Dependency
)

// GitHubHost starts the Location of every repository that is read from GitHub over HTTPS.
const GitHubHost = "github.com/"

// Address is a parsed address. Only Secret can hold a credential.
type Address struct {
	Kind Kind
	// Location is an absolute path, a repository, [owner/]slug, a SkillsMP id, a URL or ecosystem/package.
	Location string
	// Version is a git ref or a range over tags, or a hub's version, range or tag.
	Version string
	// Name picks a skill by the name in its front matter.
	Name string

	// Path is a folder of a repository. If PathOrName is set and there is no such
	// folder, it is a skill's name.
	Path       string
	PathOrName bool
	// RefAndPath is what follows /tree/ in a URL: only the list of refs can split it.
	RefAndPath string
	// MayBeFile is set once that is split: Path may then be any file of the skill.
	MayBeFile bool
	// RefOrName is what follows an @.
	RefOrName string
	// FlatPath is a folder as SkillsMP spells it.
	FlatPath string
	// Short marks owner/repo with no host, which may have been meant for somewhere else.
	Short bool

	// Secret is the URL as typed, if it held a password or token.
	Secret *url.URL

	// Known is never parsed or stored: it comes from a lockfile.
	Known Known
}

// Known is what an earlier install learned about the skill at an address.
type Known struct {
	// Name is the skill's name at its source.
	Name string
	// Upstream is the folder on GitHub that a hub pointed at.
	Upstream string
	// AsCommitted asks for a commit as git stores it: with LFS pointers, and without submodules.
	AsCommitted bool
	// NotAfter, if set, passes over newer versions where there is a choice, but never goes back beyond Installed.
	NotAfter  time.Time
	Installed string
}

// String is the stored form of a, once the hub has settled what was left to guess.
func (a Address) String() string {
	switch a.Kind {
	case Git:
		folder := after("//", escapePath(a.Path))
		isHTTP := strings.HasPrefix(a.Location, "http://") || strings.HasPrefix(a.Location, "https://")
		if folder == "" && isHTTP && !strings.HasSuffix(a.Location, ".git") {
			folder = "//." // or it would read as a web page
		}
		return a.Location + folder + after("#", a.Version)
	case ClawHub:
		return "clawhub:" + a.Location + after("@", a.Version)
	case Dependency:
		return DependencyPrefix + a.Location + after("//", escapePath(a.Path))
	case SkillsMP:
		return "https://skillsmp.com/skills/" + a.Location
	case Site:
		if a.Name == "" {
			return a.Location
		}
		return a.Location + "#" + url.PathEscape(a.Name) + after("@", a.Version)
	default:
		return a.Location
	}
}

// GitHubRepo is owner/repo, if a names a repository on GitHub by any transport.
func (a Address) GitHubRepo() (string, bool) {
	for _, prefix := range []string{GitHubHost, "git@github.com:", "ssh://git@github.com/"} {
		if repo, ok := strings.CutPrefix(a.Location, prefix); ok && a.Kind == Git {
			return strings.TrimSuffix(repo, ".git"), true
		}
	}
	return "", false
}

func after(separator, text string) string {
	if text == "" {
		return ""
	}
	return separator + text
}

// escapePath hides the characters that would end a path. An @ that starts a
// folder's name ends nothing.
func escapePath(path string) string {
	var out strings.Builder
	for i := range len(path) {
		switch c := path[i]; {
		case c == '@' && i > 0 && path[i-1] != '/':
			out.WriteString("%40")
		case c <= ' ' || c >= 0x7f && !printable(path) || strings.IndexByte("%#?\x7f", c) >= 0:
			out.WriteString(url.PathEscape(path[i : i+1]))
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// unescape leaves a stray % as it is, since people type paths unescaped.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
