package hub

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub/internal/marketplace"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
)

// maxDependencies bounds the plugins that one plugin depends on, at all levels together.
const maxDependencies = 200

// collectPlugin is Collect for a request with a Plugin. release is the marketplace's.
func (c *Client) collectPlugin(ctx context.Context, release *source.Release, request Request, known string) (Collection, error) {
	knownMarket, _, _ := strings.Cut(known, "+")
	collection, err := describeCollection(ctx, release, knownMarket)
	if err != nil {
		return Collection{}, err
	}
	name, versions := splitPlugin(request.Plugin)
	if collection.Unchanged && known == knownMarket && versions == "" { // the marketplace pinned it then, and has not changed
		collection.Name, collection.Plugin = names.Folder(name), request.Plugin
		return collection, nil
	}
	m, err := openMarket(ctx, release)
	if err != nil {
		return Collection{}, err
	}
	p, err := c.locatePlugin(ctx, m, request.Plugin)
	if err != nil {
		return Collection{}, err
	}
	collection.locateAt(m.shelf.exactAddress())
	collection.Name, collection.Plugin = names.Folder(p.entry.Name), joinPlugin(p.entry.Name, versions)
	collection.Resolved = p.state()
	collection.Unchanged = known != "" && known == collection.Resolved
	if p.tagged {
		collection.Tag, collection.KnownTag, collection.HeldBack = p.release.Tag, "", ""
	}
	if collection.Unchanged {
		return collection, nil
	}
	if err := p.read(ctx); err != nil {
		return Collection{}, err
	}
	walk := dependencyWalk{client: c, done: map[string]bool{}}
	direct, err := walk.from(ctx, p, nil)
	if err != nil {
		return Collection{}, err
	}
	for _, wanted := range direct {
		collection.Dependencies = append(collection.Dependencies, Request{Address: collection.Source, Plugin: wanted, Agents: request.Agents})
	}
	collection.Bundles, collection.Warnings, err = c.loadPlugin(ctx, p, request)
	return collection, err
}

// openPlugin finds and reads the plugin that a request names, in the marketplace at release.
func (c *Client) openPlugin(ctx context.Context, release *source.Release, wanted string) (*plugin, error) {
	m, err := openMarket(ctx, release)
	if err != nil {
		return nil, err
	}
	p, err := c.locatePlugin(ctx, m, wanted)
	if err != nil {
		return nil, err
	}
	return p, p.read(ctx)
}

// loadPlugin downloads the skills that a request picks. The warnings are about the plugin as a whole.
func (c *Client) loadPlugin(ctx context.Context, p *plugin, request Request) (bundles []Bundle, warnings []string, err error) {
	dirs, emptyPaths, err := p.skillFolders(ctx)
	if err != nil {
		return nil, nil, err
	}
	picks, err := p.pick(ctx, dirs, request, true)
	if err != nil {
		return nil, nil, err
	}
	bundles, err = c.loadWithNeeds(ctx, p.shelf.tree, picks, request)
	if err != nil {
		return nil, nil, err
	}
	leftOut, err := p.leftOut(ctx)
	if name, _ := splitPlugin(request.Plugin); names.Folder(name) != names.Folder(p.entry.Name) {
		warnings = append(warnings, fmt.Sprintf("the plugin %s is now called %s", name, p.entry.Name))
	}
	for _, dependency := range p.definition.Dependencies {
		if p.market.isForeign(dependency) {
			warnings = append(warnings, fmt.Sprintf("the plugin %s depends on %q of the marketplace %q, which is not installed with it; add that marketplace as a catalog, and install it from there",
				p.entry.Name, dependency.Name, dependency.Marketplace))
		}
	}
	return bundles, slices.Concat(warnings, p.versionWarning(), emptyPaths, leftOut), err
}

// fetchPlugin is Fetch for a request with a Plugin. It leaves the plugin's dependencies out.
func (c *Client) fetchPlugin(ctx context.Context, release *source.Release, request Request) ([]Bundle, error) {
	p, err := c.openPlugin(ctx, release, request.Plugin)
	if err != nil {
		return nil, err
	}
	bundles, warnings, err := c.loadPlugin(ctx, p, request)
	if err != nil {
		return nil, err
	}
	if len(bundles) == 0 {
		return nil, fault.New(fault.NotFound, "%s", strings.Join(append([]string{"the plugin " + p.entry.Name + " has no skills"}, warnings...), "\n")).
			WithHint("Add --list, without --plugin, to see the other plugins.")
	}
	if i := slices.IndexFunc(bundles, func(b Bundle) bool { return b.Err == nil }); i >= 0 {
		bundles[i].Warnings = append(bundles[i].Warnings, warnings...)
	}
	return bundles, nil
}

// listPlugin is List for a request with a Plugin.
func (c *Client) listPlugin(ctx context.Context, release *source.Release, request Request) ([]Candidate, error) {
	p, err := c.openPlugin(ctx, release, request.Plugin)
	if err != nil {
		return nil, err
	}
	dirs, _, err := p.skillFolders(ctx)
	if err != nil {
		return nil, err
	}
	picks, err := p.pick(ctx, dirs, request, false)
	if err != nil {
		return nil, err
	}
	picked := make([]source.Entry, len(picks))
	for i, each := range picks {
		if each.err != nil {
			return nil, each.err
		}
		picked[i] = each.dir
	}
	skills, err := p.shelf.tree.Headers(ctx, picked)
	if err != nil {
		return nil, err
	}
	return p.shelf.candidates(skills), nil
}

func (m market) isForeign(dependency marketplace.Dependency) bool {
	return dependency.Marketplace != "" && dependency.Marketplace != m.Name
}

// dependencyWalk follows dependencies to their end, so that a cycle or a dead one shows before anything is installed.
type dependencyWalk struct {
	client *Client
	// done holds the plugins, each with its range, whose dependencies are known to be sound.
	done map[string]bool
}

// from gives the plugins that p depends on directly, as values for Request.Plugin. trail holds those that led to p.
func (w dependencyWalk) from(ctx context.Context, p *plugin, trail []string) (direct []string, err error) {
	trail = append(slices.Clone(trail), p.entry.Name)
	for _, dependency := range p.definition.Dependencies {
		if p.market.isForeign(dependency) {
			continue
		}
		next, err := w.client.locatePlugin(ctx, p.market, joinPlugin(dependency.Name, dependency.Version))
		if err == nil {
			err = next.read(ctx)
		}
		if err != nil {
			cause := fault.From(err)
			return nil, fault.New(cause.Code, "the plugin %s depends on %s, but %w", p.entry.Name, dependency.Name, err).WithHint("%s", cause.Hint)
		}
		wanted := joinPlugin(next.entry.Name, next.versions)
		direct = append(direct, wanted)
		switch {
		case slices.Contains(trail, next.entry.Name):
			return nil, fault.New(fault.Invalid, "the plugins of %s depend on each other in a cycle: %s", p.market.shelf.tree.Label, strings.Join(append(trail, next.entry.Name), " → ")).
				WithHint("Tell the marketplace's owner. Single skills can still be taken, with --plugin NAME --skill SKILL.")
		case w.done[wanted]:
			continue
		case len(w.done)+len(trail) > maxDependencies:
			return nil, fault.New(fault.Invalid, "the plugin %s depends on more than %d plugins", trail[0], maxDependencies).WithHint("Tell the marketplace's owner.")
		}
		if _, err := w.from(ctx, next, trail); err != nil {
			return nil, err
		}
		w.done[wanted] = true
	}
	return direct, nil
}
