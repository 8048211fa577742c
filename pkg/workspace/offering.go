package workspace

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/check/policy"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace/internal/lockfile"
	"github.com/skillctl/skillctl/pkg/workspace/internal/manifest"
)

// offering is what a collection's source has now.
type offering struct {
	about   hub.Collection
	members []offered
	// policy is set for a baseline. It is known even if failure says why the members are not.
	policy  *policy.Policy
	failure error
}

// offered is one skill of an offering.
type offered struct {
	// name is what it is installed as. A baseline may have chosen another than the bundle's.
	name string
	// bundle is empty for a builtin, which a baseline can list.
	bundle    hub.Bundle
	isBuiltin bool
	defaults  lockfile.Defaults
	// claimedTag is the tag that a baseline's lockfile has for the skill.
	claimedTag string
}

// lockClaimedTag lets a restore name the version as the baseline does.
func (o offered) lockClaimedTag(lock *lockfile.Entry) {
	if address.Stored(lock.Source).IsTagRange() {
		lock.Tag = cmp.Or(lock.Tag, o.claimedTag)
	}
}

// offering asks a source for a collection. known is the state that needs no download, or "".
func (v *view) offering(request hub.Request, known string, agents []string) (*offering, error) {
	if _, err := v.localSource(request.Address); err != nil {
		return nil, err
	}
	// The agents, and what is installed, decide among several builds of one skill.
	request.Agents, _ = v.audience(&manifest.Entry{Agents: agents}, v.records.manifest.Settings)
	for _, entry := range v.records.wanted.Skills {
		if path, isLocal := v.ws.localPath(entry.Source); isLocal && filepath.IsLocal(entry.Source) {
			request.Installed = append(request.Installed, path)
		} else if entry.Source != "" {
			request.Installed = append(request.Installed, entry.Source)
		}
	}
	if !address.Stored(request.Address).IsBaseline() { // a baseline's policy waits for nothing
		request.NotAfter = v.notAfter()
	}
	key := offeringKey{address: request.Address, version: request.Version, resolved: request.Resolved, plugin: request.Plugin, known: known}
	return v.downloads.offering(key, func(ctx context.Context, client *hub.Client) (*offering, error) {
		if address.Stored(request.Address).IsBaseline() {
			return v.ws.fetchBaseline(ctx, client, request, known)
		}
		return fetchCollection(ctx, client, request, known)
	})
}

func fetchCollection(ctx context.Context, client *hub.Client, request hub.Request, known string) (*offering, error) {
	var passedOver []string
	request.PassedOver = func(line string) { passedOver = append(passedOver, line) }
	collection, err := client.Collect(ctx, request, known)
	if err != nil {
		return nil, err
	}
	o := &offering{about: collection}
	o.about.Warnings = slices.Concat(passedOver, collection.Warnings)
	for _, bundle := range collection.Bundles {
		o.members = append(o.members, offered{name: bundle.Name, bundle: bundle})
	}
	return o, nil
}
