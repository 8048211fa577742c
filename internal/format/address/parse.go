package address

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/secret"
)

// Forms is the hint for an address that leads nowhere.
const Forms = "Use ./folder, owner/repo[/skill], a git URL, clawhub:owner/slug, a skill's page on a hub, " +
	"or the URL of a SKILL.md, an archive, a JSON bundle or a site with a well-known index."

const invalidURL = "it is not a valid URL"

// Parser knows what relative paths are relative to.
type Parser struct{ WorkDir, HomeDir string }

// Parse reads an address. A bare name is taken as a ClawHub slug.
func (p Parser) Parse(typed string) (Address, error) {
	text := strings.TrimSpace(typed)
	a, reason := Address{}, ""
	switch {
	case text == "":
		reason = "it is empty"
	case p.isLocal(text):
		a, reason = p.parseLocal(text)
	case !printable(strings.ReplaceAll(text, " ", "")):
		reason = "it holds an invisible character"
	default:
		a, reason = parseRemote(text)
	}
	if reason != "" {
		if reason == invalidURL && isValidOnceRedacted(text) {
			reason = "its user or password, not shown here, holds a character that must be escaped, such as / as %2F or # as %23"
		}
		return Address{}, fault.New(fault.Invalid, "%q is not the address of a skill: %s", Redact(text), reason).WithHint(Forms)
	}
	return a, nil
}

// IsBareName reports whether text is one word, perhaps with an @version, and nothing that points at a source.
func IsBareName(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && !strings.ContainsAny(text, `/\:#`) && text[0] != '.' && text[0] != '@' && text != "~" && !IsArchive(text)
}

// IsUnmistakable reports whether text has a form that only a skill's address has.
// A plain word or a web address may be one too, but may as well be anything else.
func IsUnmistakable(text string) bool {
	namesFolder := strings.Contains(text, "//") && !strings.HasPrefix(text, "http")
	return namesFolder || strings.HasPrefix(text, "clawhub:")
}

// IsArchive reports whether a file's name ends as an archive's does.
func IsArchive(name string) bool {
	return slices.ContainsFunc([]string{".zip", ".tar.gz", ".tgz", ".skill"}, func(suffix string) bool {
		return strings.EqualFold(name[max(0, len(name)-len(suffix)):], suffix)
	})
}

func parseRemote(text string) (Address, string) {
	prefix, rest, hasPrefix := strings.Cut(text, ":")
	if hasPrefix {
		switch prefix = strings.ToLower(prefix); prefix {
		case "clawhub", "clawdhub":
			return parseClawHub(strings.TrimPrefix(rest, "//"))
		case "dependency":
			return parseDependency(rest)
		case "skills-sh":
			return parseSkillsSh(segments(rest))
		case "github", "gh":
			return parseGitHub(rest)
		case "gitlab":
			return parseURL("https://gitlab.com/" + rest)
		case "http", "https":
			return parseURL(prefix + ":" + rest)
		case "git+https", "git+http":
			if a, reason := parseURL(prefix[len("git+"):] + ":" + rest); a.Kind != Site {
				return a, reason
			}
			fallthrough
		case "git+ssh", "ssh", "file":
			return parseGitURL(strings.TrimPrefix(prefix, "git+") + ":" + rest)
		case "git":
			if strings.HasPrefix(rest, "//") {
				return parseGitURL("git:" + rest)
			}
		}
		if strings.HasPrefix(rest, "//") && !strings.Contains(prefix, "/") {
			return Address{}, "only https, http, ssh, git and file URLs work"
		}
	}
	first, _, hasSlash := strings.Cut(text, "/")
	switch {
	case text[0] == '@' && !hasSlash:
		return Address{}, "a skill on ClawHub is written @owner/slug"
	case text[0] == '@':
		return parseClawHub(text)
	case hasPrefix && isShortSSH(prefix, rest):
		return parseShortSSH(text)
	case !hasSlash:
		return parseClawHub(text)
	case isPlainGitHub(text):
		return parseGitHub(text[len(GitHubHost):])
	case strings.ContainsAny(first, ".:"):
		return parseURL("https://" + text)
	}
	a, reason := parseGitHub(text)
	a.Short = true
	return a, reason
}

// isPlainGitHub is true for text that says no more as a URL. Most of a lockfile's thousands of sources are such, and are read much sooner.
func isPlainGitHub(text string) bool {
	return strings.HasPrefix(text, GitHubHost) && !strings.ContainsAny(text, "?%") && !strings.Contains(text, "/releases/")
}

func parseURL(text string) (Address, string) {
	// The fragment may be a git ref, which follows no URL's rules.
	location, fragment, _ := strings.Cut(text, "#")
	u, err := url.Parse(location)
	if err != nil || u.Hostname() == "" {
		return Address{}, invalidURL
	}
	u.Host, u.Fragment = strings.ToLower(u.Host), unescape(fragment)
	switch strings.TrimPrefix(u.Host, "www.") {
	case "skills.sh":
		return parseSkillsSh(segments(u.Path))
	case "github.com", "raw.githubusercontent.com", "codeload.github.com", "api.github.com":
		return parseGitHubURL(u, text)
	case "skillsmp.com":
		return parseSkillsMP(segments(u.Path))
	case "clawhub.ai", "clawhub.com", "clawdhub.com":
		return parseClawHubURL(u)
	}
	if isAzureRepository(u) {
		return parseAzureURL(u, text)
	}
	if namesRepository(u.Path) {
		return parseGitURL(text)
	}
	if a, ok := parseForgeURL(u, text); ok {
		return a, ""
	}
	return site(u), ""
}

// namesRepository reports whether a URL's path ends in .git or has a //folder. The
// slashes of another URL inside the path do not count.
func namesRepository(path string) bool {
	if repo, _, hasFolder := strings.Cut(path, "//"); hasFolder {
		return !strings.HasSuffix(repo, ":")
	}
	return strings.Contains(path, ".git@") || strings.HasSuffix(strings.TrimRight(path, "/"), ".git")
}

// site keeps the credentials of a URL out of its stored form.
func site(u *url.URL) Address {
	// A well-known folder, or a skill's folder in it, stands for the site.
	for _, folder := range []string{"/.well-known/agent-skills/", "/.well-known/skills/"} {
		if above, below, ok := strings.Cut(u.Path+"/", folder); ok && len(segments(below)) < 2 && !strings.Contains(below, ".") {
			u.Path, u.RawPath, u.Fragment = above, "", cmp.Or(strings.Trim(below, "/"), u.Fragment)
		}
	}
	typed, clean := *u, *u
	typed.Fragment, typed.RawFragment = "", ""
	clean.User, clean.Fragment, clean.RawFragment, clean.RawQuery, clean.ForceQuery = nil, "", "", secret.PublicQuery(u.RawQuery), false
	a := Address{Kind: Site, Location: clean.String(), Name: u.Fragment}
	if name, version, _ := strings.Cut(u.Fragment, "@"); name != "" && isVersion(version) {
		a.Name = name
		if version != "latest" {
			a.Version = version
		}
	}
	if clean.RawQuery == "" {
		a.Location = strings.TrimRight(a.Location, "/")
	}
	if u.User != nil || clean.RawQuery != u.RawQuery {
		a.Secret = &typed
	}
	return a
}

func segments(path string) []string {
	return slices.DeleteFunc(strings.Split(path, "/"), func(segment string) bool { return segment == "" })
}

// isWord reports whether text can be an owner, a repository, a slug or a host.
func isWord(text string) bool {
	return strings.Trim(text, ".") != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
