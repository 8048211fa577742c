package change

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/skillctl/skillctl/hub"
)

// fromCatalog takes skills at the versions that a catalog shows, with the skills that they need.
func fromCatalog(ctx context.Context, client *hub.Client, pick hub.Request, pins []hub.Pin) (bundles []hub.Bundle) {
	for _, shown := range client.Restore(ctx, pins) {
		if !pick.Needs || len(shown.Needs) == 0 {
			bundles = append(bundles, shown)
			continue
		}
		// A skill and its needs come from one commit, and only the newest can be asked for them.
		newest, err := client.Fetch(ctx, hub.Request{Address: shown.Source, Needs: true, Agents: pick.Agents, Installed: pick.Installed})
		if err == nil && len(newest) > 0 && newest[0].Files.Digest() == shown.Files.Digest() {
			bundles = append(bundles, newest...)
			continue
		}
		shown.Warnings = append(shown.Warnings, "it needs "+english.WordSeries(shown.Needs, "and")+
			", which could not be had at the catalog's version; run `skillctl catalog update`, and install it again")
		bundles = append(bundles, shown)
	}
	return bundles
}
