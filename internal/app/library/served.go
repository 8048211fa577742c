package library

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/format/prompt"
	"github.com/skillctl/skillctl/registry"
)

// IsEnabled reports whether an agent may use a skill as its own. All skills of a tree count.
func (l *Library) IsEnabled(entry registry.Entry) bool {
	return l.options.Dir != "" || l.state.Load().tiers[entry.Place].Enabled
}

// InstalledName is a skill's name in its workspace; "" for a catalog's or a tree's.
func (l *Library) InstalledName(entry registry.Entry) string {
	return l.state.Load().tiers[entry.Place].Name
}

// Enabled is one page of the enabled skills, by name, and how many there are on all pages.
// except, if set, leaves out installed skills by their names.
func (l *Library) Enabled(ctx context.Context, offset, limit int, except func(name string) bool) (entries []registry.Entry, total int, err error) {
	if l.options.Dir != "" {
		page, err := l.Registry.Search(ctx, registry.Query{Offset: offset, Limit: limit})
		if err != nil {
			return nil, 0, err
		}
		for _, hit := range page.Hits {
			entries = append(entries, hit.Entry)
		}
		return entries, page.Total, nil
	}
	var names []string
	for place, location := range l.state.Load().tiers {
		if location.Enabled && (except == nil || !except(place.Path)) {
			names = append(names, place.Path)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	page := names[min(offset, len(names)):]
	for _, name := range page[:min(limit, len(page))] {
		found, err := l.Find(ctx, name)
		if err != nil {
			return nil, 0, err
		}
		if len(found) == 1 && l.IsEnabled(found[0]) {
			entries = append(entries, found[0])
		}
	}
	return entries, len(names), nil
}

// Files lists the files of a skill that are on this machine.
func (l *Library) Files(entry registry.Entry) []string {
	files, _ := listFiles(l.filesOf(entry), l.app.Limits.Files)
	return files
}

// PromptEntry is what a prompt says of a skill.
func PromptEntry(entry registry.Entry) prompt.Entry {
	listed := prompt.Entry{Name: entry.Slug, Description: entry.Description}
	if entry.Dir != "" {
		listed.Location = app.MainFileIn(entry.Dir)
	}
	return listed
}
