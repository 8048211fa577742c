package library

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/aliases"
	"github.com/skillctl/skillctl/pkg/skill"
)

// OwnerOf is the account, site or package that publishes the skill at a stored address. It is
// "" for one on this machine. Outside GitHub and ClawHub, the host is part of it.
func OwnerOf(source string) string {
	if source == "" || filepath.IsAbs(source) { // to parse a path would look at the disk
		return ""
	}
	a := address.Stored(source)
	if _, isLocal := a.LocalPath(); isLocal {
		return ""
	}
	if repo, ok := a.GitHubRepo(); ok {
		owner, _, _ := strings.Cut(repo, "/")
		return owner
	}
	switch a.Kind {
	case address.ClawHub:
		if owner, _, named := strings.Cut(a.Location, "/"); named {
			return owner
		}
	case address.Site:
		if site, err := url.Parse(a.Location); err == nil {
			return site.Host
		}
	case address.Dependency:
		_, name, _ := strings.Cut(a.Location, "/")
		return name
	case address.Git:
		return hostAndAccount(a.Location)
	}
	return ""
}

// hostAndAccount reads a git URL, or git@host:account/repo.
func hostAndAccount(location string) string {
	if !strings.Contains(location, "://") {
		location = "ssh://" + strings.Replace(location, ":", "/", 1)
	}
	parsed, err := url.Parse(location)
	if err != nil {
		return ""
	}
	if account, _, hasMore := strings.Cut(strings.TrimPrefix(parsed.Path, "/"), "/"); hasMore {
		return parsed.Hostname() + "/" + account
	}
	return parsed.Hostname()
}

// NamesOwner reports whether text has a word that stands for the owner: vercel for
// vercel-labs, anthropic for anthropics.
func NamesOwner(text, owner string) bool { return slices.Contains(mentionsIn(text), mentionOf(owner)) }

// mentionOf is the word that stands for an owner, or "" if it is too short to tell.
func mentionOf(owner string) string {
	const shortest = 3
	words := aliases.Words(owner)
	if len(words) == 0 || len(words[0]) < shortest {
		return ""
	}
	return strings.TrimSuffix(words[0], "s")
}

// mentionsIn spells the words of a text as mentionOf does.
func mentionsIn(text string) (mentions []string) {
	text = strings.ReplaceAll(strings.ToLower(text), "github.com", "") // it names a host, not the account github
	for _, word := range aliases.Words(text) {
		if mention := strings.TrimSuffix(strings.Trim(word, ",;:()"), "s"); mention != "" {
			mentions = append(mentions, mention)
		}
	}
	return mentions
}

// makersFirst makes one result of a skill's copies. The one that the user has comes first,
// then the one that seems to be its maker's, then the one that most people install.
func makersFirst(same []SearchResult) SearchResult {
	if len(same) == 1 {
		return same[0]
	}
	evidence := weighMakers(same)
	slices.SortStableFunc(same, func(a, b SearchResult) int {
		if a.Installed != b.Installed {
			return firstIf(a.Installed)
		}
		return cmp.Or(evidence[b.Source]-evidence[a.Source], cmp.Compare(b.Installs, a.Installs))
	})
	first := same[0]
	first.Copies = same[1:]
	return first
}

func firstIf(first bool) int {
	if first {
		return -1
	}
	return 1
}

// weighMakers gives each copy's source a weight: a copy gains when another's front matter
// credits its owner, and loses when its own says that it came from somewhere else. What
// a copy says in its own favour counts for nothing, since anyone can write that.
func weighMakers(same []SearchResult) map[string]int {
	const mostHeard = 4
	owners := make([]string, len(same))
	for i, result := range same {
		owners[i] = mentionOf(result.Owner)
	}
	weights := map[string]int{}
	for i, result := range same[:min(len(same), mostHeard)] {
		credits := result.Entry.Credits
		if credits.Source != "" && !NamesOwner(credits.Source, result.Owner) {
			weights[result.Source]--
		}
		mentions := mentionsIn(strings.Join([]string{result.Name, credits.Author, credits.Source, credits.Homepage}, " "))
		for j, other := range same {
			if j != i && slices.Contains(mentions, owners[j]) {
				weights[other.Source] += 2
			}
		}
	}
	return weights
}

// Load parses a result's SKILL.md. It gives nil for one that is only on a hub, or cannot be read.
func (l *Library) Load(result SearchResult) *skill.Skill {
	if result.Slug == "" {
		return nil
	}
	files := l.filesOf(result.Entry)
	main := disk.MainFile(files)
	data, err := readWithin(files, result.Slug, main, l.app.Limits.SkillFileBytes)
	if err != nil {
		return nil
	}
	parsed, _ := skill.Parse(main, data, l.app.Limits) // a skill with a flaw comes back beside its error
	return parsed
}
