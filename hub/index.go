package hub

import (
	"context"
	"strings"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/skill"
)

// Listing is what a catalog needs of a git repository, a folder in one, or a site with a well-known index.
type Listing struct {
	// Source is the exact address of the repository or folder, and Resolved its commit.
	Source, Resolved string
	// Files are every SKILL.md and CATALOG.md, with paths relative to Source.
	Files    skill.Files
	Warnings []string
	// Marketplace has the plugins that it lists.
	Marketplace Marketplace
	// Folders maps the paths of a repository's folders, "" being Source itself, to what
	// IndexSince needs to tell that they have not changed. Some are left out, and a site has none.
	Folders map[string]string
}

// Index downloads only the files that describe a repository's skills, at the
// commit resolved, or at the newest if that is empty.
func (c *Client) Index(ctx context.Context, typed, resolved string) (Listing, error) {
	return c.IndexSince(ctx, typed, resolved, nil)
}

// IndexSince is Index for a caller that has the files of an earlier listing, made with the same
// Source and Limits, and passes its Folders. A folder that has the same value in both listings
// is as it was, and its files are left out of Files.
func (c *Client) IndexSince(ctx context.Context, typed, resolved string, earlier map[string]string) (Listing, error) {
	a, err := c.parser.Parse(typed)
	if err != nil {
		return Listing{}, err
	}
	noCatalog := fault.New(fault.Invalid, "%s is not a git repository, or a site with a well-known index", a).
		WithHint("Name a repository, as in owner/repo, or a folder, as in ./skills.")
	if a.Kind != address.Git && a.Kind != address.Site {
		return Listing{}, noCatalog
	}
	if strings.HasPrefix(resolved, "sha256:") { // a site has only its present state
		resolved = ""
	}
	a.PathOrName = false
	release, err := c.locate(ctx, a, resolved)
	switch {
	case err != nil:
		return Listing{}, err
	case release.Offers != nil && a.Name == "":
		return c.indexSite(ctx, release)
	case release.Address.Kind != address.Git:
		return Listing{}, noCatalog
	}
	s, err := open(ctx, release)
	if err != nil {
		return Listing{}, err
	}
	exact := release.Address
	exact.Path = s.top.Path
	survey, err := s.tree.Survey(ctx, s.top, earlier, skill.FileName, "CATALOG.md")
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Source: exact.String(), Resolved: release.Resolved, Files: survey.Files, Warnings: survey.Skipped, Folders: survey.Folders}
	listing.Marketplace, err = s.describeMarket(ctx)
	if err == nil && !c.stream {
		err = bringIntoMemory(listing.Files)
	}
	return listing, err
}
