package address

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// AsRepository reads a site's URL as a git repository on a host of the user's own: a clone
// URL with no .git, or a page of GitHub Enterprise, Gitea or Forgejo. Only the server can confirm it.
func (a Address) AsRepository() (Address, bool) {
	u, err := url.Parse(a.Location)
	if a.Kind != Site || err != nil || slices.Contains([]string{"skills.sh", "lobehub.com", "modelscope.cn", "github.com"}, strings.TrimPrefix(u.Host, "www.")) {
		return Address{}, false
	}
	repo := Address{Kind: Git, Location: a.Location, Version: a.Version, Secret: a.Secret, Known: a.Known}
	parts := segments(u.EscapedPath())
	if end, page := splitPage(parts); page != nil {
		repo.Location = u.Scheme + "://" + u.Host + "/" + strings.Join(parts[:end], "/")
		repo.RefAndPath = strings.Trim(path.Clean("/"+unescape(strings.Join(page, "/"))), "/")
		return repo, a.Version == ""
	}
	// What follows a # is a skill's name for a site, and a ref for a repository.
	repo.Version = cmp.Or(a.Version, a.Name)
	isFile := IsArchive(u.Path) || slices.Contains([]string{".md", ".json"}, strings.ToLower(path.Ext(u.Path)))
	return repo, len(parts) > 0 && u.RawQuery == "" && !isFile
}

// IsRawFile reports whether a URL is a forge's download of one file, which is a source in its own right.
func (a Address) IsRawFile() bool {
	u, err := url.Parse(a.Location)
	if err != nil {
		return false
	}
	parts := segments(u.EscapedPath())
	end, page := splitPage(parts)
	return page != nil && parts[end] == "raw"
}

// splitPage finds where OWNER/REPO ends in the path of a page, and gives the ref and path that follow.
func splitPage(parts []string) (end int, page []string) {
	for end = 2; end < len(parts)-1; end++ {
		kind, rest := parts[end], parts[end+1:]
		switch {
		case (kind == "src" || kind == "raw") && len(rest) > 1 && slices.Contains([]string{"branch", "tag", "commit"}, rest[0]):
			return end, rest[1:]
		case kind == "releases" && len(rest) > 1 && rest[0] == "tag":
			return end, rest[1:]
		case end == 2 && slices.Contains([]string{"tree", "blob", "raw", "commit"}, kind):
			return end, rest
		}
	}
	return 0, nil
}

// parseAzureURL reads …/_git/REPO?path=/folder&version=GBmain, on Azure DevOps or a server of its own.
// A version starts with GB for a branch, GT for a tag and GC for a commit.
func parseAzureURL(u *url.URL, text string) (Address, string) {
	location, ref, _ := strings.Cut(text, "#")
	location, _, _ = strings.Cut(location, "?")
	a, reason := parseGitURL(location + after("#", ref))
	query := u.Query()
	if version := query.Get("version"); len(version) > 2 && printable(version) {
		a.Version = version[2:]
	}
	if reason != "" || !query.Has("path") {
		return a, reason
	}
	a.MayBeFile = true
	return withPath(a, escapePath(query.Get("path")))
}

func isAzureRepository(u *url.URL) bool {
	parts := segments(u.Path)
	return len(parts) >= 2 && parts[len(parts)-2] == "_git"
}
