package change

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/pkg/workspace"
)

// Offered is what Install would choose from.
type Offered struct {
	Skills  []hub.Candidate `json:"skills"`
	Plugins []hub.Plugin    `json:"plugins,omitzero"`
	// Warnings say what Install would pass over.
	Warnings []string `json:"warnings"`
}

// Offers lists the skills and the plugins at each address, or the skills of the plugin that is named.
func Offers(ctx context.Context, a *app.App, options InstallOptions) (Offered, error) {
	client := a.Hub()
	defer client.Close()
	offered := Offered{Skills: []hub.Candidate{}, Plugins: []hub.Plugin{}, Warnings: []string{}}
	pick := options.Pick
	pick.Agents = options.How.Agents
	// An address can be listed even from a broken workspace.
	if ws, err := a.Workspace(ctx); err == nil {
		here, _ := ws.Locate(ctx)
		pick, _ = forWorkspace(ctx, ws, options, here)
	}
	pick.PassedOver = func(line string) { offered.Warnings = append(offered.Warnings, line) }
	for _, pick.Address = range options.withLinkedFolders(a) {
		if err := offered.add(ctx, a, client, pick); err != nil {
			return Offered{}, err
		}
	}
	return offered, nil
}

func (o *Offered) add(ctx context.Context, a *app.App, client *hub.Client, pick hub.Request) error {
	if address.Stored(pick.Address).IsBaseline() {
		return fault.New(fault.Usage, "%s is a baseline, which is installed whole", app.WithoutSecrets(pick.Address)).
			WithHint("To see what it brings, put --dry-run in place of --list.")
	}
	inCatalog, isPlugin, err := library.NewCatalogs(a).Plugin(pick.Address)
	if err != nil {
		return err
	}
	if isPlugin {
		pick.Address, pick.Plugin = inCatalog.Address, inCatalog.Plugin
	}
	skills, err := offersAtHand(ctx, a, client, pick.Address)
	if err != nil || skills != nil {
		o.Skills = append(o.Skills, skills...)
		return err
	}
	skills, listErr := client.List(ctx, pick)
	o.Skills = append(o.Skills, skills...)
	mayHavePlugins := listErr == nil || fault.Is(listErr, fault.NotFound)
	if !mayHavePlugins || pick.Plugin != "" || len(pick.Skills) > 0 {
		return listErr
	}
	listed, err := client.Marketplace(ctx, pick)
	o.Plugins = append(o.Plugins, listed.Plugins...)
	o.Warnings = append(o.Warnings, listed.Warnings...)
	if len(listed.Plugins)+len(listed.Warnings) == 0 {
		return cmp.Or(listErr, err)
	}
	return nil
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
