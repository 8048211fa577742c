package hub

import (
	"context"

	"github.com/skillctl/skillctl/hub/internal/source"
)

// atOwnVersions moves each bundle to the release that the range gives for that
// skill, in a repository where skills have tags of their own. An update would do the same.
func (c *Client) atOwnVersions(ctx context.Context, release *source.Release, bundles []Bundle) {
	var pins []Pin
	var places []*Bundle
	for i, b := range bundles {
		if b.Err == nil && release.VersionedApart {
			pins = append(pins, Pin{Source: b.Source, Resolved: b.Resolved, Name: b.Name, NotAfter: release.Address.Known.NotAfter})
			places = append(places, &bundles[i])
		}
	}
	for i, own := range c.Latest(ctx, pins) {
		if own.Err == nil && own.Resolved == pins[i].Resolved {
			places[i].Tag = own.Tag
		} else {
			own.PinnedTag, own.HeldBack = "", ""
			*places[i] = own
		}
	}
}
