package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/pkg/skill"
)

// indexSite gives each skill of a well-known index as NAME/SKILL.md. A site keeps
// no history, so Resolved is only a digest that tells whether those files have changed.
func (c *Client) indexSite(ctx context.Context, release *source.Release) (Listing, error) {
	listing := Listing{Source: release.Address.String()}
	for _, reject := range release.Rejects {
		listing.Warnings = append(listing.Warnings, reject.Problem)
	}
	jobs := make([]job, len(release.Offers))
	for i, offer := range release.Offers {
		jobs[i] = job{Pin: Pin{Source: offer.Address.String(), Name: offer.Name}, address: offer.Address}
	}
	digest := sha256.New()
	var firstFailure error
	for i, bundle := range c.run(ctx, jobs, false) {
		main, found := bundle.Files.Find(skill.FileName)
		if !found {
			listing.Warnings = append(listing.Warnings, fmt.Sprintf("%s is left out: %v", jobs[i].Source, bundle.Err))
			firstFailure = cmp.Or(firstFailure, bundle.Err)
			continue
		}
		main.Path = path.Join(release.Offers[i].Name, skill.FileName)
		if _, isRepeated := listing.Files.Find(main.Path); !isRepeated {
			listing.Files = append(listing.Files, main)
			fmt.Fprintf(digest, "%s %x\n", main.Path, main.Sum())
		}
	}
	if len(listing.Files) == 0 {
		return Listing{}, firstFailure
	}
	listing.Resolved = fmt.Sprintf("sha256:%x", digest.Sum(nil))
	return listing, ctx.Err()
}
