// Package skillsmp searches SkillsMP, and finds the GitHub folder behind its older page URLs.
package skillsmp

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
)

const (
	maxLimit = 50
	// An id is split into an owner and a repository of at most this many words each.
	maxOwnerWords, maxRepoWords = 3, 5
)

// Hub is SkillsMP.
type Hub struct {
	Web       *web.Client
	Git       source.Hub
	Base, Key string
}

type row struct {
	ID, Name, Description, GitHubURL string
	Stars                            float64
}

func (h Hub) ask(ctx context.Context, query string, limit int) ([]row, error) {
	service := web.Service{Name: "SkillsMP", Base: h.Base, Authorization: web.Bearer(h.Key), TokenVariable: "SKILLSMP_API_KEY", NoRetry: true}
	if query = strings.TrimSpace(strings.ReplaceAll(query, "*", " ")); query == "" {
		return nil, nil // a refused request would count against the quota too
	}
	answer, err := web.GetJSON[struct {
		Success bool
		Data    struct{ Skills []row }
	}](ctx, h.Web, service, "/api/v1/skills/search", url.Values{"q": {query}, "limit": {strconv.Itoa(min(limit, maxLimit))}})
	if err == nil && !answer.Success {
		err = web.Garbled(service.Name, "a list of skills")
	}
	return answer.Data.Skills, err
}

// Search implements source.Searcher. The stars are those of the skill's repository.
func (h Hub) Search(ctx context.Context, query string, limit int) ([]source.Hit, error) {
	rows, err := h.ask(ctx, query, limit)
	var hits []source.Hit
	for _, row := range rows {
		if _, ok := onGitHub(row); ok {
			hits = append(hits, source.Hit{Name: row.Name, Description: row.Description, Address: strings.TrimPrefix(row.GitHubURL, "https://"), Stars: int64(row.Stars)})
		}
	}
	return hits, err
}

func onGitHub(r row) (address.Address, bool) {
	a, err := address.Parser{}.Parse(r.GitHubURL)
	return a, err == nil && a.Kind == address.Git && a.Secret == nil && strings.HasPrefix(a.Location, address.GitHubHost)
}

// Locate implements source.Hub for an id, which is owner/repo/folder/SKILL.md with
// every separator made a hyphen. The hub has no call for one id, so it is searched for.
func (h Hub) Locate(ctx context.Context, a address.Address, resolved string) (*source.Release, error) {
	words := strings.Split(strings.TrimSuffix(a.Location, "-skill-md"), "-")
	for count := min(2, len(words)); count > 0; count-- {
		rows, err := h.ask(ctx, strings.Join(words[len(words)-count:], " "), maxLimit)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if folder, ok := onGitHub(row); ok && row.ID == a.Location {
				return h.Git.Locate(ctx, folder, resolved)
			}
		}
	}
	folders, err := h.trySplits(ctx, words)
	switch {
	case err != nil:
		return nil, err
	case len(folders) == 0:
		return nil, fault.New(fault.NotFound, "SkillsMP finds no skill %s", a.Location).WithHint("Open the page, and install from the GitHub link on it.")
	case len(folders) > 1:
		return nil, fault.New(fault.ChoiceNeeded, "that SkillsMP page could mean %s or %s", folders[0], folders[1]).
			WithHint("Open the page, and install from the GitHub link on it.")
	}
	return h.Git.Locate(ctx, folders[0], resolved)
}

// trySplits finds every folder on GitHub whose whole path flattens to the words.
func (h Hub) trySplits(ctx context.Context, words []string) ([]address.Address, error) {
	found := make([][]address.Address, maxOwnerWords*maxRepoWords)
	var group errgroup.Group
	group.SetLimit(4)
	for i := range found {
		ownerEnd := 1 + i/maxRepoWords
		if repoEnd := ownerEnd + 1 + i%maxRepoWords; repoEnd <= len(words) {
			group.Go(func() (err error) {
				repo := strings.Join(words[:ownerEnd], "-") + "/" + strings.Join(words[ownerEnd:repoEnd], "-")
				found[i], err = h.foldersIn(ctx, repo, strings.Join(words[repoEnd:], "-"))
				if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Auth) {
					return nil // most splits name no repository
				}
				return err
			})
		}
	}
	err := group.Wait()
	return slices.Concat(found...), err
}

func (h Hub) foldersIn(ctx context.Context, repo, flat string) (folders []address.Address, err error) {
	a := address.Address{Kind: address.Git, Location: address.GitHubHost + repo}
	release, err := h.Git.Locate(ctx, a, "")
	if err != nil {
		return nil, err
	}
	tree, err := release.Open(ctx)
	if err != nil {
		return nil, err
	}
	dirs, err := tree.Everywhere(ctx, tree.Root())
	for _, dir := range dirs {
		a.Path = dir.Path
		if address.Flatten(dir.Path) == flat {
			folders = append(folders, a)
		}
	}
	return folders, err
}
