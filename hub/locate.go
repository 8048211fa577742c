package hub

import (
	"context"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/web"
)

func (c *Client) locate(ctx context.Context, a address.Address, resolved string) (release *source.Release, err error) {
	if repo, ok := a.AsRepository(); ok {
		release, err = c.locateSiteOrRepository(ctx, a, repo, resolved)
	} else {
		release, err = c.hubs[a.Kind].Locate(ctx, a, resolved)
	}
	if err != nil && ctx.Err() == nil {
		err = pointToFolder(a, err)
	}
	return release, err
}

// pointToFolder leads the hint with the second slash that kit.git/folder lacks. Without it the
// address is asked as a site or as another repository, which can fail in any way.
func pointToFolder(a address.Address, err error) error {
	meant, ok := a.WithFolderApart()
	if !ok {
		return err
	}
	failure := fault.From(err)
	return failure.WithHint("A folder of a git repository follows two slashes, so try %s first. %s", meant, failure.Hint)
}

// locateSiteOrRepository reads a URL on an unknown host, where only the server can tell
// a site from a git repository. The likelier one is asked first.
func (c *Client) locateSiteOrRepository(ctx context.Context, site, repo address.Address, resolved string) (*source.Release, error) {
	isPage := repo.RefAndPath != "" && !site.IsRawFile()
	gitFirst := isPage || repo.RefAndPath == "" && c.git.IsSetUpFor(ctx, repo)
	if gitFirst && c.git.Connect(ctx, repo) == nil {
		return c.git.Locate(ctx, repo, resolved)
	}
	release, siteErr := c.hubs[address.Site].Locate(ctx, site, resolved)
	isDown := fault.Is(siteErr, fault.Network) && !web.IsTLS(siteErr) || fault.Is(siteErr, fault.RateLimited)
	if siteErr == nil || isDown && !gitFirst {
		return release, siteErr
	}
	gitErr := c.git.Connect(ctx, repo)
	switch {
	case gitErr == nil:
		return c.git.Locate(ctx, repo, resolved)
	case isDown && !web.IsGarbled(gitErr):
		return nil, gitErr
	case fault.Is(gitErr, fault.Auth) && (isPage || !fault.Is(siteErr, fault.Auth)):
		return nil, gitErr // a forge shows a private repository's page as missing, or as a sign-in page
	}
	return nil, siteErr
}
