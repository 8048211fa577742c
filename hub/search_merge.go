package hub

import (
	"cmp"
	"slices"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/format/address"
)

// merge joins the hits that are the same skill, and drops those that cannot be installed.
func merge(hubs []searchable, found [][]source.Hit) (hits []Hit) {
	byIdentity := map[string]int{}
	for h, hub := range hubs {
		for rank, hit := range found[h] {
			key := address.Identity(hit.Address, hit.Name)
			if key == "" || hit.Name == "" {
				continue
			}
			i, seen := byIdentity[key]
			if !seen {
				i = len(hits)
				byIdentity[key] = i
				hits = append(hits, Hit{Name: hit.Name, Source: hit.Address, Rank: rank + 1})
			}
			same := &hits[i]
			same.Description, same.Rank = cmp.Or(same.Description, hit.Description), min(same.Rank, rank+1)
			same.Installs, same.Stars = max(same.Installs, hit.Installs), max(same.Stars, hit.Stars)
			if !slices.Contains(same.Hubs, hub.name) {
				same.Hubs = append(same.Hubs, hub.name)
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return a.Rank - b.Rank })
	return hits
}
