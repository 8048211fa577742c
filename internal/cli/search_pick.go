package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/app/library"
)

func (in *invocation) pickResults(ctx context.Context, a *app.App, results []library.SearchResult) error {
	var rows [][]string
	for _, result := range results {
		from := origins(result)
		if result.Slug == "" { // only its address says whose skill a hub's hit is
			from = append([]string{result.Source}, from[len(result.Hubs):]...)
		}
		about := strings.Trim(strings.Join(from, ", ")+": "+result.Description, ": ")
		rows = append(rows, []string{cmp.Or(result.Slug, result.Name), about})
	}
	picked, err := in.out.Pick(ctx, "Install which of these?", rows)
	if err != nil {
		return err
	}
	ws, err := a.Workspace(ctx)
	if err != nil {
		return err
	}
	var o installOptions
	for _, i := range picked {
		address := results[i].Source
		// By name, a catalog's skill comes at its pinned commit, and the workspace's own needs no download.
		if results[i].Catalog != "" || results[i].Scope == ws.Scope() {
			address = results[i].Slug
		}
		o.Addresses = append(o.Addresses, address)
	}
	return in.install(ctx, a, o)
}
