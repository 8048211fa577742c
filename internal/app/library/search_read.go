package library

import (
	"context"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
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

// ReadBody is the text of a skill: from this machine if it is here, and else from its source.
func ReadBody(ctx context.Context, a *app.App, found Found) (string, error) {
	if found.Path != "" {
		parsed, err := skill.Load(found.Path, a.Limits)
		if parsed == nil {
			return "", err
		}
		return parsed.Body, nil
	}
	if found.Tier == workspace.TierBuiltin {
		return builtinBody(ctx, a, found.Name)
	}
	preview, err := PreviewAddress(ctx, a, found.Source, SectionFull)
	if err != nil {
		return "", err
	}
	if preview.Shown == nil {
		return "", fault.New(fault.ChoiceNeeded, "%s holds %d skills", found.Source, len(preview.Offers))
	}
	return preview.Shown.Body, nil
}

func builtinBody(ctx context.Context, a *app.App, name string) (string, error) {
	locations, err := a.Locate(ctx)
	for _, location := range locations {
		if location.Name == name {
			parsed, err := location.Load(a.Limits)
			if parsed == nil {
				return "", err
			}
			return parsed.Body, nil
		}
	}
	return "", err
}
