package hub

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/skillctl/skillctl/hub/internal/marketplace"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

// plugin is an entry of a marketplace, followed to where it is kept.
type plugin struct {
	market market
	entry  marketplace.Entry
	// versions is the range that was asked for. It may be empty.
	versions string

	// release holds the plugin, in folder.
	release *source.Release
	folder  string
	// pinned says that the marketplace's own state decides the release, and tagged that versions did.
	pinned, tagged bool

	// read sets these.
	shelf      *shelf
	definition marketplace.Definition
}

// splitPlugin reads NAME or NAME@RANGE.
func splitPlugin(wanted string) (name, versions string) {
	name, versions, _ = strings.Cut(wanted, "@")
	return name, strings.TrimSpace(versions)
}

func joinPlugin(name, versions string) string {
	if versions == "" {
		return name
	}
	return name + "@" + versions
}

// failed words an error as the plugin's.
func (p *plugin) failed(err error) error {
	cause := fault.From(err)
	hint := cause.Hint
	if cause.Code == fault.NotFound && p.versions == "" { // the user did not write that address, and cannot correct it
		hint = "The marketplace points at something that is gone, or is private. Tell its owner."
	}
	return fault.New(cause.Code, "the plugin %s of %s cannot be installed: %w", p.entry.Name, p.market.shelf.tree.Label, err).WithHint("%s", hint)
}

// locatePlugin settles which release holds a plugin, and reads none of its files.
func (c *Client) locatePlugin(ctx context.Context, m market, wanted string) (*plugin, error) {
	name, versions := splitPlugin(wanted)
	entry, err := m.Find(name, m.shelf.exactAddress().String())
	if err != nil {
		return nil, err
	}
	p := &plugin{market: m, entry: entry, versions: versions}
	if _, err := semver.NewConstraint(versions); versions != "" && err != nil {
		return nil, p.failed(fault.New(fault.Invalid, "%q is not a range of versions", versions).WithHint("Write one such as ^1.2 or ~2.1.0."))
	}
	place, err := entry.Place(m.shelf.Address)
	if err != nil {
		return nil, p.failed(err)
	}
	p.folder, p.pinned = place.Folder, place.Pinned
	switch {
	case !entry.Source.IsElsewhere():
		err = c.locateInMarket(ctx, p)
	case place.Address.Kind == address.Site:
		err = c.locateArchive(ctx, p, place)
	case versions != "":
		err = c.locateTagged(ctx, p, place.Address)
	default:
		p.release, err = c.git.Locate(ctx, place.Address, "")
	}
	if err != nil {
		return nil, p.failed(err)
	}
	return p, nil
}

// locateInMarket takes the marketplace's own copy, unless one of the plugin's tags fits the range.
func (c *Client) locateInMarket(ctx context.Context, p *plugin) error {
	own := p.market.shelf
	p.folder = path.Join(own.top.Path, p.folder)
	if p.versions != "" && own.Address.Kind == address.Git {
		err := c.locateTagged(ctx, p, own.Address)
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		// A tag of the whole marketplace is no version of one plugin among several.
		if err == nil && (p.entry.Source.IsRoot() || strings.HasPrefix(strings.ToLower(p.release.Tag), strings.ToLower(p.entry.Name)+"-")) {
			return nil
		}
	}
	p.release, p.tagged = own.Release, false
	return nil
}

func (c *Client) locateTagged(ctx context.Context, p *plugin, repo address.Address) error {
	repo.Path, repo.PathOrName, repo.Known.Name, repo.Version = "", false, p.entry.Name, p.versions
	if _, isRange := address.TagRange(p.versions); !isRange {
		repo.Version = "~" + p.versions // to git, a bare 2.1 would be a branch
	}
	highest, err := c.git.Locate(ctx, repo, "")
	if err != nil {
		return err
	}
	p.release, p.tagged = highest, true
	if highest.Tag != "" { // a skill's own Source names the tag, since the range is not over that skill's tags
		repo.Version = highest.Tag
		p.release, err = c.git.Locate(ctx, repo, "")
	}
	return err
}

func (c *Client) locateArchive(ctx context.Context, p *plugin, place marketplace.Place) (err error) {
	p.release, err = c.hubs[address.Site].Locate(ctx, place.Address, "")
	switch {
	case err != nil:
		return err
	case p.release.ArchiveSum == "":
		return fault.New(fault.Invalid, "%s is not an archive", place.Address).WithHint("Tell the marketplace's owner.")
	case place.SHA256 != "" && p.release.ArchiveSum != place.SHA256:
		return fault.New(fault.Integrity, "%s has the sha256 %s, and the marketplace lists %s", place.Address, p.release.ArchiveSum, place.SHA256).
			WithHint("Try again; if it stays so, tell the marketplace's owner.")
	}
	return nil
}

// state is the plugin's part of Collection.Resolved.
func (p *plugin) state() string {
	own := p.market.shelf.Resolved
	if own == "" || p.pinned && p.versions == "" {
		return own
	}
	return own + "+" + p.release.Resolved + p.release.ArchiveSum
}

// read opens the plugin's folder and its manifest.
func (p *plugin) read(ctx context.Context) error {
	tree, err := p.release.Open(ctx)
	if err != nil {
		return p.failed(err)
	}
	top, found, err := tree.Folder(ctx, p.folder)
	if err == nil && !found {
		err = fault.New(fault.NotFound, "%s has no folder %s", tree.Label, p.folder).WithHint("Tell the marketplace's owner.")
	}
	if err != nil {
		return p.failed(err)
	}
	p.shelf = &shelf{Release: p.release, tree: tree, top: top}
	var manifest marketplace.Definition
	if p.entry.UsesManifest() {
		manifest, err = p.readManifest(ctx)
	}
	if err != nil {
		return p.failed(err)
	}
	p.definition = p.entry.With(manifest)
	return nil
}

func (p *plugin) readManifest(ctx context.Context) (marketplace.Definition, error) {
	// The usual files of MCP servers come in the same request.
	files, err := p.shelf.readFiles(ctx, append(p.entry.ServerFiles(), marketplace.ManifestFiles...))
	if err != nil {
		return marketplace.Definition{}, err
	}
	return marketplace.ReadManifest(files)
}

// versionWarning is for a range that no tag could settle, and that the plugin's own version does not meet.
func (p *plugin) versionWarning() []string {
	if p.versions == "" || p.tagged {
		return nil
	}
	allowed, _ := semver.NewConstraint(p.versions) // locatePlugin has checked it
	if version, err := semver.NewVersion(p.definition.Version); err == nil && allowed.Check(version) {
		return nil
	}
	return []string{fmt.Sprintf("the plugin %s has no tag in the range %s, so the marketplace's copy is taken, whose version is %q", p.entry.Name, p.versions, p.definition.Version)}
}
