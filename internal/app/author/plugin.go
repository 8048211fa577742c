package author

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/inspect"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/atomicfile"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/files/textfile"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
)

const (
	pluginManifest      = ".claude-plugin/plugin.json"
	marketplaceManifest = ".claude-plugin/marketplace.json"
	// pluginRecord has the digest of each copy, by which a later pack knows that nobody has edited it.
	pluginRecord = ".claude-plugin/skillctl.json"
)

// Plugin is a folder that is both a Claude Code plugin and the marketplace that lists it.
type Plugin struct {
	Name        string   `json:"name"`
	Marketplace string   `json:"marketplace"`
	Path        string   `json:"path"`
	Skills      []string `json:"skills"`
}

func (p *Plugin) file(name string) string { return filepath.Join(p.Path, name) }

func (p *Plugin) skillDir(name string) string { return filepath.Join(p.Path, "skills", name) }

// PackPlugin adds skills to the plugin in dir, which it starts if there is none.
func PackPlugin(ctx context.Context, a *app.App, args []string, dir string, allowRisky bool) (Packed, error) {
	plugin := &Plugin{Path: a.Abs(dir)}
	shipments, err := plugin.read(ctx, a, args)
	if err != nil {
		return Packed{}, err
	}
	has := func(name string) bool { return among(shipments)(name) || app.IsFolder(plugin.skillDir(name)) }
	packed, err := checkPacked(a, shipments, preflight{has: has, allowRisky: allowRisky})
	if err != nil {
		return packed, err
	}
	packed.Plugin = plugin
	manifests, warnings, err := plugin.missingManifests(shipments)
	if err != nil {
		return packed, err
	}
	packed.Warnings = append(packed.Warnings, warnings...)
	var record struct {
		Copies map[string]string `json:"copies"`
	}
	record.Copies = map[string]string{}
	if _, err := readJSONFile(plugin.file(pluginRecord), &record); err != nil {
		return packed, err
	}
	copies, err := plugin.copiesToWrite(shipments, record.Copies)
	if err != nil || a.DryRun {
		return packed, err
	}
	for _, s := range copies {
		if err := replaceFolder(plugin.skillDir(s.name), s); err != nil {
			return packed, err
		}
		record.Copies[s.name] = s.files.Digest()
		if err := writeJSONFile(plugin.file(pluginRecord), record); err != nil {
			return packed, err
		}
	}
	for name, text := range manifests {
		if err := atomicfile.WriteFile(plugin.file(name), text, 0o644); err != nil {
			return packed, err
		}
	}
	return packed, nil
}

// read passes over the plugin's own copy of a skill whose original is found too.
func (p *Plugin) read(ctx context.Context, a *app.App, args []string) ([]*shipment, error) {
	targets, err := findOwnTargets(ctx, a, args)
	if err != nil {
		return nil, err
	}
	originals := map[string]bool{}
	for _, t := range targets {
		if t.Dir == p.Path {
			return nil, fault.New(fault.Usage, "%s is the skill's own folder", p.Path).WithHint("Give --plugin a new folder, named as the plugin should be.")
		}
		if parsed, err := skill.Load(t.Dir, a.Limits); err == nil && t.Dir != p.skillDir(t.Name) {
			originals[names.Folder(parsed.Name)] = true
		}
	}
	targets = slices.DeleteFunc(targets, func(t inspect.Target) bool { return t.Dir == p.skillDir(t.Name) && originals[t.Name] })
	shipments, err := readShipments(ctx, a, targets, p.Path)
	for _, s := range shipments {
		p.Skills = append(p.Skills, s.name)
	}
	return shipments, err
}

// copiesToWrite refuses to replace a folder that is not as an earlier pack left it.
func (p *Plugin) copiesToWrite(shipments []*shipment, recorded map[string]string) (copies []*shipment, err error) {
	for _, s := range shipments {
		dir := p.skillDir(s.name)
		if filepath.Dir(s.dir) == filepath.Dir(dir) {
			continue // it is in the plugin already
		}
		if _, err := os.Lstat(dir); err == nil {
			folder := disk.Disk{}.FS(dir)
			there, err := disk.Scan(folder)
			if err != nil {
				return nil, fault.Disk("read", dir, err)
			}
			if digest := there.Digest(); digest != recorded[s.name] && digest != s.files.Digest() || disk.Unhashed(folder) != nil {
				return nil, fault.New(fault.Conflict, "%s holds files that pack did not write", dir).
					WithHint("Bring any edits over to the original, delete that folder, and pack again.")
			}
		}
		copies = append(copies, s)
	}
	return copies, nil
}

func replaceFolder(dir string, s *shipment) error {
	if _, err := os.Lstat(dir); err != nil {
		return disk.PublishFolder(dir, s.files)
	}
	aside, err := os.MkdirTemp(filepath.Dir(dir), ".old-")
	if err != nil {
		return fault.Disk("write", filepath.Dir(dir), err)
	}
	defer os.RemoveAll(aside)
	old := filepath.Join(aside, s.name)
	if err := os.Rename(dir, old); err != nil {
		return fault.Disk("replace", dir, err)
	}
	if err := disk.PublishFolder(dir, s.files); err != nil {
		return errors.Join(err, os.Rename(old, dir))
	}
	return nil
}

type person struct {
	Name string `json:"name"`
}

// listedPlugin is a plugin.json, and with a Source an entry of a marketplace. It has no
// version, so that Claude Code takes each commit as one.
type listedPlugin struct {
	Name        string  `json:"name"`
	Source      string  `json:"source,omitempty"`
	Description string  `json:"description"`
	Author      *person `json:"author,omitempty"`
}

type marketplace struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Owner       person         `json:"owner"`
	Plugins     []listedPlugin `json:"plugins"`
}

// missingManifests names the plugin, and gives the text of the manifests that it lacks. One that is there is the author's.
func (p *Plugin) missingManifests(shipments []*shipment) (manifests map[string][]byte, warnings []string, err error) {
	var own struct{ Name, Description string }
	hasManifest, err := readJSONFile(p.file(pluginManifest), &own)
	if err != nil {
		return nil, nil, err
	}
	var listing struct {
		Name    string
		Plugins []person
	}
	hasMarketplace, err := readJSONFile(p.file(marketplaceManifest), &listing)
	if err != nil {
		return nil, nil, err
	}
	p.Name = cmp.Or(own.Name, names.Strict(filepath.Base(p.Path)))
	if !hasManifest && checkPlainName("a marketplace", p.Name) != nil {
		return nil, nil, fault.New(fault.Usage, "a plugin is named after its folder, and %q will not do", filepath.Base(p.Path)).WithHint("Choose a folder named with a-z, 0-9 and hyphens.")
	}
	p.Marketplace = cmp.Or(listing.Name, marketplaceName(p.Name))
	plugin := listedPlugin{Name: p.Name, Description: cmp.Or(own.Description, "Agent skills of "+p.Name), Author: &person{cmp.Or(shipments[0].skill.Author, p.Name)}}
	manifests = map[string][]byte{}
	if !hasManifest {
		manifests[pluginManifest], err = textfile.EncodeJSON(plugin)
	}
	if !hasMarketplace && err == nil {
		entry := listedPlugin{Name: p.Name, Source: "./", Description: plugin.Description}
		manifests[marketplaceManifest], err = textfile.EncodeJSON(marketplace{p.Marketplace, plugin.Description, *plugin.Author, []listedPlugin{entry}})
	}
	if hasMarketplace && !slices.Contains(listing.Plugins, person{p.Name}) {
		warnings = append(warnings, p.file(marketplaceManifest)+` does not list the plugin; add {"name": "`+p.Name+`", "source": "./"} to its plugins`)
	}
	return manifests, warnings, err
}

// marketplaceName avoids the names that Claude Code keeps for Anthropic's own marketplaces.
func marketplaceName(plugin string) string {
	reserved := []string{"agent-skills", "knowledge-work-plugins", "life-sciences", "financial-services-plugins", "first-party-plugins", "healthcare"}
	if slices.Contains(reserved, plugin) || strings.HasPrefix(plugin, "claude") || strings.HasPrefix(plugin, "anthropic") {
		return "community-" + plugin
	}
	return plugin
}

func readJSONFile[T any](path string, target *T) (exists bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fault.Disk("read", path, err)
	}
	text, err := textfile.Decode(path, data)
	if err != nil {
		return true, err
	}
	return true, textfile.DecodeJSON(path, text, target)
}

func writeJSONFile[T any](path string, value T) error {
	text, err := textfile.EncodeJSON(value)
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(path, text, 0o644)
}
