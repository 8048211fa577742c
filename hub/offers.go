package hub

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/format/address"
)

// fetchOffers downloads the chosen entries of a source that only lists other addresses.
func (c *Client) fetchOffers(ctx context.Context, release *source.Release, request Request) ([]Bundle, error) {
	offers, missing := namedOffers(release, request.Skills)
	if len(request.Skills) == 0 && release.Address.Name == "" && !request.All && len(offers) > 1 {
		chosen, err := choose(release.Address.String(), describeOffers(offers), request.Choose)
		if err != nil {
			return nil, err
		}
		offers = at(offers, chosen)
	}
	jobs := make([]job, len(offers))
	for i, offer := range offers {
		jobs[i] = job{Pin: Pin{Source: offer.Address.String(), Name: offer.Name}, address: offer.Address}
	}
	bundles := append(c.run(ctx, jobs, false), missing...)
	if i := slices.IndexFunc(bundles, func(b Bundle) bool { return b.Err == nil }); i >= 0 {
		bundles[i].Warnings = append(bundles[i].Warnings, release.Warnings...)
		for _, reject := range release.Rejects {
			bundles[i].Warnings = append(bundles[i].Warnings, reject.Problem+", and was left out")
		}
	}
	return bundles, nil
}

func listOffers(release *source.Release, request Request) ([]Candidate, error) {
	offers, missing := namedOffers(release, request.Skills)
	if len(missing) > 0 {
		return nil, missing[0].Err
	}
	candidates := describeOffers(offers)
	if len(request.Skills) == 0 {
		candidates = append(candidates, describeOffers(release.Rejects)...)
	}
	return candidates, nil
}

// namedOffers gives every offer if no name is given.
func namedOffers(release *source.Release, wanted []string) (offers []source.Offer, missing []Bundle) {
	if name := release.Address.Name; name != "" {
		wanted = []string{name}
	}
	if len(wanted) == 0 || slices.Contains(wanted, "*") {
		return release.Offers, nil
	}
	var there []string
	for _, offer := range release.Offers {
		there = append(there, offer.Name)
		if slices.ContainsFunc(wanted, func(name string) bool { return address.SameName(name, offer.Name) }) {
			offers = append(offers, offer)
		}
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(offers, func(offer source.Offer) bool { return address.SameName(name, offer.Name) }) {
			where := release.Address.Location
			missing = append(missing, Bundle{Name: name, Source: where, Err: noSuch(where, "skill named", name, there)})
		}
	}
	return offers, missing
}

func describeOffers(offers []source.Offer) []Candidate {
	candidates := make([]Candidate, len(offers))
	for i, offer := range offers {
		candidates[i] = Candidate{Name: offer.Name, Description: offer.Description, Source: offer.Address.String(), Problem: offer.Problem}
	}
	return candidates
}
