package change

import (
	"context"

	"github.com/skillctl/skillctl/hub"
)

// fromCatalog takes skills at the versions that a catalog shows, with the skills that they need from the same commit.
func fromCatalog(ctx context.Context, client *hub.Client, pick hub.Request, pins []hub.Pin) (bundles []hub.Bundle) {
	for _, pin := range pins {
		fetched, err := client.Fetch(ctx, hub.Request{
			Address: pin.Source, Resolved: pin.Resolved,
			Needs: pick.Needs, Agents: pick.Agents, Installed: pick.Installed, PassedOver: pick.PassedOver,
		})
		if err != nil {
			fetched = []hub.Bundle{{Name: pin.Name, Source: pin.Source, Err: err}}
		}
		bundles = append(bundles, fetched...)
	}
	return bundles
}
