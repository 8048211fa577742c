package address

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// cutSuffixes takes #ref and @x off the end of a repository's path.
func cutSuffixes(a Address, text string) (Address, string) {
	text, a.Version, _ = strings.Cut(text, "#")
	a.Version = strings.TrimSpace(a.Version)
	text, _, _ = strings.Cut(text, "?")
	for i := 1; i < len(text); i++ {
		if text[i] == '@' && text[i-1] != '/' {
			a.RefOrName = unescape(text[i+1:])
			return a, text[:i]
		}
	}
	return a, text
}

// withSuffixes completes a, whose Location so far ends before the repository's path.
func withSuffixes(a Address, text string) (Address, string) {
	// Terraform and Kustomize write the ref as a query.
	if repo, ref, ok := strings.Cut(text, "?ref="); ok && !strings.Contains(text, "#") {
		ref, _, _ = strings.Cut(ref, "&")
		text = repo + "#" + ref
	}
	a, text = cutSuffixes(a, text)
	repo, folder, _ := strings.Cut(text, "//")
	if repo = strings.TrimRight(repo, "/ "); repo == "" || repo[0] == '-' || strings.HasSuffix(repo, ":") {
		return Address{}, "it names no repository"
	}
	a.Location += repo
	return withPath(a, folder)
}

func withPath(a Address, folder string) (Address, string) {
	parts := slices.DeleteFunc(segments(unescape(folder)), func(part string) bool { return part == "." })
	if slices.Contains(parts, "..") {
		return Address{}, "its path leaves the repository"
	}
	a.Path = strings.Join(parts, "/")
	return a, ""
}

// parseGitURL reads scheme://[user@]host/repository[//folder][#ref].
func parseGitURL(text string) (Address, string) {
	scheme, rest, _ := strings.Cut(text, "://")
	authority, rest, _ := strings.Cut(rest, "/")
	u, err := url.Parse(scheme + "://" + authority)
	switch {
	case err != nil || strings.ContainsAny(authority, "?#") || strings.Contains(scheme, ":"):
		return Address{}, invalidURL
	case scheme == "file" && authority != "" && authority != "localhost":
		return Address{}, "a file URL has three slashes, as in file:///path/to/repo"
	case scheme == "file":
		return withSuffixes(Address{Kind: Git, Location: "file:///"}, rest)
	case u.Hostname() == "":
		return Address{}, "it names no host"
	case u.Host[0] == '-' || scheme == "ssh" && strings.HasPrefix(u.User.Username(), "-"):
		return Address{}, "its host or user starts with a dash"
	}
	a, clean := Address{Kind: Git}, url.URL{Scheme: scheme, Host: strings.ToLower(u.Host)}
	if scheme == "ssh" && u.User != nil {
		clean.User = url.User(u.User.Username())
	} else if u.User != nil {
		a.Secret = u
	}
	a.Location = clean.String() + "/"
	return withSuffixes(a, rest)
}

// isShortSSH tells [user@]host:path from host:8080/page and user:password@host/page.
func isShortSSH(login, path string) bool {
	if user, host, ok := strings.Cut(login, "@"); ok {
		return isWord(user) && isWord(host)
	}
	first, _, _ := strings.Cut(strings.NewReplacer("#", "/", "?", "/").Replace(path), "/")
	isPort := first != "" && strings.Trim(first, "0123456789") == ""
	return isWord(login) && path != "" && !isPort && !mayStartWithPassword(path)
}

// mayStartWithPassword tells password@host/page, where the password may hold a slash, from owner/repo@skill.
func mayStartWithPassword(text string) bool {
	before, after, hasAt := strings.Cut(text, "@")
	_, belowOwner, hasOwner := strings.Cut(before, "/")
	endsRepository := strings.Contains(before, ".git") || strings.Contains(before, "//") || strings.Contains(belowOwner, "#")
	return hasAt && !endsRepository && (!hasOwner || strings.Contains(after, "/"))
}

// parseShortSSH reads [user@]host:path, where the host may be an alias in the user's ssh or git settings.
func parseShortSSH(text string) (Address, string) {
	login, path, _ := strings.Cut(text, ":")
	user, host, hasUser := strings.Cut(login, "@")
	if hasUser && strings.Contains(host, ".") { // a host's name has no letter case, but an alias and a user do
		login = user + "@" + strings.ToLower(host)
	}
	switch {
	case strings.HasPrefix(user, "-") || strings.HasPrefix(host, "-"):
		return Address{}, "its host or user starts with a dash"
	case strings.HasPrefix(path, ":"):
		return Address{}, "it names one of git's remote helpers, which are programs"
	}
	return withSuffixes(Address{Kind: Git, Location: login + ":"}, path)
}

// parseGitHub reads owner/repo and whatever follows it, in a URL or in short.
func parseGitHub(text string) (Address, string) {
	a, rest := cutSuffixes(Address{Kind: Git}, text)
	rest, folder, exact := strings.Cut(rest, "//")
	parts := segments(rest)
	if len(parts) < 2 || !isWord(parts[0]) || !isWord(strings.TrimSuffix(parts[1], ".git")) || strings.HasSuffix(parts[1], ".git.git") {
		return Address{}, "a GitHub repository is written owner/repo"
	}
	a.Location, parts = GitHubHost+parts[0]+"/"+strings.TrimSuffix(parts[1], ".git"), parts[2:]
	if exact || len(parts) == 0 {
		return withPath(a, strings.Join(append(parts, folder), "/"))
	}
	if page, ok := refAndPath(parts, a.RefOrName); ok {
		// On such a page, a fragment is a line or a heading.
		return Address{Kind: Git, Location: a.Location, RefAndPath: page}, ""
	}
	a.PathOrName = true
	return withPath(a, strings.Join(parts, "/"))
}

// refAndPath reads the pages of a repository that name a ref. An @ in them is part of a name.
func refAndPath(parts []string, afterAt string) (string, bool) {
	if len(parts) > 2 && parts[0] == "releases" && parts[1] == "tag" {
		parts = parts[1:]
	} else if len(parts) < 2 || !slices.Contains([]string{"tree", "blob", "raw", "commit", "commits", "archive", "zipball", "tarball"}, parts[0]) {
		return "", false
	}
	page := unescape(strings.Join(parts[1:], "/")) + after("@", afterAt)
	if parts[0] == "archive" {
		page = strings.TrimSuffix(strings.TrimSuffix(page, ".zip"), ".tar.gz")
	}
	page = strings.Trim(path.Clean("/"+page), "/")
	return page, page != ""
}

func parseGitHubURL(u *url.URL, text string) (Address, string) {
	parts := segments(u.EscapedPath())
	_, rest, _ := strings.Cut(strings.SplitN(text, "://", 2)[1], "/")
	switch host := strings.TrimPrefix(u.Host, "www."); {
	case host == "raw.githubusercontent.com" && len(parts) > 2:
		rest = strings.Join(slices.Insert(parts, 2, "raw"), "/")
	case host == "codeload.github.com" && len(parts) > 3:
		parts[2] = "tree"
		rest = strings.Join(parts, "/")
	case host == "api.github.com" && len(parts) > 2 && parts[0] == "repos":
		rest = strings.Join(parts[1:], "/")
	case len(parts) > 4 && parts[2] == "releases" && slices.Contains(parts[3:5], "download") && !strings.Contains(u.Path, "//"):
		return site(u), ""
	case u.Query().Has("tab"): // the fragment is a heading of the README
		rest, _, _ = strings.Cut(rest, "#")
	}
	a, reason := parseGitHub(rest)
	if u.User != nil {
		a.Secret = u
	}
	return a, reason
}

// parseForgeURL reads the pages of GitLab, wherever it is hosted, and of a few well-known forges.
func parseForgeURL(u *url.URL, text string) (Address, bool) {
	origin := text[:len(u.Scheme)+3] + strings.SplitN(text[len(u.Scheme)+3:], "/", 2)[0] + "/"
	parts := segments(u.EscapedPath())
	var repo, page []string
	switch dash := slices.Index(parts, "-"); {
	case dash >= 2 && len(parts) > dash+2 && slices.Contains([]string{"tree", "blob", "raw", "commit"}, parts[dash+1]):
		repo, page = parts[:dash], parts[dash+2:]
	case len(parts) < 2 || IsArchive(u.Path) || !slices.Contains([]string{"gitlab.com", "codeberg.org", "bitbucket.org", "gitee.com"}, u.Host):
		return Address{}, false
	case u.Host == "codeberg.org" && len(parts) > 4 && (parts[2] == "src" || parts[2] == "raw"):
		repo, page = parts[:2], parts[4:]
	case u.Host != "gitlab.com" && len(parts) > 3 && slices.Contains([]string{"src", "tree", "blob", "raw"}, parts[2]):
		repo, page = parts[:2], parts[3:]
	default:
		a, reason := parseGitURL(text)
		return a, reason == ""
	}
	a, reason := parseGitURL(origin + strings.Join(repo, "/"))
	a.RefAndPath = strings.Trim(path.Clean("/"+unescape(strings.Join(page, "/"))), "/")
	return a, reason == ""
}

// Below is the stored form of a folder below a stored git address.
func Below(stored, dir string) string {
	a, err := Parser{}.Parse(stored)
	if err != nil {
		return ""
	}
	a.Path = strings.Trim(path.Join("/", a.Path, dir), "/")
	return a.String()
}

// WithFolderApart reads HOST/kit.git/folder as it was probably meant: HOST/kit.git//folder.
func (a Address) WithFolderApart() (Address, bool) {
	if repo, ok := a.AsRepository(); ok {
		a = repo
	}
	belowHost := a.Location
	if _, rest, isURL := strings.Cut(a.Location, "://"); isURL {
		_, belowHost, _ = strings.Cut(rest, "/")
	}
	_, folder, found := strings.Cut(belowHost, ".git/")
	if a.Kind != Git || !found || a.Path != "" || a.RefAndPath != "" {
		return Address{}, false
	}
	a.Location = strings.TrimSuffix(a.Location, "/"+folder)
	a.Path = unescape(folder)
	return a, true
}
