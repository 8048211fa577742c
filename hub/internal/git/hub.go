// Package git reads trees from git repositories: over HTTP or SSH with as small a
// transfer as the server allows, or from this machine. It needs no git program.
package git

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/hub/internal/web"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Hub serves git addresses.
type Hub struct {
	Web                    *web.Client
	Limits                 skill.Limits
	GitHubURL, GitHubToken string
	SSH                    SSHOptions

	repositories source.Once[*repository]
	mu           sync.Mutex
	opened       []io.Closer
}

// Locate implements source.Hub.
func (h *Hub) Locate(ctx context.Context, a address.Address, resolved string) (*source.Release, error) {
	key := a.Location
	if _, ok := a.GitHubRepo(); ok {
		key = strings.ToLower(key)
	}
	repo, err := h.repositories.Do(ctx, key, func() (*repository, error) { return h.connect(ctx, a) })
	if err != nil {
		return nil, err
	}
	if a, err = repo.settle(ctx, a); err != nil {
		return nil, err
	}
	commit, ok := parseID(resolved)
	chosen := choice{commit: commit}
	if resolved == "" {
		chosen, err = repo.choose(ctx, a)
	} else if !ok {
		err = fault.New(fault.Invalid, "%q is not a full commit of %s", resolved, a.Location).WithHint("Restore the lockfile from version control.")
	}
	if err != nil {
		return nil, err
	}
	return &source.Release{
		Address: a, Resolved: chosen.commit.String(), Versions: repo.tags,
		Tag: chosen.release.tag, VersionedApart: repo.versionedApart(ctx, chosen),
		Standing: func(ctx context.Context, installed string) (source.Standing, error) {
			return repo.standing(ctx, a, chosen, installed)
		},
		Open: func(ctx context.Context) (*source.Tree, error) { return repo.tree(ctx, chosen.commit) },
		Source: func(s *source.Skill) string {
			exact := a
			exact.Path = s.Dir.Path
			return exact.String()
		},
	}, nil
}

func (h *Hub) connect(ctx context.Context, a address.Address) (*repository, error) {
	var objects backend
	var err error
	if path, ok := a.LocalPath(); ok {
		objects, err = openDisk(path)
	} else if err = h.Web.CheckOnline(a.Location); err == nil {
		objects, err = openRemote(ctx, a.Location, h.transport(a))
	}
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.opened = append(h.opened, objects)
	return &repository{label: a.Location, backend: objects, limits: h.Limits}, nil
}

func (h *Hub) transport(a address.Address) transport {
	repo, onGitHub := a.GitHubRepo()
	switch {
	case onGitHub && (h.GitHubURL != "" || strings.HasPrefix(a.Location, address.GitHubHost)):
		return h.gitHubTransport(a, repo)
	case strings.HasPrefix(a.Location, "http://"), strings.HasPrefix(a.Location, "https://"):
		return h.httpTransport(a)
	default:
		return &sshTransport{web: h.Web, options: h.SSH, location: a.Location}
	}
}

// Close ends connections and deletes what was downloaded.
func (h *Hub) Close() (err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, opened := range h.opened {
		err = errors.Join(err, opened.Close())
	}
	h.opened = nil
	return err
}
