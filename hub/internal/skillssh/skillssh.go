// Package skillssh searches skills.sh. Its skills are installed from their origin,
// a GitHub repository or a site, which the address alone gives.
package skillssh

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skillctl/skillctl/hub/internal/source"
	"github.com/skillctl/skillctl/internal/web"
)

// Hub is skills.sh.
type Hub struct {
	Web  *web.Client
	Base string
}

// Search implements source.Searcher. The hub gives no descriptions.
func (h Hub) Search(ctx context.Context, query string, limit int) ([]source.Hit, error) {
	if utf8.RuneCountInString(query) < 2 {
		return nil, nil // the hub refuses it
	}
	service := web.Service{Name: "skills.sh", Base: h.Base}
	answer, err := web.GetJSON[struct {
		Skills []struct {
			ID, SkillID, Name, Source string
			Installs                  float64
		}
	}](ctx, h.Web, service, "/api/search", url.Values{"q": {query}, "limit": {strconv.Itoa(limit)}})
	if err == nil && answer.Skills == nil {
		err = web.Garbled(service.Name, "a list of skills")
	}
	hits := make([]source.Hit, len(answer.Skills))
	for i, row := range answer.Skills {
		origin := cmp.Or(row.Source, path.Dir(row.ID))
		if !strings.Contains(origin, "/") {
			origin = "site/" + origin
		}
		slug := cmp.Or(row.SkillID, path.Base(cmp.Or(row.ID, row.Name)))
		hits[i] = source.Hit{Name: cmp.Or(row.Name, slug), Address: "skills.sh/" + origin + "/" + url.PathEscape(slug), Installs: int64(row.Installs)}
	}
	return hits, err
}
