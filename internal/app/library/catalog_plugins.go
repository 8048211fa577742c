package library

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/internal/format/shell"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/registry"
)

// Plugin reads PLUGIN@CATALOG, and gives the marketplace's Address and the Plugin. CATALOG is a
// catalog's name, or the name that its marketplace gives itself. ok is false for any other text,
// such as a slug with a version. It downloads nothing, so the plugin may still not exist.
func (cs Catalogs) Plugin(typed string) (request hub.Request, ok bool, err error) {
	plugin, wanted, _ := strings.Cut(strings.TrimSpace(typed), "@")
	if plugin == "" || wanted == "" || strings.ContainsAny(plugin, `/\:#`) || strings.Contains(wanted, ":") {
		return hub.Request{}, false, nil
	}
	catalogs, err := cs.All()
	if err != nil {
		return hub.Request{}, false, err
	}
	var fitting []Catalog
	for _, c := range catalogs {
		switch {
		case c.Name == wanted:
			return hub.Request{Address: c.Source, Plugin: plugin}, true, nil
		case c.Marketplace != "" && (strings.EqualFold(c.Marketplace, wanted) || path.Base(c.Name) == wanted):
			fitting = append(fitting, c)
		}
	}
	switch len(fitting) {
	case 0:
		return hub.Request{}, false, nil
	case 1:
		return hub.Request{Address: fitting[0].Source, Plugin: plugin}, true, nil
	}
	var choices []string
	for _, c := range fitting {
		choices = append(choices, plugin+"@"+c.Name)
	}
	return hub.Request{}, false, fault.New(fault.ChoiceNeeded, "%d of your catalogs are called %s:\n%s", len(fitting), wanted, strings.Join(choices, "\n")).
		WithHint("Install one of those.")
}

// noteMarketplace records whether the catalog has plugins, and under which name.
func (c *Catalog) noteMarketplace(listed hub.Marketplace) {
	c.Marketplace = ""
	if len(listed.Plugins) > 0 {
		c.Marketplace = cmp.Or(names.Folder(listed.Name), "marketplace")
	}
}

// The index reads skills, so each plugin has a page in the cache in the form of one, made from its entry alone.
func (cs Catalogs) pluginsDir(c Catalog) string { return filepath.Join(cs.commitDir(c), "plugins") }

func (cs Catalogs) publishPlugins(c Catalog, listed hub.Marketplace) error {
	if c.Marketplace == "" {
		return nil
	}
	pages := make(skill.Files, len(listed.Plugins))
	for i, plugin := range listed.Plugins {
		page, err := pluginPage(c, plugin)
		if err != nil {
			return err
		}
		pages[i] = skill.File{Path: path.Join(names.Folder(plugin.Name), skill.FileName), Mode: 0o644, Data: page}
	}
	return publish(cs.pluginsDir(c), pages)
}

func pluginPage(c Catalog, plugin hub.Plugin) ([]byte, error) {
	name := names.Folder(plugin.Name)
	head, err := yaml.Marshal(struct {
		Name, Description string
		Version, Category string   `yaml:",omitempty"`
		Tags              []string `yaml:",omitempty"`
	}{name, cmp.Or(strings.Join(strings.Fields(plugin.Description), " "), "A plugin"), plugin.Version, plugin.Category, plugin.Tags})
	if err != nil {
		return nil, err
	}
	command := shell.Command("skillctl", "install", c.Source, "--plugin", name)
	body := "A plugin. To see its skills, or take them:\n\n    " + command + " --list\n    " + command
	if plugin.Problem != "" {
		body = "A plugin that cannot be installed: " + plugin.Problem
	}
	return fmt.Appendf(nil, "---\n%s---\n%s\n", head, body), nil
}

// restorePlugins makes the pages again if the cache lost them.
func (cs Catalogs) restorePlugins(ctx context.Context, c Catalog, local bool) error {
	if c.Marketplace == "" || app.IsFolder(cs.pluginsDir(c)) || local && c.isGit() {
		return nil
	}
	listing, err := cs.list(ctx, c, c.isGit(), cs.contentsOf(c))
	if err != nil {
		return err
	}
	release := cs.app.HoldCache(ctx)
	defer release()
	return cs.publishPlugins(c, listing.Marketplace)
}

// list reads a repository at c's commit, or at the newest if it has none. Of a folder it reads only the plugins.
func (cs Catalogs) list(ctx context.Context, c Catalog, isGit bool, since contents) (hub.Listing, error) {
	client := cs.app.Hub()
	defer client.Close()
	if isGit {
		return client.IndexSince(ctx, c.Source, c.Resolved, since.folders)
	}
	listed, err := client.Marketplace(ctx, hub.Request{Address: c.Source})
	return hub.Listing{Marketplace: listed}, err
}

func (c Catalog) pluginSourceName() string { return "plugins:" + c.Name }

// pluginSource lists the pages under slugs of the form PLUGIN@MARKETPLACE, which no skill can have.
func (cs Catalogs) pluginSource(c Catalog) registry.Source {
	source := registry.Source{Name: c.pluginSourceName(), CacheKey: "plugins:" + c.Source}
	if c.Marketplace == "" {
		return source
	}
	entries, _ := os.ReadDir(cs.pluginsDir(c)) // without them, only the catalog's skills are found
	for _, entry := range entries {
		source.Folders = append(source.Folders, registry.Folder{Name: entry.Name() + "@" + c.Marketplace, Dir: filepath.Join(cs.pluginsDir(c), entry.Name())})
	}
	source.Version = fmt.Sprint(c.Resolved, "@", c.Indexed, "/", len(entries))
	return source
}

// describePlugin completes found if the entry is a plugin's page, and reports whether it is.
func (l *Library) describePlugin(entry registry.Entry, found *Found) bool {
	catalogs := l.state.Load().catalogs
	i := slices.IndexFunc(catalogs, func(c Catalog) bool { return c.pluginSourceName() == entry.Source })
	if i >= 0 {
		found.Plugin, found.Catalog = true, catalogs[i].Name
		found.Owner = cmp.Or(OwnerOf(catalogs[i].Source), catalogs[i].Name)
		found.Source = entry.Name + "@" + catalogs[i].Name
	}
	return i >= 0
}
