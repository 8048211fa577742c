package hub

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub/internal/marketplace"
	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/internal/format/shell"
)

// Marketplace is the plugins at an address: those that it lists, and the one that it is itself.
type Marketplace struct {
	// Name is the one that it gives itself.
	Name    string
	Plugins []Plugin
	// Warnings name the files and entries that could not be read.
	Warnings []string
}

// Plugin is an entry of a marketplace. Its text is untrusted.
type Plugin struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Version     string   `json:"version,omitempty"`
	Category    string   `json:"category,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Source is where a plugin is kept, if that is outside the marketplace.
	Source string `json:"source,omitempty"`
	// Problem is why the plugin cannot be installed, if its entry shows that.
	Problem string `json:"problem,omitempty"`
}

// Marketplace lists the plugins at a request's address, and fetches none of them. Most addresses have none.
func (c *Client) Marketplace(ctx context.Context, request Request) (Marketplace, error) {
	if a, _ := c.parser.Parse(request.Address); a.Kind == address.ClawHub || a.Kind == address.SkillsMP {
		return Marketplace{}, nil // these hubs serve single skills
	}
	release, err := c.locateRequest(ctx, request, "")
	if err != nil || release.Offers != nil || release.DefaultName != "" {
		return Marketplace{}, err
	}
	s, err := open(ctx, release)
	if err != nil || s.name != "" {
		return Marketplace{}, err
	}
	return s.describeMarket(ctx)
}

func (s *shelf) describeMarket(ctx context.Context) (Marketplace, error) {
	m, err := s.market(ctx)
	if fault.Is(err, fault.Invalid) { // the skills beside it can still be listed
		return Marketplace{Warnings: []string{err.Error()}}, nil
	}
	if err != nil {
		return Marketplace{}, err
	}
	described := Marketplace{Name: m.Name}
	for _, entry := range m.Entries {
		p := Plugin{Name: entry.Name, Description: entry.Description, Version: entry.Version, Category: entry.Category, Tags: slices.Concat(entry.Tags, entry.Keywords)}
		if place, err := entry.Place(s.Address); err != nil {
			p.Problem = err.Error()
		} else if entry.Source.IsElsewhere() {
			place.Address.Path = place.Folder
			p.Source = place.Address.String()
		}
		described.Plugins = append(described.Plugins, p)
	}
	for _, err := range m.Unreadable {
		described.Warnings = append(described.Warnings, err.Error())
	}
	return described, nil
}

// market is a marketplace, with the shelf that holds it.
type market struct {
	*marketplace.Marketplace
	shelf *shelf
}

func (s *shelf) market(ctx context.Context) (market, error) {
	files, err := s.readFiles(ctx, slices.Concat(marketplace.Files, marketplace.ManifestFiles))
	return market{Marketplace: marketplace.Read(files), shelf: s}, err
}

func openMarket(ctx context.Context, release *source.Release) (market, error) {
	if release.Offers != nil {
		return market{}, fault.New(fault.NotFound, "%s lists skills, and no plugins", release.Address).WithHint("Take them with --follow, --all or --skill NAME.")
	}
	s, err := open(ctx, release)
	if err != nil {
		return market{}, err
	}
	return s.market(ctx)
}

// readFiles gives those of the paths below the shelf's folder that are files.
func (s *shelf) readFiles(ctx context.Context, paths []string) (files []marketplace.File, err error) {
	contents, err := s.tree.ReadPaths(ctx, s.top, paths, marketplace.MaxFileBytes)
	for i, data := range contents {
		if data != nil {
			files = append(files, marketplace.File{Path: paths[i], Label: s.tree.Label + "/" + path.Join(s.top.Path, paths[i]), Data: data})
		}
	}
	return files, err
}

// pluginsElsewhere says how many of a marketplace's plugins its own skills do not cover. It is empty for none.
func (s *shelf) pluginsElsewhere(ctx context.Context) string {
	if s.name != "" || s.tree.IsSkill(s.top) || s.Address.Kind == address.ClawHub {
		return ""
	}
	// Only the first marketplace is read. That is mostly Claude Code's, which has come with the skills.
	first := slices.IndexFunc(marketplace.Files, func(file string) bool { return s.tree.Has(s.top, file) })
	if first < 0 {
		return ""
	}
	files, _ := s.readFiles(ctx, marketplace.Files[first:first+1]) // one that nobody asked for fails nothing
	entries := marketplace.Read(files).Entries
	elsewhere := 0
	for _, entry := range entries {
		if entry.Source.IsElsewhere() {
			elsewhere++
		}
	}
	if elsewhere == 0 {
		return ""
	}
	return fmt.Sprintf("%d of the marketplace's %s %s kept elsewhere and not taken; see them with --list, and take one with --plugin NAME",
		elsewhere, english.Plural(len(entries), "plugin", ""), english.PluralWord(elsewhere, "is", "are"))
}

// pointToPlugin adds to the error for a skill that is not there how to take the plugin of that name, if there is one.
func (s *shelf) pointToPlugin(ctx context.Context, name string, err error) error {
	if !fault.Is(err, fault.NotFound) {
		return err
	}
	m, _ := s.market(ctx) // it only chooses a hint
	entry, noPlugin := m.Find(name, s.tree.Label)
	if noPlugin != nil {
		return err
	}
	return fault.From(err).WithHint("%s is a plugin there. Take it with `skillctl install %s`.", name, shell.Command(s.exactAddress().String(), "--plugin", entry.Name))
}

// pickBesidePlugins is pick, and says what a request for everything, or for a skill that is not there, has missed.
func (s *shelf) pickBesidePlugins(ctx context.Context, request Request) ([]pick, error) {
	picks, err := s.pick(ctx, request, true)
	takesAll := request.All || slices.Contains(request.Skills, "*")
	if !fault.Is(err, fault.NotFound) && (err != nil || !takesAll || request.PassedOver == nil) {
		return picks, err
	}
	line := s.pluginsElsewhere(ctx)
	switch {
	case line == "":
	case err != nil:
		err = fault.From(err).WithHint("%s.", line)
	default:
		request.PassedOver(line)
	}
	return picks, err
}
