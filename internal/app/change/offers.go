package change

import (
	"context"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Offers lists the skills that Install would choose from at each address, and says which it would pass over.
func Offers(ctx context.Context, a *app.App, options InstallOptions) (offers []hub.Candidate, passedOver []string, err error) {
	client := a.Hub()
	defer client.Close()
	offers, passedOver = []hub.Candidate{}, []string{}
	pick := options.Pick
	pick.Agents = options.How.Agents
	// An address can be listed even from a broken workspace.
	if ws, err := a.Workspace(ctx); err == nil {
		here, _ := ws.Locate(ctx)
		pick, _ = forWorkspace(ctx, ws, options, here)
	}
	pick.PassedOver = func(line string) { passedOver = append(passedOver, line) }
	for _, pick.Address = range options.Addresses {
		candidates, err := offersAtHand(ctx, a, client, pick.Address)
		if err == nil && candidates == nil {
			candidates, err = client.List(ctx, pick)
		}
		if err != nil {
			return nil, nil, err
		}
		offers = append(offers, candidates...)
	}
	return offers, passedOver, nil
}

// offersAtHand are the builtin, or else the catalogs' skills, that install takes a bare name for.
func offersAtHand(ctx context.Context, a *app.App, client *hub.Client, name string) (offers []hub.Candidate, err error) {
	if !address.IsBareName(name) {
		return nil, nil
	}
	here, err := a.Locate(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(here, func(l workspace.Location) bool { return l.Name == name && l.Tier == workspace.TierBuiltin }); i >= 0 {
		builtin, err := here[i].Load(a.Limits)
		if err != nil {
			return nil, err
		}
		return []hub.Candidate{{Name: name, Description: builtin.Description, Source: name}}, nil
	}
	pins, err := library.NewCatalogs(a).Pins(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, pin := range pins {
		candidates, err := client.List(ctx, hub.Request{Address: pin.Source})
		if err != nil {
			return nil, err
		}
		offers = append(offers, candidates...)
	}
	return offers, nil
}
