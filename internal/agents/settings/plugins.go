package settings

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/skillctl/skillctl/internal/agents"
	"github.com/skillctl/skillctl/internal/files/keyed"
)

// Plugin is a package of skills that the agent itself installed.
type Plugin struct {
	Name string
	// Prefix is what the agent puts before each skill's name.
	Prefix string
	// Dirs are each a skill, or a folder of skills.
	Dirs []string
	// Commands is a folder of Markdown files that are listed as skills are, or "".
	Commands string
}

// paths is a manifest's field that holds one path or several.
type paths []string

func (p *paths) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*p = paths{one}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(p))
}

// below resolves the paths, and drops those that leave root. No path stands for skills/.
func (p paths) below(root string) (dirs []string) {
	if len(p) == 0 {
		p = paths{"skills"}
	}
	for _, path := range p {
		if filepath.IsLocal(path) {
			dirs = append(dirs, filepath.Join(root, path))
		}
	}
	return dirs
}

// manifestSkills reads `skills` from the plugin's manifest: the agent's own one, or else Claude Code's.
func manifestSkills(root, own string) paths {
	return get[paths](open(filepath.Join(root, ".claude-plugin", "plugin.json"), filepath.Join(root, own)), "skills")
}

// enabledPlugin is a key of the form NAME@MARKETPLACE.
type enabledPlugin struct{ key, name, marketplace string }

func switchedOn(enabled map[string]bool) (plugins []enabledPlugin) {
	for _, key := range slices.Sorted(maps.Keys(enabled)) {
		name, marketplace, _ := strings.Cut(key, "@")
		if enabled[key] && filepath.IsLocal(name) && filepath.IsLocal(marketplace) {
			plugins = append(plugins, enabledPlugin{key, name, marketplace})
		}
	}
	return plugins
}

func claudePlugins(home, project string, enabled map[string]bool) (plugins []Plugin) {
	type installation struct {
		InstallPath, ProjectPath string
		EntryDeclarations        struct{ Skills paths }
	}
	installed := get[map[string][]installation](open(filepath.Join(home, "plugins", "installed_plugins.json")), "plugins")
	for _, p := range switchedOn(enabled) {
		at := slices.IndexFunc(installed[p.key], func(i installation) bool { return i.ProjectPath == "" || i.ProjectPath == project })
		if at < 0 {
			continue
		}
		root := installed[p.key][at].InstallPath
		skills := installed[p.key][at].EntryDeclarations.Skills
		if len(skills) == 0 {
			skills = append(manifestSkills(root, ""), "skills")
		}
		plugins = append(plugins, Plugin{Name: p.name, Prefix: p.name + ":", Dirs: skills.below(root), Commands: filepath.Join(root, "commands")})
	}
	return plugins
}

func codexPlugins(home string, enabled map[string]bool) (plugins []Plugin) {
	for _, p := range switchedOn(enabled) {
		cache := filepath.Join(home, "plugins", "cache", p.marketplace, p.name)
		versions, _ := os.ReadDir(cache)
		if len(versions) == 0 {
			continue
		}
		newest := slices.MaxFunc(versions, func(a, b os.DirEntry) int { return semver.Compare("v"+a.Name(), "v"+b.Name()) })
		root := filepath.Join(cache, newest.Name())
		plugins = append(plugins, Plugin{Name: p.name, Prefix: p.name + ":", Dirs: manifestSkills(root, ".codex-plugin/plugin.json").below(root)})
	}
	return plugins
}

func copilotPlugins(home string, files []*keyed.File) (plugins []Plugin) {
	marketplaces := get[map[string]struct{ Source struct{ Path string } }](files, "extraKnownMarketplaces")
	for _, p := range switchedOn(get[map[string]bool](files, "enabledPlugins")) {
		root := filepath.Join(home, "installed-plugins", p.marketplace, p.name)
		// A plugin of a marketplace on this machine is read where it is.
		if local := marketplaces[p.marketplace].Source.Path; filepath.IsAbs(local) {
			listing := open(filepath.Join(local, ".claude-plugin", "marketplace.json"), filepath.Join(local, ".github", "plugin", "marketplace.json"))
			for _, entry := range get[[]struct{ Name, Source string }](listing, "plugins") {
				if entry.Name == p.name && filepath.IsLocal(entry.Source) {
					root = filepath.Join(local, entry.Source)
				}
			}
		}
		plugins = append(plugins, Plugin{Name: p.name, Dirs: manifestSkills(root, "plugin.json").below(root), Commands: filepath.Join(root, "commands")})
	}
	return plugins
}

func geminiExtensions(m agents.Machine, home string) (plugins []Plugin) {
	extensions := filepath.Join(home, "extensions")
	enablement := open(filepath.Join(extensions, "extension-enablement.json"))
	here := filepath.ToSlash(cmp.Or(m.Project, m.Home)) + "/"
	entries, _ := os.ReadDir(extensions)
	for _, entry := range entries {
		root := filepath.Join(extensions, entry.Name())
		name := get[string](open(filepath.Join(root, "gemini-extension.json")), "name")
		enabled := name != ""
		// Each rule is a folder, with * for all below it and ! to switch off. The last that matches holds.
		for _, rule := range get[struct{ Overrides []string }](enablement, name).Overrides {
			folder, isOff := strings.CutPrefix(rule, "!")
			folder, andBelow := strings.CutSuffix(folder, "*")
			if here == folder || andBelow && strings.HasPrefix(here, folder) {
				enabled = !isOff
			}
		}
		if enabled {
			plugins = append(plugins, Plugin{Name: name, Dirs: paths{}.below(root)})
		}
	}
	return plugins
}
