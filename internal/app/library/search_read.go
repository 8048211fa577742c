package library

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/check/abilities"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/files/disk"
	"github.com/skillctl/skillctl/internal/format/names"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// AddressFor is what to give `install` in a workspace of that scope. By its slug, a catalog's
// skill comes at the commit that was searched, and the workspace's own needs no download.
func (f Found) AddressFor(scope workspace.Scope) string {
	if f.Slug != "" && !f.Plugin && (f.Catalog != "" || f.Scope == scope) {
		return f.Slug
	}
	return f.Source
}

// Reading is a skill's text, and what it can do.
type Reading struct {
	Body      string
	Abilities *abilities.Set
}

// Read reads a skill from this machine if it is here, and else from its source.
func Read(ctx context.Context, a *app.App, found Found) (Reading, error) {
	if found.Path != "" {
		parsed, err := skill.Load(found.Path, a.Limits)
		if parsed == nil {
			return Reading{}, err
		}
		reading := readingOf(parsed, disk.Disk{}.FS(found.Path), a.Limits)
		if found.Catalog != "" && !filepath.IsAbs(found.Source) {
			reading.Abilities.Unread = append(reading.Abilities.Unread, notDownloaded)
		}
		return reading, nil
	}
	if found.Tier == workspace.TierBuiltin {
		return readBuiltin(ctx, a, found.Name)
	}
	preview, err := PreviewAddress(ctx, a, found.Source, SectionFull)
	if err != nil {
		return Reading{}, err
	}
	if preview.Shown == nil {
		return Reading{}, fault.New(fault.ChoiceNeeded, "%s holds %d skills", found.Source, len(preview.Offers))
	}
	return Reading{preview.Shown.Body, preview.Shown.Abilities}, nil
}

func readingOf(parsed *skill.Skill, folder fs.FS, limits skill.Limits) Reading {
	paths, _ := listFiles(folder, limits.Files)
	return Reading{parsed.Body, abilitiesIn(folder, paths, limits)}
}

func readBuiltin(ctx context.Context, a *app.App, name string) (Reading, error) {
	locations, err := a.Locate(ctx)
	for _, location := range locations {
		if location.Name == name {
			parsed, err := location.Load(a.Limits)
			if parsed == nil {
				return Reading{}, err
			}
			return readingOf(parsed, location.FS, a.Limits), nil
		}
	}
	return Reading{}, err
}

// Pin names the files that installing a result would bring: for a catalog's, those of its commit.
func (l *Library) Pin(result SearchResult) hub.Pin {
	if catalog, ok := l.catalogOf(result.Entry); ok {
		return catalog.pin(result.Entry)
	}
	if result.Tier != "" {
		return hub.Pin{Source: result.Path}
	}
	return hub.Pin{Source: result.Source, Name: names.Folder(result.Name)}
}
