package hub

import (
	"context"

	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
)

// matchEarlier serves the pins that know their files only by digest, from a site that
// has moved on since and keeps its earlier downloads.
func (c *Client) matchEarlier(ctx context.Context, pins []Pin, bundles []Bundle) {
	for i, j := range c.jobs(pins) {
		isByDigest := j.address.Kind == address.Site && j.Resolved == "" && j.Digest != ""
		if !isByDigest || bundles[i].Err != nil || j.matches(bundles[i]) {
			continue
		}
		earlier, err := c.findEarlier(ctx, &j)
		if err != nil {
			bundles[i] = Bundle{Name: j.Name, Source: j.Source, Err: err}
		} else if earlier != nil {
			bundles[i] = *earlier
		}
	}
}

func (c *Client) findEarlier(ctx context.Context, j *job) (*Bundle, error) {
	release, err := c.locate(ctx, j.address, "")
	if err != nil || release.Earlier == nil {
		return nil, err
	}
	for _, earlier := range release.Earlier() {
		j.shelf, err = open(ctx, earlier)
		if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Integrity) {
			continue // a lost or damaged download need not be the one that is wanted
		} else if err != nil {
			return nil, err
		}
		loaded, err := c.load(ctx, j.shelf.tree, []pick{j.pick(ctx, false)})
		if err == nil && j.matches(loaded[0]) {
			return &loaded[0], nil
		}
	}
	return nil, ctx.Err()
}
