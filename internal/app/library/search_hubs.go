package library

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/internal/format/address"
	"github.com/skillctl/skillctl/registry"
)

// SearchRequest is the `search` command.
type SearchRequest struct {
	// Permitted is as in Options.
	Permitted bool
	registry.Query
	// Dir and Local both keep the query from the hubs.
	Dir   string
	Local bool
	// Hubs replaces the default hubs.
	Hubs []string
}

// Search ranks what the library and the hubs find in one list. A hub that
// fails is a warning, unless all do and nothing here matches.
func Search(ctx context.Context, a *app.App, request SearchRequest) (*SearchResults, error) {
	if err := checkQuery(request.Query); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var answers hub.Answers
	var asking sync.WaitGroup
	var refused error
	asking.Go(func() { answers, refused = askHubs(ctx, a, request) })
	lib, err := Open(ctx, a, Options{Dir: request.Dir, Local: request.Local, Plugins: true, Permitted: request.Permitted})
	if err != nil {
		return nil, err
	}
	defer lib.Close()
	asking.Wait()
	if refused != nil {
		return nil, refused
	}
	results, err := lib.SearchWith(ctx, request.Query, answers.Hits)
	if err != nil {
		return nil, err
	}
	if len(answers.Failures) > 0 && len(answers.Failures) == len(answers.Asked) && results.Total == 0 {
		return nil, noHubAnswered(answers.Failures)
	}
	for _, failure := range answers.Failures {
		results.Warnings = append(results.Warnings, failure.Error())
	}
	if a.Offline && len(request.Hubs) > 0 {
		results.Warnings = append(results.Warnings, "no hub was asked, since skillctl is offline")
	}
	return results, nil
}

// SearchWith ranks what the hubs found for the query together with the library's skills.
func (l *Library) SearchWith(ctx context.Context, query registry.Query, fromHubs []hub.Hit) (*SearchResults, error) {
	for _, hit := range fromHubs {
		same, err := l.placeOf(ctx, hit)
		if err != nil {
			return nil, err
		}
		query.Candidates = append(query.Candidates, registry.Candidate{
			Name: hit.Name, Description: hit.Description, Popularity: cmp.Or(hit.Installs, hit.Stars), Same: same,
		})
	}
	return l.search(ctx, query, fromHubs)
}

func (r *SearchResult) addHubs(hit hub.Hit, candidate registry.Candidate) {
	r.Hubs = hit.Hubs
	r.Installs = hit.Installs
	r.Stars = hit.Stars
	if candidate.Same == (registry.Place{}) {
		r.Slug = ""
		r.Source = hit.Source
		r.Owner = OwnerOf(hit.Source)
		r.Entry = registry.Entry{}
	}
}

func askHubs(ctx context.Context, a *app.App, request SearchRequest) (hub.Answers, error) {
	// The hubs tell no category or risk, so a filter would drop all that they find.
	filtered := request.Category != "" || request.Risk != ""
	if request.Dir != "" || request.Local || filtered && len(request.Hubs) == 0 {
		return hub.Answers{}, nil
	}
	// Early pages ask the same, so they share one order and one cached answer.
	const early, most = 50, 100
	limit := early
	if request.Limit == 0 || request.Limit > early-request.Offset {
		limit = most
	}
	client := a.Hub()
	defer client.Close()
	if !a.Offline {
		a.Tell(app.AskingHubs{})
	}
	return client.Search(ctx, request.Text, request.Hubs, limit)
}

// placeOf finds a hub's hit among the installed skills, or else in the catalogs.
func (l *Library) placeOf(ctx context.Context, hit hub.Hit) (registry.Place, error) {
	identity := address.Identity(hit.Source, hit.Name)
	entries, err := l.Find(ctx, hit.Name)
	for _, entry := range entries {
		if address.Identity(l.Describe(entry).Source, entry.Name) == identity {
			return entry.Place, nil
		}
	}
	var renamed registry.Place
	for place, location := range l.state.Load().tiers {
		folder, _, _ := strings.Cut(location.Source[strings.LastIndex(location.Source, "/")+1:], "#")
		if folder != "" && address.Identity(location.Source, folder) == identity && (renamed.Path == "" || place.Path < renamed.Path) {
			renamed = place
		}
	}
	return renamed, err
}

func noHubAnswered(failures []error) error {
	var reasons []string
	for _, failure := range failures {
		reasons = append(reasons, failure.Error())
	}
	first := fault.From(failures[0])
	return fault.New(first.Code, "nothing on this machine matches, and no hub answered:\n%s", strings.Join(reasons, "\n")).
		WithHint("%s Add --local to leave the hubs out.", first.Hint)
}
