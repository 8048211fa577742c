package address

import (
	"net/url"
	"slices"
	"strings"
)

// SkillsShOrigin starts the stored form of a pack, which skills.sh itself serves.
const SkillsShOrigin = "https://skills.sh"

// parseClawHub reads [@][owner/]slug[@version].
func parseClawHub(text string) (Address, string) {
	name, version, _ := strings.Cut(strings.TrimPrefix(text, "@"), "@")
	return clawHub(strings.Split(name, "/"), version)
}

func clawHub(parts []string, version string) (Address, string) {
	owner, slug := "", parts[len(parts)-1]
	if len(parts) == 2 {
		owner = strings.TrimLeft(parts[0], "@")
	}
	id := strings.TrimPrefix(strings.TrimPrefix(owner, "users:"), "publishers:")
	if len(parts) > 2 || len(parts) == 2 && !isWord(id) || !isWord(slug) || !printable(version) {
		return Address{}, "a skill on ClawHub is written owner/slug"
	}
	if version = strings.TrimSpace(version); version == "latest" {
		version = ""
	}
	return Address{Kind: ClawHub, Location: strings.ToLower(strings.TrimPrefix(owner+"/"+slug, "/")), Version: version}, ""
}

func parseClawHubURL(u *url.URL) (Address, string) {
	parts, query := segments(u.Path), u.Query()
	version := query.Get("version")
	switch {
	case len(parts) == 0, slices.Contains([]string{"plugins", "user", "u", "p", "orgs"}, parts[0]),
		len(parts) > 2 && parts[1] == "plugins", len(parts) == 1 && parts[0] == "skills":
		return Address{}, "that page of ClawHub is not a skill's"
	case parts[0] == "skills-sh":
		return parseSkillsSh(parts[1:])
	case parts[0] == "api":
		slug := query.Get("slug")
		if len(parts) > 3 && parts[2] == "skills" {
			slug = parts[3]
		}
		if owner := query.Get("ownerHandle") + query.Get("owner"); owner != "" {
			return clawHub([]string{owner, slug}, version+query.Get("tag"))
		}
		return clawHub([]string{slug}, version+query.Get("tag"))
	case parts[0] == "skills":
		parts = parts[1:2]
	case len(parts) > 2 && parts[1] == "skills":
		parts = []string{parts[0], parts[2]}
	case len(parts) > 2:
		parts = parts[:2]
	}
	if slug, inPath, ok := strings.Cut(parts[len(parts)-1], "@"); ok {
		parts[len(parts)-1], version = slug, inPath
	}
	return clawHub(parts, version)
}

func parseSkillsSh(parts []string) (Address, string) {
	switch {
	case len(parts) < 2:
		return Address{}, "that page of skills.sh names no repository or skill"
	case parts[0] == "p" && isWord(parts[1]):
		return Address{Kind: Site, Location: SkillsShOrigin + "/p/" + parts[1]}, ""
	case parts[0] == "site" && isWord(strings.Replace(parts[1], ":", "", 1)):
		a, reason := parseURL("https://" + parts[1])
		if len(parts) > 2 {
			a.Name = parts[2]
		}
		return a, reason
	}
	a, reason := parseGitHub(parts[0] + "/" + parts[1])
	if len(parts) > 2 {
		a.Name = parts[2]
	}
	return a, reason
}

func parseSkillsMP(parts []string) (Address, string) {
	if len(parts) > 0 && parts[0] != "skills" && parts[0] != "creators" {
		parts = parts[1:] // a language
	}
	switch {
	case len(parts) == 2 && parts[0] == "skills" && isWord(parts[1]):
		return Address{Kind: SkillsMP, Location: strings.ToLower(parts[1])}, ""
	case len(parts) >= 3 && parts[0] == "creators":
		a, reason := parseGitHub(parts[1] + "/" + parts[2])
		if len(parts) > 3 {
			a.FlatPath = Flatten(parts[3])
		}
		return a, reason
	}
	return Address{}, "that page of SkillsMP is not a skill's"
}
