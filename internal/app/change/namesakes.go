package change

import (
	"context"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/fault"
)

// fetchNamesake asks which of the catalogs' skills of one name is meant, if there is someone to ask.
func fetchNamesake(ctx context.Context, client *hub.Client, pick hub.Request, pins []hub.Pin) ([]hub.Bundle, error) {
	var sources []string
	var offers []hub.Candidate
	for _, pin := range pins {
		sources = append(sources, pin.Source)
		offers = append(offers, hub.Candidate{Name: pick.Address, Source: pin.Source})
	}
	if pick.Choose == nil {
		return nil, fault.New(fault.ChoiceNeeded, "your catalogs have %d skills named %s:\n%s", len(pins), pick.Address, strings.Join(sources, "\n")).
			WithHint("Install one of them by its address.")
	}
	picked, err := pick.Choose(offers)
	if err != nil {
		return nil, err
	}
	var chosen []hub.Pin
	for _, i := range picked {
		chosen = append(chosen, pins[i])
	}
	return fromCatalog(ctx, client, pick, chosen), nil
}
