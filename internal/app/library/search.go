package library

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/skillctl/skillctl/hub"
	"github.com/skillctl/skillctl/internal/app"
	"github.com/skillctl/skillctl/internal/fault"
	"github.com/skillctl/skillctl/pkg/skill"
	"github.com/skillctl/skillctl/pkg/workspace"
	"github.com/skillctl/skillctl/registry"
)

// Found is what a list shows of a skill. Its text is untrusted.
type Found struct {
	Name string `json:"name"`
	// Slug is what `show` takes; a skill that is only on a hub has none.
	Slug        string `json:"slug"`
	Description string `json:"description"`
	// Source is an address that `install` takes, and Path the folder on this machine, if any.
	Source    string     `json:"source"`
	Path      string     `json:"path"`
	Category  string     `json:"category"`
	Tags      []string   `json:"tags"`
	Risk      skill.Risk `json:"risk"`
	Installed bool       `json:"installed"`
	// Tier, Scope, Enabled and OnDemand are set for the user's own skills, and Catalog for a catalog's.
	Tier     workspace.Tier  `json:"tier,omitempty"`
	Scope    workspace.Scope `json:"scope,omitempty"`
	Enabled  bool            `json:"enabled"`
	OnDemand bool            `json:"on_demand,omitempty"`
	Catalog  string          `json:"catalog,omitempty"`
	// Owner is the account or site that publishes it, or the catalog's name for a folder.
	Owner string `json:"owner,omitempty"`
	// Plugin is set for a plugin of a catalog. Its Source is PLUGIN@CATALOG.
	Plugin bool `json:"plugin,omitempty"`
}

// SearchResult is one row of a search.
type SearchResult struct {
	Found
	Score    float64          `json:"score"`
	Hubs     []string         `json:"hubs,omitempty"`
	Installs int64            `json:"installs,omitempty"`
	Stars    int64            `json:"stars,omitempty"`
	Explain  []registry.Share `json:"explain,omitempty"`

	// Copies are the same skill from elsewhere, if the query folds them.
	Copies []SearchResult `json:"-"`
	// Entry is its row in the index; a skill that is only on a hub has none.
	Entry registry.Entry `json:"-"`
}

// SearchResults are one page of a search.
type SearchResults struct {
	Results     []SearchResult        `json:"results"`
	Total       int                   `json:"total"`
	Corrections []registry.Correction `json:"corrections,omitempty"`
	Warnings    []string              `json:"warnings"`
	// Ranked is the registry's own answer.
	Ranked *registry.Results `json:"-"`
}

// Describe adds to an entry where it is from, and whether it is installed.
func (l *Library) Describe(entry registry.Entry) Found {
	found := Found{
		Name: entry.Name, Slug: entry.Slug, Description: entry.Description, Source: entry.Dir, Path: entry.Dir,
		Category: entry.Category, Tags: append([]string{}, entry.Tags...), Risk: entry.Risk,
	}
	if l.describePlugin(entry, &found) {
		return found
	}
	state := l.state.Load()
	if location, ok := state.tiers[entry.Place]; ok {
		found.Tier = location.Tier
		found.Scope = location.Scope
		found.Enabled = location.Enabled
		found.Installed = !app.IsIdleBuiltin(location)
		found.OnDemand = location.OnDemand
		found.Source = cmp.Or(location.Source, location.Dir)
		found.Owner = OwnerOf(location.Source)
		if location.Tier == workspace.TierBuiltin {
			found.Source = location.Name
		}
		return found
	}
	if catalog, ok := l.catalogOf(entry); ok {
		found.Catalog = catalog.Name
		found.Source = catalog.addressOf(entry.Path)
		found.Owner = cmp.Or(OwnerOf(found.Source), catalog.Name)
	}
	found.Installed = state.installed[found.Source]
	return found
}

// Search ranks the library's skills or, with no text, lists them by name.
// A category that no skill has gives a warning.
func (l *Library) Search(ctx context.Context, query registry.Query) (*SearchResults, error) {
	return l.search(ctx, query, nil)
}

// search is Search with the hubs' hits, for which the query has a candidate each.
func (l *Library) search(ctx context.Context, query registry.Query, fromHubs []hub.Hit) (*SearchResults, error) {
	query.Risk = skill.Risk(strings.ToLower(string(query.Risk)))
	if err := checkQuery(query); err != nil {
		return nil, err
	}
	ranked, err := l.Registry.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	results := &SearchResults{
		Results: make([]SearchResult, len(ranked.Hits)), Total: ranked.Total, Corrections: ranked.Corrections,
		Warnings: append([]string{}, l.state.Load().warnings...), Ranked: ranked,
	}
	for i, hit := range ranked.Hits {
		var same []SearchResult
		for _, hit := range append([]registry.Hit{hit}, hit.Copies...) {
			row := l.resultOf(hit)
			if hit.Candidate >= 0 && fromHubs != nil {
				row.addHubs(fromHubs[hit.Candidate], query.Candidates[hit.Candidate])
			}
			same = append(same, row)
		}
		results.Results[i] = makersFirst(same)
	}
	if ranked.Total == 0 && query.Category != "" {
		if err := l.CheckCategory(query.Category); err != nil {
			results.Warnings = append(results.Warnings, err.Error()+". "+fault.From(err).Hint)
		}
	}
	return results, nil
}

func (l *Library) resultOf(hit registry.Hit) SearchResult {
	for s := range hit.Shares {
		hit.Shares[s].Score = rounded(hit.Shares[s].Score)
	}
	return SearchResult{Found: l.Describe(hit.Entry), Score: rounded(hit.Score), Explain: hit.Shares, Entry: hit.Entry}
}

func rounded(score float64) float64 { return math.Round(score*1e4) / 1e4 }

func checkQuery(query registry.Query) error {
	risks := []skill.Risk{"", skill.RiskNone, skill.RiskSafe, skill.RiskCritical, skill.RiskOffensive, skill.RiskUnknown}
	switch {
	case !slices.Contains(risks, skill.Risk(strings.ToLower(string(query.Risk)))):
		return fault.New(fault.Usage, "there is no risk %q", query.Risk).WithHint("Use none, safe, critical, offensive or unknown.")
	case query.Offset < 0 || query.Limit < 0:
		return fault.New(fault.Usage, "the limit and the offset cannot be negative").WithHint("Give 0 or more; a limit of 0 shows all.")
	}
	return nil
}

// CheckCategory fails, with the nearest name, for a category that no skill has.
func (l *Library) CheckCategory(name string) error {
	var known []string
	for _, category := range l.Categories() {
		if strings.EqualFold(category.Name, strings.Join(strings.Fields(name), " ")) {
			return nil
		}
		known = append(known, category.Name)
	}
	return fault.New(fault.NotFound, "there is no category %s", name).WithHint("%s", fault.DidYouMean(name, known, "`skillctl categories` lists them."))
}
