// Package git reads trees from git repositories, with as small a transfer as the server
// allows. It speaks git's protocol itself, and needs no git program. Where the user has
// ssh, or has set git up, those programs carry the requests; route.go decides.
package git

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Hub serves git addresses.
type Hub struct {
	Web                    *web.Client
	Limits                 skill.Limits
	GitHubURL, GitHubToken string
	SSH                    SSHOptions
	// Environ and ProgramDir are those of the programs that it starts.
	Environ    []string
	ProgramDir string
	// WorkDir is the folder that a repository inside it may not lead out of; see confine.go.
	WorkDir  string
	CacheDir string
	// Interactive lets ssh ask on the terminal.
	Interactive bool

	setups       source.Once[*setup]
	repositories source.Once[*repository]
	// terminal is held while ssh may ask something.
	terminal sync.Mutex
	mu       sync.Mutex
	opened   []io.Closer
}

// Connect reports whether a repository can be read. Its outcome is remembered.
func (h *Hub) Connect(ctx context.Context, a address.Address) error {
	_, err := h.repository(ctx, a, false)
	return err
}

// repository connects once to each. wantsRefs says that its refs are sure to be asked for next.
func (h *Hub) repository(ctx context.Context, a address.Address, wantsRefs bool) (*repository, error) {
	key := a.Location
	if _, ok := a.GitHubRepo(); ok {
		key = strings.ToLower(key)
	}
	return h.repositories.Do(ctx, key, func() (*repository, error) { return h.connect(ctx, a, wantsRefs) })
}

// Locate implements source.Hub.
func (h *Hub) Locate(ctx context.Context, a address.Address, resolved string) (*source.Release, error) {
	_, namesCommit := parseID(a.Version)
	repo, err := h.repository(ctx, a, resolved == "" && !namesCommit)
	if err != nil {
		return nil, err
	}
	if repo.route.keptAccount {
		a.Secret = nil
	}
	if a, err = repo.settle(ctx, a); err != nil {
		return nil, err
	}
	commit, ok := parseID(resolved)
	newest := choice{commit: commit}
	if resolved == "" {
		newest, err = repo.choose(ctx, a)
	} else if !ok {
		err = fault.New(fault.Invalid, "%q is not a full commit of %s", resolved, a.Location).WithHint("Restore the lockfile from version control.")
	}
	if err != nil {
		return nil, err
	}
	chosen, tooNew := newest, ""
	if resolved == "" {
		if chosen, err = repo.oldEnough(ctx, a, newest); err != nil {
			return nil, err
		}
	}
	if chosen.commit != newest.commit {
		tooNew = newest.label()
	}
	return &source.Release{
		Address: a, Resolved: chosen.commit.String(), Versions: repo.tags,
		Tag: chosen.release.tag, VersionedApart: repo.versionedApart(ctx, chosen),
		TooNew: tooNew, Date: func() time.Time { return repo.headerOf(chosen.commit).date },
		Standing: func(ctx context.Context, installed string) (source.Standing, error) {
			return repo.standing(ctx, a, chosen, installed)
		},
		Open: func(ctx context.Context) (*source.Tree, error) {
			if a.Known.AsCommitted {
				return repo.treeAsCommitted(ctx, chosen.commit)
			}
			return repo.tree(ctx, chosen.commit)
		},
		Source: func(s *source.Skill) string {
			exact := a
			exact.Path = s.Dir.Path
			return exact.String()
		},
	}, nil
}

func (h *Hub) connect(ctx context.Context, a address.Address, wantsRefs bool) (*repository, error) {
	r, err := h.route(ctx, a)
	if err != nil {
		return nil, err
	}
	objects, err := h.open(ctx, r, wantsRefs)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.opened = append(h.opened, objects)
	return &repository{hub: h, address: address.Address{Kind: address.Git, Location: a.Location, Secret: a.Secret}, label: a.Location, route: r, backend: objects, limits: h.Limits}, nil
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
