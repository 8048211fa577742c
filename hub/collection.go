package hub

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/names"
)

// Collection is every skill of an address, or of one of its plugins, at one version.
type Collection struct {
	// Name is that of the repository, the folder or the plugin. Owner tells it from others of
	// that name: it is the repository's owner, the site, or the folder above. Both are safe for a folder.
	Name, Owner string
	// Source is the exact address of the whole, with its ref or range. For a plugin it is the marketplace's.
	Source string
	// Resolved is the state of the whole, and is empty where the source has no versions. It is a
	// commit or a hub's version. For a plugin whose marketplace does not pin it, "+" and the plugin's own state follow.
	Resolved string
	// Tag and KnownTag are the git tags that name Resolved, and the known state, as versions.
	// HeldBack is the newest release, if the version or range in Source keeps it out.
	Tag, KnownTag, HeldBack string
	// TooNew is as in a Bundle.
	TooNew string
	// Unchanged says that the source is still in the known state. Only the fields above, and Plugin, are set beside it.
	Unchanged bool
	// Bundles each have a Source and a Resolved with which Restore brings the same files.
	// A skill that cannot be installed is among them, with Err. A plugin may have none.
	Bundles []Bundle
	// Plugin is the plugin's present name, which is not the request's if its marketplace has renamed it.
	// It keeps the request's @RANGE.
	Plugin string
	// Dependencies are the plugins that this one depends on, as requests for Collect.
	Dependencies []Request
	Warnings     []string
}

// Collect downloads all that a request's address offers, or all of its Plugin. known is the
// Resolved of an earlier Collection, or empty. The request's Skills, All, Needs and Choose are not used.
func (c *Client) Collect(ctx context.Context, request Request, known string) (Collection, error) {
	request.Skills, request.All, request.Needs, request.Choose = nil, true, false, nil
	release, err := c.locateRequest(ctx, request, known)
	if err != nil {
		return Collection{}, err
	}
	if request.Plugin != "" {
		return c.collectPlugin(ctx, release, request, known)
	}
	collection, err := describeCollection(ctx, release, known)
	if err != nil || collection.Unchanged {
		return collection, err
	}
	if release.Offers != nil {
		bundles, err := c.fetchOffers(ctx, release, request)
		collection.Bundles, collection.Warnings = oneOfEachName(bundles, request.Installed)
		return collection, err
	}
	s, err := open(ctx, release)
	if err != nil {
		return Collection{}, err
	}
	picks, err := s.pickBesidePlugins(ctx, request)
	if err != nil {
		return Collection{}, err
	}
	collection.Bundles, err = c.load(ctx, s.tree, picks)
	if err != nil {
		return Collection{}, err
	}
	if len(picks) == 1 && collection.Bundles[0].Err != nil {
		return Collection{}, collection.Bundles[0].Err
	}
	collection.locateAt(s.exactAddress())
	if s.name != "" || s.tree.IsSkill(s.top) && len(picks) == 1 {
		// The address is that of one skill, which its hub spells exactly.
		collection.Source, collection.Name = collection.Bundles[0].Source, collection.Bundles[0].Name
	}
	return collection, nil
}

// describeCollection fills in what is known before any file is read.
func describeCollection(ctx context.Context, release *source.Release, known string) (Collection, error) {
	collection := Collection{Resolved: release.Resolved, Tag: release.Tag, TooNew: release.TooNew, Unchanged: known != "" && known == release.Resolved}
	collection.locateAt(release.Address)
	if known == "" || release.Standing == nil {
		return collection, nil
	}
	standing, err := release.Standing(ctx, known)
	if err != nil {
		return Collection{}, err
	}
	collection.Tag, collection.KnownTag, collection.HeldBack = standing.Tag, standing.InstalledTag, standing.HeldBack
	return collection, nil
}

// exactAddress is the shelf's own, with its folder as the tree has it.
func (s *shelf) exactAddress() address.Address {
	exact := s.Address
	if exact.Kind == address.Git {
		exact.Path = s.top.Path
	}
	return exact
}

// locateAt sets the Source, and the names that follow from it.
func (c *Collection) locateAt(a address.Address) {
	owner, name := ownerAndName(a)
	c.Source, c.Owner, c.Name = a.String(), names.Folder(owner), names.Folder(name)
}

// ownerAndName passes over folders whose names say nothing, so that kit/skills is called kit.
func ownerAndName(a address.Address) (owner, name string) {
	location := filepath.ToSlash(a.Location)
	if u, err := url.Parse(location); err == nil && u.Host != "" {
		location = u.Hostname() + u.Path
	}
	parts := strings.FieldsFunc(location, func(r rune) bool { return r == '/' || r == ':' })
	parts = append([]string{"", ""}, parts...)
	owner, name = parts[len(parts)-2], parts[len(parts)-1]
	if address.IsArchive(name) || path.Ext(name) == ".git" {
		name = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".tar")
	}
	for _, folder := range slices.Backward(strings.Split(a.Path, "/")) {
		if folder != "" && folder != "skills" && !strings.HasPrefix(folder, ".") {
			return owner, folder
		}
	}
	return owner, name
}
